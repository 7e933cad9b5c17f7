package state

import (
	"maps"
	"slices"

	"github.com/shortlist/shortlist/sorted"
)

// A Journal remembers the writes made during a rebuild, to be repeated on its result. It keeps only
// the operations that still matter, so it grows with the items touched and not with time.
// The zero Journal is empty.
type Journal struct {
	byID map[sorted.Key][]Op
}

// Record adds operations, in the order in which they happened.
func (j *Journal) Record(ops []Op) {
	if j.byID == nil {
		j.byID = map[sorted.Key][]Op{}
	}
	for _, op := range ops {
		earlier := slices.DeleteFunc(j.byID[op.ID], func(old Op) bool {
			return op.Kind != Set || old.Kind == Set && old.Cells[0].Field == op.Cells[0].Field
		})
		j.byID[op.ID] = append(earlier, op)
	}
}

// Ops returns operations with the effect of all that were recorded.
func (j *Journal) Ops() []Op {
	var ops []Op
	for _, id := range slices.SortedFunc(maps.Keys(j.byID), sorted.Key.Compare) {
		ops = append(ops, j.byID[id]...)
	}
	return ops
}
