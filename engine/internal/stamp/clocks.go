package stamp

import (
	"crypto/rand"
	"slices"

	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/link"
	"github.com/shortlist/shortlist/engine/internal/mutation"
	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/index"
)

// maxRescored is the most rows that wait in the list of rescored ones. Each costs every stamp a read of
// its tags, and emptying the list costs a copy of a few pages for each tag field.
const maxRescored = 32

// Clocks says when things were last written in one visible version of a collection. Like the version it
// is immutable, so the stamps of a view never change.
//
// Times count commits within an epoch, which is random. Two versions with the same epoch and the same
// times answer every query alike.
//
// A write of a score changes no tag, yet must move the time of every tag value that its item has. Doing
// that at once would make each Add copy pages for every tag field. So such rows wait in a short list,
// which stamps read too, and which is merged into the times when it is full or any tag may change.
type Clocks struct {
	epoch [16]byte
	items uint64 // counts the commits that write items
	links uint64 // counts the commits that write edges

	fields   []valueTimes // by position in the schema; nil until any has a time
	rescored *rescoredRow // newest first
}

// valueTimes are the times of one tag field. Those of any other field stay empty.
type valueTimes struct {
	written index.Array[uint64] // by code: when an item that had or has the value was last written
	removed uint64              // when a value last lost its last item, and so its code
}

// A rescoredRow is a row whose score was written at a time, and whose tags have not changed since.
type rescoredRow struct {
	row     [1]uint32 // an array, so that it can be passed as a list without allocating
	time    uint64
	earlier *rescoredRow
	count   int // of this and the earlier ones
}

// New starts an epoch, in which no stamp is one of any other. It is for a version that does not follow
// from the one before by a change: after a restore, a rebuild, a compaction or a new schema.
func New() *Clocks {
	c := new(Clocks)
	_, _ = rand.Read(c.epoch[:]) // never fails
	return c
}

// After returns the clocks of the version that a change has made from the one that c belongs to. The two
// versions have the same schema.
func (c *Clocks) After(before, after *state.Version, change *state.Change) *Clocks {
	next := *c
	// No filter looks at markers, so writing one moves no stamp.
	if slices.ContainsFunc(change.Links, func(op link.Op) bool { return op.Kind != link.Mark }) {
		next.links++
	}
	expired := before.ExpiringRows(after.Now)
	if len(change.Ops)+len(expired) == 0 {
		return &next
	}
	next.items++
	if len(expired) == 0 && c.canPostpone(change.Ops) {
		next.postpone(after, change.Ops)
	} else {
		next.mark(before, after, change.Ops, expired)
	}
	return &next
}

// canPostpone reports whether some operations only set scores, and fit in the list of rescored rows.
func (c *Clocks) canPostpone(ops []mutation.Op) bool {
	mayChangeTags := func(op mutation.Op) bool { return op.Kind != mutation.Set }
	return c.rescored.length()+len(ops) <= maxRescored && !slices.ContainsFunc(ops, mayChangeTags)
}

func (r *rescoredRow) length() int {
	if r == nil {
		return 0
	}
	return r.count
}

func (c *Clocks) postpone(v *state.Version, ops []mutation.Op) {
	for i := range ops {
		if row, found := v.IDs.Row(ops[i].ID); found {
			c.rescored = &rescoredRow{row: [1]uint32{row}, time: c.items, earlier: c.rescored, count: c.rescored.length() + 1}
		}
	}
}

// mark gives the present time to every tag value that the operations' items had before or have after, and
// that the rows whose events have expired had before. It also empties the list of rescored rows.
func (c *Clocks) mark(before, after *state.Version, ops []mutation.Op, expired []uint32) {
	space := make([]uint32, 2*len(ops))
	rowsBefore := append(appendRows(space[:0:len(ops)], before, ops), expired...)
	rowsAfter := appendRows(space[len(ops):len(ops)], after, ops)

	fields := make([]valueTimes, len(after.Fields))
	copy(fields, c.fields)
	m := marker{edit: new(index.Edit)}
	for position := range fields {
		oldTags, tagged := before.Fields[position].Index.(field.Tagged)
		if !tagged {
			continue
		}
		newTags := after.Fields[position].Index.(field.Tagged)
		m.times = &fields[position]
		m.markValues(oldTags, rowsBefore, c.items)
		if m.anyRemoved(oldTags, newTags) {
			m.times.removed = c.items
		}
		m.markValues(newTags, rowsAfter, c.items)
		for r := c.rescored; r != nil; r = r.earlier {
			m.markValues(oldTags, r.row[:], r.time)
		}
	}
	c.fields = fields
	c.rescored = nil
}

// appendRows appends the rows of those of the operations' items that exist in a version.
func appendRows(rows []uint32, v *state.Version, ops []mutation.Op) []uint32 {
	for i := range ops {
		if row, found := v.IDs.Row(ops[i].ID); found {
			rows = append(rows, row)
		}
	}
	return rows
}

// A marker edits the times of one field.
type marker struct {
	edit  *index.Edit
	times *valueTimes
	codes []uint32 // those whose times the last call of markValues raised, each once
}

// markValues raises to a time those of the values that some rows have.
func (m *marker) markValues(tags field.Tagged, rows []uint32, time uint64) {
	codes := tags.AppendCodes(slices.Grow(m.codes[:0], len(rows)), rows)
	m.codes = codes[:0]
	for _, code := range codes {
		if m.times.written.Get(code) < time {
			*m.times.written.Edit(m.edit, code) = time
			m.codes = append(m.codes, code)
		}
	}
}

// anyRemoved reports whether any of the values that were just marked in the old index has lost its code
// in the new one. They must have been the first to be marked with the present time.
func (m *marker) anyRemoved(oldTags, newTags field.Tagged) bool {
	before, after := oldTags.Postings(), newTags.Postings()
	return slices.ContainsFunc(m.codes, func(code uint32) bool {
		return after.Set(code).Len() == 0 || after.Values.Key(code) != before.Values.Key(code)
	})
}
