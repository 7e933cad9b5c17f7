package state

import (
	"maps"
	"slices"

	"github.com/shortlist/shortlist/sorted"
)

// A Journal remembers the writes made during a rebuild, to be repeated on its result. Of writes to
// items it keeps only those that still matter, so it grows with the items touched and not with time.
// The zero Journal is empty.
type Journal struct {
	byID  map[sorted.Key][]Op
	Links []LinkOp

	// A dynamic name stays known after its item is replaced, so the first write with each is kept.
	named  map[string]bool
	naming []Op
}

// Record adds a change. Changes come in the order in which they happened.
func (j *Journal) Record(c Change) {
	if j.byID == nil {
		j.byID, j.named = map[sorted.Key][]Op{}, map[string]bool{}
	}
	j.Links = append(j.Links, c.Links...)
	for _, op := range c.Ops {
		known := len(j.named)
		for _, a := range op.Answers {
			j.named[a.Name] = true
		}
		if len(j.named) > known {
			j.naming = append(j.naming, op)
		}
		earlier := slices.DeleteFunc(j.byID[op.ID], func(old Op) bool {
			return op.Kind != Set || old.Kind == Set && old.Cells[0].Field == op.Cells[0].Field
		})
		j.byID[op.ID] = append(earlier, op)
	}
}

// Change returns one with the effect of all that were recorded.
func (j *Journal) Change() Change {
	c := Change{Ops: slices.Clone(j.naming), Links: j.Links} // later operations on their ids replace these
	for _, id := range slices.SortedFunc(maps.Keys(j.byID), sorted.Key.Compare) {
		c.Ops = append(c.Ops, j.byID[id]...)
	}
	return c
}
