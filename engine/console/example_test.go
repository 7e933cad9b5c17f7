package console_test

import (
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/console"
)

func ExampleNew() {
	type Petition struct {
		ID     int64
		Locale string
		Weekly int
	}
	db := engine.OpenMemory()
	petitions, err := engine.Define(db, "petitions", func(p Petition) int64 { return p.ID },
		engine.Tag("locale", func(p Petition) string { return p.Locale }),
		engine.Number("weekly", func(p Petition) int { return p.Weekly }),
	)
	if err != nil {
		log.Fatal(err)
	}
	if err := petitions.Put(Petition{1, "fr-FR", 40}, Petition{2, "en-US", 90}, Petition{3, "fr-FR", 75}); err != nil {
		log.Fatal(err)
	}

	mux := http.NewServeMux()
	mux.Handle("/debug/shortlist/", console.New(db)) // in a real server, inside your authentication

	answer := httptest.NewRecorder()
	mux.ServeHTTP(answer, httptest.NewRequest(http.MethodGet, "/debug/shortlist/api/query?where=locale:fr-FR&order=-weekly", nil))
	fmt.Print(answer.Body)
	// Output: {"ids":["3","1"],"total":2,"next":"","facets":{}}
}
