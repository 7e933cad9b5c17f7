package workload

import (
	"errors"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/shortlist/shortlist/engine"
)

// Age makes 1.6 random writes an item to a collection that holds Petitions(n), and returns what it then
// holds. Of ten writes, four change every value but the time, three delete, two and a half add a new id,
// and the rest bring back a deleted one.
func Age(c *engine.Collection[Petition, int64], n int) ([]Petition, error) {
	random, maker, held := rand.New(rand.NewPCG(7, 7)), NewPetitionMaker(n, 7), map[int64]Petition{}
	for p := range PetitionSource(n) {
		held[p.ID] = p
	}
	newest := int64(n)
	draw := func(present bool) int64 {
		for {
			if id := 1 + random.Int64N(newest); (held[id].ID == id) == present {
				return id
			}
		}
	}
	const batch = 1000
	for range n * 16 / 10 / batch {
		var gone []int64
		var put []Petition
		for range batch * 3 / 10 {
			gone = append(gone, draw(true))
			delete(held, gone[len(gone)-1])
		}
		for i := range batch - len(gone) {
			var p Petition
			switch {
			case i < batch*4/10:
				p = maker.Make(draw(true))
				p.Created = held[p.ID].Created
			case i < batch*65/100:
				newest++
				p = maker.Make(newest)
			default:
				p = maker.Make(draw(false))
			}
			put, held[p.ID] = append(put, p), p
		}
		if err := errors.Join(c.Delete(gone...), c.Put(put...)); err != nil {
			return nil, err
		}
	}
	return slices.Collect(maps.Values(held)), nil
}
