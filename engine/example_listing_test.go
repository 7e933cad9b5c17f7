package engine_test

import (
	"context"
	"fmt"

	"github.com/shortlist/shortlist/engine"
)

// A listing page: one featured item, then the most popular, with facets and endless scroll.
func Example_listing() {
	petitions := examplePetitions()
	q := engine.Query{
		Order: engine.First(1).Then(engine.Desc("weekly")),
		Limit: 2,
		Facets: []engine.Facet{
			{Field: "country", Chosen: []string{"CA"}},
			engine.Buckets("weekly", 50),
		},
	}
	page := must(petitions.Find(context.Background(), q))
	fmt.Println(page.IDs, page.Total, page.Facets["country"], page.Facets["weekly"])

	q.After = page.Next
	fmt.Println(must(petitions.Find(context.Background(), q)).IDs)
	// Output:
	// [1 2] 3 [{CA 3} {BE 1} {FR 1}] [{..50 1} {50.. 2}]
	// [3]
}

func ExampleContains() {
	titles := []string{"Crème brûlée", "Scream", "ガンダム"}
	art := must(engine.Define(engine.OpenMemory(), "art", func(i int) int { return i },
		engine.Text("title", func(i int) string { return titles[i] })))
	art = must(art, art.Put(0, 1, 2))
	for _, needle := range []string{"CRE", "brulee", "ダ"} {
		fmt.Println(must(art.Find(context.Background(), engine.Query{Where: engine.Contains("title", needle)})).IDs)
	}
	// Output:
	// [0 1]
	// [0]
	// [2]
}
