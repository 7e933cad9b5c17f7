package ledger

import (
	"slices"

	"github.com/shortlist/shortlist/engine/internal/codec"
	"github.com/shortlist/shortlist/engine/internal/link"
	"github.com/shortlist/shortlist/engine/internal/mutation"
	"github.com/shortlist/shortlist/engine/internal/schema"
	"github.com/shortlist/shortlist/engine/internal/state"
)

// write applies a transaction, unless a fact that it saw no longer holds or an operation now fails.
// Its writer then runs it again, and either succeeds or learns why not.
func (r *Round) write(v *state.Version, entry *codec.Entry) bool {
	writer := entry.Change
	for _, fact := range entry.Preconditions {
		if fact.Exists != (v != nil && v.Has(fact)) {
			return false
		}
	}
	feeds := map[string]string{}
	for _, op := range writer.Links {
		if op.Of.Kind == link.Follows {
			feeds[op.Of.Name] = op.Field
		}
	}
	if v.CheckFolding(writer.Schema, feeds) != nil {
		return false
	} else if writer.Empty() {
		return true
	}
	base, redefined, err := fit(v, writer)
	if err != nil {
		return false
	}
	for _, op := range writer.Ops {
		if op.Kind != mutation.Set {
			continue
		}
		def := writer.Schema.Fields[op.Cells[0].Field]
		if f, err := base.Field(def.Name); err != nil || *f.Def != def {
			return false
		}
	}

	change := state.Change{Ops: translate(writer, base.Schema), Links: writer.Links}
	d, applied := base.Draft(), 0
	for _, add := range entry.Adds {
		op := &change.Ops[add.Op]
		def := base.Schema.Fields[op.Cells[0].Field]
		if applied < add.Op && d.Apply(change.Ops[applied:add.Op]...) != nil {
			return false
		}
		if *op, err = d.AddOp(op.ID, def.Name, add.Delta, def.Kind.Temporal); err != nil {
			return false
		}
		writer.Ops[add.Op].Cells[0].Value, applied = op.Cells[0].Value, add.Op
	}
	if len(change.Ops) > 0 && d.Apply(change.Ops[applied:]...) != nil {
		return false
	}
	if d.ApplyLinks(change.Links...); redefined {
		change.Schema = base.Schema
	}
	r.record(entry.Collection, d.Commit(), change)
	r.journal(entry.Collection, writer)
	return true
}

// fit returns a version that can take a change made under some definition, and whether it has a new schema.
//
// A Put knows only its writer's fields, so after it no other field is true of every item. Those are
// dropped, and servers that define them answer ErrNotBuilt until a rebuild. Other operations leave
// all fields true, and so leave the schema alone.
func fit(v *state.Version, c state.Change) (_ *state.Version, redefined bool, err error) {
	switch {
	case v == nil:
		return state.Empty(c.Schema), true, nil
	case v.Schema.Equal(c.Schema) && (v.Live.Len() > 0 || v.Complete()):
		return v, false, nil
	}
	spoils := func(op mutation.Op) bool {
		if op.Kind != mutation.Set {
			return op.Kind == mutation.Put
		}
		own := c.Schema.Fields[op.Cells[0].Field]
		stored, found := v.Schema.Definition(own.Name)
		return found && stored != own
	}
	foldsOtherwise := func(op link.Op) bool {
		own, defined := c.Schema.Definition(op.Field)
		stored, found := v.Schema.Definition(op.Field)
		return defined && own.Fold != (found && stored.Fold)
	}
	if v.Live.Len() > 0 && v.Schema.ID == c.Schema.ID && !slices.ContainsFunc(c.Ops, spoils) && !slices.ContainsFunc(c.Links, foldsOtherwise) {
		return v, false, nil
	}
	v, err = v.Redefine(c.Schema)
	return v, true, err
}

// translate returns a change's operations for a schema that fit has chosen. It leaves out the Sets
// of fields that the schema lacks.
func translate(c state.Change, s *schema.Schema) []mutation.Op {
	if s.Equal(c.Schema) {
		return slices.Clone(c.Ops)
	}
	ops := make([]mutation.Op, 0, len(c.Ops))
	for _, op := range c.Ops {
		if op.Kind == mutation.Set {
			def := c.Schema.Fields[op.Cells[0].Field]
			place, found := s.Position(def.Name)
			if !found || s.Fields[place] != def {
				continue
			}
			op.Cells = []mutation.Cell{{Field: place, Value: op.Cells[0].Value}}
		}
		ops = append(ops, op)
	}
	return ops
}
