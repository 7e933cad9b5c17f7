package state

import (
	"cmp"
	"slices"

	"github.com/shortlist/shortlist/engine/internal/schema"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/index"
)

// A Draft is a version in the making, private to one writer. It copies each page that it changes
// once, so dropping it leaves no trace.
type Draft struct {
	next  Version
	edit  *index.Edit   // of the ids and the links
	edits []*index.Edit // of each field that the draft has its own copy of

	clock     uint64 // of the version that it started from
	ownsLinks bool   // whether next.Links is its own slice
}

// Draft starts a transaction on v.
func (v *Version) Draft() *Draft {
	d := &Draft{next: *v, edit: new(index.Edit), edits: make([]*index.Edit, len(v.Fields)), clock: v.Clock}
	d.next.Fields = slices.Clone(v.Fields)
	return d
}

// Commit returns the new version. The Draft must not be used again.
func (d *Draft) Commit() *Version {
	d.edit.Done()
	for _, e := range d.edits {
		if e != nil {
			e.Done()
		}
	}
	return new(d.next)
}

// Version returns the draft as it stands, for reading until its next write.
func (d *Draft) Version() *Version { return &d.next }

// A step is an operation with its item's row.
type step struct {
	*Op
	row   uint32
	fresh bool // the row is new to the item
}

// parallelSteps is the size from which a batch is worth more than one processor.
const parallelSteps = 128

// Apply performs valid operations. After an error the Draft must be dropped.
//
// It works a field at a time and in order of id, so that neighbouring writes share their pages, and
// a large batch can give its fields to several processors.
func (d *Draft) Apply(ops ...Op) (err error) {
	v := &d.next
	v.Clock = d.clock + 1
	steps := netEffect(ops)
	found := steps[:0]
	for _, s := range steps {
		exists := true
		if s.Kind != Put {
			s.row, exists = v.IDs.Row(s.ID)
		} else if s.row, s.fresh = v.IDs.Add(d.edit, s.ID); s.fresh {
			if v.Live.Add(d.edit, s.row); v.Live.Len() > MaxItems {
				return errFull
			}
		}
		if exists {
			found = append(found, s)
		}
	}

	apply := func(place int) error {
		if v.Fields[place].Unbuilt {
			return nil
		} else if v.Fields[place].Kind != schema.Dynamic {
			d.applyTo(place, found)
			return nil
		}
		f, e := d.editField(place)
		if f.applyNames(e, place, ops, found, v.IDs.Rows()); f.Names.Len() > MaxNames {
			return errNames
		}
		return nil
	}
	if len(found) >= parallelSteps {
		err = eachField(v, apply)
	}
	for place := 0; len(found) < parallelSteps && place < len(v.Fields) && err == nil; place++ {
		err = apply(place)
	}
	if err != nil {
		return err
	}
	d.pairAuthors(found)

	// Last, because sorted sets need an item's id to find it.
	for _, s := range found {
		if s.Kind == Delete {
			v.Live.Remove(d.edit, s.row)
			v.IDs.Remove(d.edit, s.ID)
		}
	}
	return nil
}

// netEffect orders operations by id, and leaves out those that a later Put or Delete undoes.
func netEffect(ops []Op) []step {
	steps := make([]step, len(ops))
	for i := range ops {
		steps[i] = step{Op: &ops[i], row: uint32(i)}
	}
	slices.SortFunc(steps, func(a, b step) int { return cmp.Or(a.ID.Compare(b.ID), cmp.Compare(a.row, b.row)) })
	kept, first := steps[:0], 0 // first is where the kept steps of this id start
	for _, s := range steps {
		switch {
		case len(kept) == 0 || kept[first].ID != s.ID:
			first = len(kept)
		case s.Kind != Set:
			kept = kept[:first]
		case kept[first].Kind == Delete:
			continue
		}
		kept = append(kept, s)
	}
	return kept
}

// editField returns the draft's own copy of a field.
func (d *Draft) editField(place int) (*Field, *index.Edit) {
	if d.edits[place] == nil {
		d.next.Fields[place], d.edits[place] = new(*d.next.Fields[place]), new(index.Edit)
	}
	return d.next.Fields[place], d.edits[place]
}

// applyTo touches nothing of the draft but one field.
func (d *Draft) applyTo(place int, steps []step) {
	kind, ids := d.next.Fields[place].Kind, &d.next.IDs
	for _, s := range steps {
		cells := cellsOf(s.Cells, place)
		if s.Kind == Set && len(cells) == 0 && !kind.Tagged() {
			continue
		}
		switch f, e := d.editField(place); {
		case f.Kind.Tagged() && s.Kind == Set:
			f.Tags.touch(e, d.next.Clock, s.row, make([]uint32, 0, 8))
		case f.Kind.Tagged():
			f.Tags.assign(e, d.next.Clock, s.row, s.fresh, cells)
		case len(cells) == 0:
			f.Scores.Remove(e, ids, s.row)
			f.Text.assign(e, s.row, "")
		case f.Kind == schema.Text:
			f.Scores.Put(e, ids, s.row, value.TextScore(cells[0].Value.S))
			f.Text.assign(e, s.row, cells[0].Value.S)
		default:
			f.Scores.Put(e, ids, s.row, cells[0].Value.N)
		}
	}
}
