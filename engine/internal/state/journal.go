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
}

// Record adds a change. Changes come in the order in which they happened.
func (j *Journal) Record(c Change) {
	if j.byID == nil {
		j.byID = map[sorted.Key][]Op{}
	}
	j.Links = append(j.Links, c.Links...)
	for _, op := range c.Ops {
		earlier := slices.DeleteFunc(j.byID[op.ID], func(old Op) bool {
			return op.Kind != Set || old.Kind == Set && old.Cells[0].Field == op.Cells[0].Field
		})
		j.byID[op.ID] = append(earlier, op)
	}
}

// Change returns one with the effect of all that were recorded.
func (j *Journal) Change() Change {
	c := Change{Links: j.Links}
	for _, id := range slices.SortedFunc(maps.Keys(j.byID), sorted.Key.Compare) {
		c.Ops = append(c.Ops, j.byID[id]...)
	}
	return c
}
