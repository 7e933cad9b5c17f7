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

// Choosing a value narrows the page, but its siblings keep their counts.
func ExampleFacet() {
	q := engine.Query{Facets: []engine.Facet{{Field: "locale", Chosen: []string{"en-US"}}}}
	page := must(examplePetitions().Find(context.Background(), q))
	fmt.Println(page.IDs, page.Facets["locale"])
	// Output: [2] [{fr-FR 3} {en-US 1}]
}

func ExampleBuckets() {
	weekly := engine.Buckets("weekly", 50, 90)
	weekly.Chosen = []string{"90.."}
	page := must(examplePetitions().Find(context.Background(), engine.Query{Facets: []engine.Facet{weekly}}))
	fmt.Println(page.IDs, page.Facets["weekly"])
	// Output: [2 4] [{..50 1} {50..90 1} {90.. 2}]
}

// The most popular petition in each locale.
func ExampleCap() {
	printIDs(examplePetitions(), engine.Query{Order: engine.Desc("weekly"), Cap: engine.Cap{Field: "locale", Max: 1}})
	// Output: [4 2]
}

func ExampleContains() {
	titles := []string{"Crème brûlée", "Scream", "ガンダム"}
	art := must(engine.Define(engine.OpenMemory(), "art", func(i int) int { return i },
		engine.Text("title", func(i int) string { return titles[i] })))
	check(art.Put(0, 1, 2))
	for _, needle := range []string{"CRE", "brulee", "ダ"} {
		printIDs(art, engine.Query{Where: engine.Contains("title", needle)})
	}
	// Output:
	// [0 1]
	// [0]
	// [2]
}
