package state

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/mutation"
	"github.com/shortlist/shortlist/engine/internal/schema"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/sorted"
)

// A counter with a getter is like any other field. One with none is retained: no source can fill it, so it
// is carried through each event that would otherwise empty a field.
//
//   - A change of schema: inheritCounters passes it on. If the new schema lacks it, it is kept as undeclared.
//   - Another definition of it: Serving adds that definition's windows and decays to the stored ones.
//   - A rebuild: AdoptCounters moves its events to the new rows, and Replayable keeps the writes made meanwhile.
//   - An item that cannot be indexed: its Delete is marked LeftOut, and its events wait under its id.

// Counter returns the index of a field that is a counter.
func (f *Field) Counter() field.Counter { return f.Index.(field.Counter) }

// HasCounters reports whether the version's content depends on its time.
func (v *Version) HasCounters() bool { return v.Schema.HasCounters() || len(v.Undeclared) > 0 }

// Counters yields those that are built, whether or not the schema has them.
func (v *Version) Counters() iter.Seq[*Field] {
	return func(yield func(*Field) bool) {
		for _, fields := range [...][]Field{v.Fields, v.Undeclared} {
			for i := range fields {
				if f := &fields[i]; f.Kind.Counter && !f.Unbuilt && !yield(f) {
					return
				}
			}
		}
	}
}

// retained returns the retained counter with a name, or nil.
func (v *Version) retained(name string) *Field {
	for f := range v.Counters() {
		if f.Retained && f.Name == name {
			return f
		}
	}
	return nil
}

func (v *Version) items() field.Items { return field.Items{IDs: &v.IDs, Live: v.Live, Now: v.Now} }

// RecordOp returns the operation that writes to an item's events.
func (d *Draft) RecordOp(id sorted.Key, name string, events sorted.Key) (mutation.Op, error) {
	f, err := d.next.Field(name)
	if err != nil {
		return mutation.Op{}, err
	}
	if !f.Kind.Counter {
		return mutation.Op{}, fault.Query("%q is a %s field, and only a counter has events", name, f.Kind)
	}
	if _, found := d.next.IDs.Row(id); !found {
		return mutation.Op{}, fault.ErrNotFound
	}
	position, _ := d.next.Schema.Position(name)
	return setOp(id, position, events), nil
}

func setOp(id sorted.Key, position int, v sorted.Key) mutation.Op {
	return mutation.Op{Kind: mutation.Set, ID: id, Cells: []mutation.Cell{{Field: position, Value: v}}}
}

// FitCounters completes the counters of a version that is not yet shared.
func (v *Version) FitCounters() error {
	for f := range v.Counters() {
		fitted, err := f.Counter().Fit(f.Def, v.items())
		if err != nil {
			return fmt.Errorf("field %q: %w", f.Name, err)
		}
		f.Index = fitted
	}
	return nil
}

// inheritCounters gives a version that is not yet shared the retained counters of one with the same items.
// A retained counter never needs a rebuild, since no source could fill it.
func (v *Version) inheritCounters(from *Version) error {
	for i := range v.Fields {
		if f := &v.Fields[i]; f.Retained {
			f.Unbuilt = false
		}
	}
	if v.Schema.ID != from.Schema.ID {
		return nil // There are no items, and other ids mean nothing here.
	}
	for old := range from.Counters() {
		// A counter that has lost its getter goes on from the events that it has.
		if old.Retained || v.retained(old.Name) != nil && from.retained(old.Name) == nil {
			v.retain(old.Def).Index = old.Index
		}
	}
	return v.FitCounters()
}

// retain returns the retained counter with a definition's name. If there is none, it adds an empty one that
// is undeclared. The version must not be shared, nor its list of those.
func (v *Version) retain(def *field.Def) *Field {
	if v.retained(def.Name) == nil {
		v.Undeclared = append(v.Undeclared, Field{Def: def, Index: def.Kind.Empty(def)})
		slices.SortFunc(v.Undeclared, func(a, b Field) int { return cmp.Compare(a.Name, b.Name) })
	}
	return v.retained(def.Name)
}

// Serving returns a version whose retained counters also serve those of another server's schema, which
// can then read them at no cost. It returns v itself if they do already.
func (v *Version) Serving(s *schema.Schema) (*Version, error) {
	next := *v
	next.Fields = slices.Clone(v.Fields)
	next.Undeclared = slices.Clone(v.Undeclared)
	changed := false
	for i := range s.Fields {
		def := &s.Fields[i]
		// One that is stored with a getter becomes retained, with its events, when the schema changes.
		stored, _ := v.Schema.Definition(def.Name)
		if hasGetter := stored.Kind == def.Kind && !stored.Retained; !def.Retained || hasGetter {
			continue
		}
		f := next.retain(def)
		fitted, err := f.Counter().Fit(def, next.items())
		if err != nil {
			return nil, err
		}
		changed = changed || f.Index != fitted
		f.Index = fitted
	}
	if !changed {
		return v, nil
	}
	return &next, nil
}

// AdoptCounters gives the time and the retained counters of the current version, which may be nil, to a
// rebuilt one that is not yet shared. The events of the items that the rebuild lacks are dropped, unless it
// left them out.
func (v *Version) AdoptCounters(current *Version) error {
	absent := v.LeftOut
	v.LeftOut = nil
	if current == nil {
		return nil
	}
	d := v.Draft()
	d.Advance(current.Now)
	d.ownFields()
	*v = *d.Commit()
	oldID := func(id sorted.Key) sorted.Key {
		if v.Schema.ID == current.Schema.ID {
			return id
		}
		old, possible, err := value.ID(current.Schema.ID, value.Of(value.OfID(v.Schema.ID, id).String()))
		if err != nil || !possible {
			return sorted.Key{N: math.MaxUint64, S: "no id of any type"}
		}
		return old
	}
	for old := range current.Counters() {
		if !old.Retained {
			continue
		}
		f := v.retain(old.Def)
		moved, err := old.Counter().MoveTo(f.Def, v.items(), absent, &current.IDs, oldID)
		if err != nil {
			return fmt.Errorf("field %q: %w", f.Name, err)
		}
		f.Index = moved
	}
	return nil
}

// Replayable returns a change that led to this version, in a form that a rebuild can repeat. An event that
// the rebuild's source has seen too would count twice, so each becomes a Set of the item's whole history.
// The same follows each Put, for the retained events that a Delete before it may have dropped.
//
// The change's cells number their fields as s does.
func (v *Version) Replayable(c Change, s *schema.Schema) Change {
	if !s.HasCounters() || len(c.Ops) == 0 {
		return c
	}
	ops := make([]mutation.Op, 0, len(c.Ops))
	addHistory := func(id sorted.Key, position int) {
		if stored, found := v.Schema.Position(s.Fields[position].Name); found && v.Fields[stored].Kind.Counter {
			history, _ := v.Fields[stored].Counter().History(&v.IDs, id)
			ops = append(ops, setOp(id, position, history))
		}
	}
	for _, op := range c.Ops {
		if op.Kind == mutation.Set && s.Fields[op.Cells[0].Field].Kind.Counter {
			addHistory(op.ID, op.Cells[0].Field)
			continue
		}
		ops = append(ops, op)
		for position := range s.Fields {
			if s.Fields[position].Retained && (op.Kind == mutation.Put || op.LeftOut) {
				addHistory(op.ID, position)
			}
		}
	}
	c.Ops = ops
	return c
}
