package state

import (
	"maps"
	"slices"

	"github.com/shortlist/shortlist/engine/internal/link"
	"github.com/shortlist/shortlist/engine/internal/mutation"
	"github.com/shortlist/shortlist/sorted"
)

// A Journal remembers the writes made during a rebuild, to be repeated on its result. Of the writes to
// items it keeps only those that still matter, so it grows with the items touched and not with time.
// The zero Journal is empty.
type Journal struct {
	byID     map[sorted.Key][]mutation.Op
	Links    []link.Op
	metadata Metadata
	now      int64

	// A name that the data gave a field stays known after its item is replaced. So the first write with
	// each name is kept too.
	names      map[string]bool
	firstNamed []mutation.Op
}

// Record adds a change. Changes must come in the order in which they happened.
func (j *Journal) Record(c Change) {
	if j.byID == nil {
		j.byID = map[sorted.Key][]mutation.Op{}
		j.names = map[string]bool{}
	}
	j.Links = append(j.Links, c.Links...)
	j.metadata = j.metadata.merged(c.Metadata)
	j.now = max(j.now, c.Now)
	for _, op := range c.Ops {
		j.recordNames(op)
		earlier := slices.DeleteFunc(j.byID[op.ID], func(old mutation.Op) bool { return overwrites(op, old) })
		j.byID[op.ID] = append(earlier, op)
	}
}

func (j *Journal) recordNames(op mutation.Op) {
	known := len(j.names)
	for _, cell := range op.Named {
		j.names[cell.Name] = true
	}
	if len(j.names) > known {
		j.firstNamed = append(j.firstNamed, op)
	}
}

// overwrites reports whether an operation leaves no trace of an earlier one on the same item.
func overwrites(op, earlier mutation.Op) bool {
	if op.Kind != mutation.Set {
		// Only a real Delete drops an item's retained events, so nothing less replaces one.
		return isRealDelete(op) || !isRealDelete(earlier)
	}
	return earlier.Kind == mutation.Set && earlier.Cells[0].Field == op.Cells[0].Field
}

func isRealDelete(op mutation.Op) bool { return op.Kind == mutation.Delete && !op.LeftOut }

// IDs returns those of the items that have been put or left out.
func (j *Journal) IDs() []sorted.Key {
	var ids []sorted.Key
	for id, ops := range j.byID {
		if slices.ContainsFunc(ops, func(op mutation.Op) bool { return op.Kind == mutation.Put || op.LeftOut }) {
			ids = append(ids, id)
		}
	}
	return ids
}

// Change returns one change with the effect of all that were recorded.
func (j *Journal) Change() Change {
	// The writes that are kept for their names come first, so that later ones replace their items.
	c := Change{Ops: slices.Clone(j.firstNamed), Links: j.Links, Metadata: j.metadata, Now: j.now}
	for _, id := range slices.SortedFunc(maps.Keys(j.byID), sorted.Key.Compare) {
		c.Ops = append(c.Ops, j.byID[id]...)
	}
	return c
}
