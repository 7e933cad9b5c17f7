package engine_test

import (
	"context"
	"fmt"
	"net/url"

	"github.com/shortlist/shortlist/engine"
)

func ExampleFromURL() {
	type Petition struct {
		ID, Signatures int
		Country        string
	}
	petitions, err := engine.Define(engine.OpenMemory(), "petitions", func(p Petition) int { return p.ID },
		engine.Number("signatures", func(p Petition) int { return p.Signatures }),
		engine.Tag("country", func(p Petition) string { return p.Country }).Collate("fr"))
	check(err)
	check(petitions.Put(Petition{1, 40, "France"}, Petition{2, 90, "Égypte"}, Petition{3, 75, "France"}, Petition{4, 5, "Canada"}))

	allow := engine.Allow{Filter: []string{"signatures"}, Order: []string{"country"}, Facets: []engine.Facet{{Field: "country"}}}
	address, err := url.ParseQuery("signatures=10..&order=country&unknown=ignored")
	check(err)
	q, err := engine.FromURL(address, allow)
	check(err)
	page, err := petitions.Find(context.Background(), q)
	check(err)
	fmt.Println(page.IDs)

	sums, err := petitions.SummarizeBy(context.Background(), q.Where, "signatures", "country")
	check(err)
	for _, country := range sums {
		q.Facets[0].Chosen = []string{country.Value}
		link, err := engine.ToURL(q, allow)
		check(err)
		fmt.Println(country.Value, country.Sum, link.Encode())
	}
	// Output:
	// [2 1 3]
	// France 115 facet.country=France&order=country&signatures=10..
	// Égypte 90 facet.country=%C3%89gypte&order=country&signatures=10..
}
