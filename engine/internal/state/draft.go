package state

import (
	"cmp"
	"slices"
	"strings"

	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/mutation"
	"github.com/shortlist/shortlist/index"
)

// parallelWrites is the size from which a batch is worth more than one processor.
const parallelWrites = 128

// A Draft is a version in the making, private to one writer. It copies each page that it changes, once,
// so dropping it leaves no trace.
type Draft struct {
	base *Version
	next Version

	edit *index.Edit
	// fieldEdits is nil until a batch is applied in parallel. From then on each field has an edit of its
	// own, since one edit cannot serve two goroutines.
	fieldEdits []*index.Edit

	// These are set once next has its own copy of the slice.
	ownsFields, ownsLinks bool
}

// Draft starts a transaction on v.
func (v *Version) Draft() *Draft { return &Draft{base: v, next: *v, edit: new(index.Edit)} }

// Version returns the draft as it stands, for reading until its next write.
func (d *Draft) Version() *Version { return &d.next }

// Commit returns the new version. The Draft must not be used again.
func (d *Draft) Commit() *Version {
	d.edit.Done()
	for _, edit := range d.fieldEdits {
		edit.Done()
	}
	// The version lies in the draft, which must therefore keep nothing else alive.
	d.base, d.edit, d.fieldEdits = nil, nil, nil
	return &d.next
}

// Apply performs valid operations on items. After an error the Draft must be dropped.
//
// It works on one field at a time and in order of id, so that neighbouring writes share their pages,
// and a large batch can give its fields to several processors.
func (d *Draft) Apply(ops ...mutation.Op) error {
	if len(ops) == 0 {
		return nil
	}
	writes, err := d.findRows(netEffect(ops))
	if err != nil {
		return err
	}
	if err := d.applyToFields(field.Batch{Writes: writes, Ops: ops, IDs: &d.next.IDs, Now: d.next.Now}); err != nil {
		return err
	}
	d.mapAuthors(writes)

	// Ids are removed last, because a sorted set needs an item's id to find its row.
	for _, w := range writes {
		if w.Kind == mutation.Delete {
			d.next.Live.Remove(d.edit, w.Row)
			d.next.IDs.Remove(d.edit, w.ID)
		}
	}
	return nil
}

// netEffect orders operations by id, and leaves out those that have no effect: any before a later Put or
// Delete of the same item, and any Set after a Delete. The rows of the result are not yet filled in.
func netEffect(ops []mutation.Op) []field.Write {
	writes := inOrderOfID(ops)
	kept := writes[:0]
	first := 0 // where the kept writes of the present id start
	for _, w := range writes {
		switch {
		case len(kept) == 0 || kept[first].ID != w.ID:
			first = len(kept)
		case w.Kind != mutation.Set:
			kept = kept[:first]
		case kept[first].Kind == mutation.Delete:
			continue
		}
		kept = append(kept, w)
	}
	return kept
}

// inOrderOfID returns a write for each operation, in a stable order of id.
func inOrderOfID(ops []mutation.Op) []field.Write {
	// Each has a copy of its id's N, which spares most comparisons a look at the operation.
	type entry struct {
		n     uint64
		index int
	}
	entries := make([]entry, len(ops))
	for i := range ops {
		entries[i] = entry{n: ops[i].ID.N, index: i}
	}
	slices.SortFunc(entries, func(a, b entry) int {
		if a.n != b.n {
			return cmp.Compare(a.n, b.n)
		}
		return cmp.Or(strings.Compare(ops[a.index].ID.S, ops[b.index].ID.S), a.index-b.index)
	})
	writes := make([]field.Write, len(ops))
	for i, e := range entries {
		writes[i].Op = &ops[e.index]
	}
	return writes
}

// findRows fills in the row of each write, and gives one to each new item. It drops the other writes to
// items that do not exist.
func (d *Draft) findRows(writes []field.Write) ([]field.Write, error) {
	kept := writes[:0]
	for _, w := range writes {
		exists := true
		if w.Kind == mutation.Put {
			w.Row, w.NewRow = d.next.IDs.Add(d.edit, w.ID)
		} else {
			w.Row, exists = d.next.IDs.Row(w.ID)
		}
		if w.NewRow {
			d.next.Live.Add(d.edit, w.Row)
		}
		if d.next.Live.Len() > MaxItems {
			return nil, errFull
		}
		if exists {
			kept = append(kept, w)
		}
	}
	return kept, nil
}

// ownFields gives the draft its own lists of fields.
func (d *Draft) ownFields() {
	if !d.ownsFields {
		d.next.Fields = slices.Clone(d.next.Fields)
		d.next.Undeclared = slices.Clone(d.next.Undeclared)
		d.ownsFields = true
	}
}

func (d *Draft) applyToFields(batch field.Batch) error {
	d.ownFields()
	if err := d.applyToUndeclared(batch); err != nil {
		return err
	}
	if len(batch.Writes) < parallelWrites {
		for position := range d.next.Fields {
			if err := d.applyToField(position, batch); err != nil {
				return err
			}
		}
		return nil
	}
	if d.fieldEdits == nil {
		d.fieldEdits = make([]*index.Edit, len(d.next.Fields))
		for position := range d.fieldEdits {
			d.fieldEdits[position] = new(index.Edit)
		}
	}
	return InParallel(len(d.next.Fields), func(position int) error { return d.applyToField(position, batch) })
}

// applyToUndeclared tells the counters that the schema lacks of the items that come and go.
func (d *Draft) applyToUndeclared(batch field.Batch) error {
	batch.Position = -1 // No cell is theirs.
	if !affects(batch.Ops, batch.Position) {
		return nil
	}
	for i := range d.next.Undeclared {
		f := &d.next.Undeclared[i]
		f.Index = f.Index.Clone()
		if err := f.Index.Apply(d.edit, batch); err != nil {
			return err
		}
	}
	return nil
}

// applyToField changes nothing of the draft but one field, so several can run at once.
func (d *Draft) applyToField(position int, batch field.Batch) error {
	f := &d.next.Fields[position]
	if f.Unbuilt || !affects(batch.Ops, position) {
		return nil
	}
	if f.Index == d.base.Fields[position].Index {
		f.Index = f.Index.Clone()
	}
	edit := d.edit
	if d.fieldEdits != nil {
		edit = d.fieldEdits[position]
	}
	batch.Position = position
	return f.Index.Apply(edit, batch)
}

// affects reports whether any of the operations can change the field at a position.
func affects(ops []mutation.Op, position int) bool {
	for i := range ops {
		if ops[i].Kind != mutation.Set || ops[i].Cells[0].Field == position {
			return true
		}
	}
	return false
}
