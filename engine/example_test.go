package engine_test

import (
	"context"
	"fmt"
	"log"

	"github.com/shortlist/shortlist/engine"
)

type Petition struct {
	ID        int64
	Locale    string
	Countries []string
	Active    bool
	Weekly    int
}

var fourPetitions = []Petition{
	{1, "fr-FR", []string{"CA", "FR"}, true, 40},
	{2, "en-US", []string{"CA"}, true, 90},
	{3, "fr-FR", []string{"CA"}, true, 75},
	{4, "fr-FR", []string{"BE"}, false, 99},
}

func definePetitions(db *engine.DB) *engine.Collection[Petition, int64] {
	return must(engine.Define(db, "petitions", func(p Petition) int64 { return p.ID },
		engine.Tag("locale", func(p Petition) string { return p.Locale }),
		engine.Tags("country", func(p Petition) []string { return p.Countries }),
		engine.Flag("active", func(p Petition) bool { return p.Active }),
		engine.Number("weekly", func(p Petition) int { return p.Weekly }),
	))
}

func examplePetitions() *engine.Collection[Petition, int64] {
	petitions := definePetitions(engine.OpenMemory())
	check(petitions.Put(fourPetitions...))
	return petitions
}

// printIDs prints the ids on a query's page.
func printIDs[T any, K engine.ID](c *engine.Collection[T, K], q engine.Query) {
	fmt.Println(must(c.Find(context.Background(), q)).IDs)
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

// Define a collection, fill it and ask for a page. The other examples share these petitions and helpers.
func Example() {
	petitions := definePetitions(engine.OpenMemory())
	check(petitions.Put(fourPetitions...))
	page := must(petitions.Find(context.Background(), engine.Query{Where: engine.Is("country", "CA"), Order: engine.Desc("weekly"), Limit: 2}))
	fmt.Println(page.IDs, "of", page.Total)
	// Output: [2 3] of 3
}
