package cache_test

import (
	"context"
	"fmt"
	"log"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/cache"
)

// A page is loaded again only after a write to one of its own items.
func ExampleCache_Get() {
	type Artwork struct {
		ID, Owner int
		Title     string
	}
	check := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	index, err := engine.Define(engine.OpenMemory(), "art", func(a Artwork) int { return a.ID },
		engine.Tag("owner", func(a Artwork) int { return a.Owner }))
	check(err)
	pages, err := cache.New[Artwork](index, cache.Options{})
	check(err)

	table := map[int]Artwork{} // stands in for your database
	save := func(a Artwork) {
		table[a.ID] = a
		check(index.Put(a))
	}
	load := func(_ context.Context, ids []int) (rows []Artwork, _ error) {
		fmt.Println("loading", ids)
		for _, id := range ids {
			row, found := table[id]
			if !found {
				return nil, fmt.Errorf("no artwork %d", id)
			}
			rows = append(rows, row)
		}
		return rows, nil
	}
	show := func(owner int) {
		page, err := pages.Get(context.Background(), engine.Query{Where: engine.Is("owner", owner)}, load)
		check(err)
		fmt.Println(page.Rows)
	}

	save(Artwork{1, 7, "Harbour"})
	show(7)
	save(Artwork{2, 8, "Meadow"}) // another user's gallery
	show(7)
	save(Artwork{1, 7, "Harbour at dusk"})
	show(7)
	// Output:
	// loading [1]
	// [{1 7 Harbour}]
	// [{1 7 Harbour}]
	// loading [1]
	// [{1 7 Harbour at dusk}]
}
