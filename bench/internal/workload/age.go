package workload

import (
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/shortlist/shortlist/engine"
)

// Age simulates long use of a collection that holds Petitions(n), by making 1.6 × n random writes.
// It returns the petitions that the collection then holds.
//
// Of the writes, 30% delete a petition, 40% change all of a petition's values but its creation time,
// 25% add a new id, and 5% bring back a deleted id.
func Age(c *engine.Collection[Petition, int64], n int) ([]Petition, error) {
	random := rand.New(rand.NewPCG(7, 7))
	maker := NewPetitionMaker(n, 7)
	live := map[int64]Petition{}
	for p := range PetitionSource(n) {
		live[p.ID] = p
	}
	newest := int64(n)
	// randomID returns the id of a live petition, or of a deleted one if wantLive is false.
	randomID := func(wantLive bool) int64 {
		for {
			id := 1 + random.Int64N(newest)
			if _, isLive := live[id]; isLive == wantLive {
				return id
			}
		}
	}

	const (
		batch   = 1000
		deletes = batch * 30 / 100
		updates = batch * 40 / 100
		inserts = batch * 25 / 100
	)
	for range n * 16 / 10 / batch {
		var deleted []int64
		for range deletes {
			id := randomID(true)
			deleted = append(deleted, id)
			delete(live, id)
		}
		var put []Petition
		for i := range batch - deletes {
			var p Petition
			switch {
			case i < updates:
				p = maker.Make(randomID(true))
				p.Created = live[p.ID].Created
			case i < updates+inserts:
				newest++
				p = maker.Make(newest)
			default:
				p = maker.Make(randomID(false))
			}
			put = append(put, p)
			live[p.ID] = p
		}
		if err := c.Delete(deleted...); err != nil {
			return nil, err
		}
		if err := c.Put(put...); err != nil {
			return nil, err
		}
	}
	return slices.Collect(maps.Values(live)), nil
}
