package statemachine

import (
	"slices"

	"github.com/shortlist/shortlist/engine/internal/link"
	"github.com/shortlist/shortlist/engine/internal/mutation"
	"github.com/shortlist/shortlist/engine/internal/schema"
	"github.com/shortlist/shortlist/engine/internal/state"
)

// reconcile returns a version that can take a change made under its writer's schema, and whether that
// meant redefining v. v is nil for a collection with no content.
//
// A Put has values only for its writer's fields, so after it no other field is right for every item.
// The collection then takes the writer's schema, and servers that define other fields answer ErrNotBuilt
// for them until a rebuild. A change that leaves every stored field right leaves the schema alone.
func reconcile(v *state.Version, change state.Change) (base *state.Version, redefined bool, err error) {
	if v == nil {
		return state.Empty(change.Schema), true, nil
	}
	if !needsWritersSchema(v, change) {
		return v, false, nil
	}
	base, err = v.Redefine(change.Schema)
	return base, true, err
}

func needsWritersSchema(v *state.Version, change state.Change) bool {
	stored := v.Schema
	writer := change.Schema
	if v.Live.Len() == 0 {
		// With no items there is nothing to lose, and redefining marks every field as built.
		return !stored.Equal(writer) || !v.Complete()
	}
	if stored.Equal(writer) {
		return false
	}
	return stored.ID != writer.ID ||
		slices.ContainsFunc(change.Ops, func(op mutation.Op) bool { return invalidatesFields(op, writer, stored) }) ||
		slices.ContainsFunc(change.Links, func(op link.Op) bool { return foldsDifferently(op, writer, stored) })
}

// invalidatesFields reports whether an operation would leave a field wrong under the stored schema, which
// differs from its writer's.
func invalidatesFields(op mutation.Op, writer, stored *schema.Schema) bool {
	if op.Kind != mutation.Set {
		return op.Kind == mutation.Put
	}
	writersDef := writer.Fields[op.Cells[0].Field]
	storedDef, found := stored.Definition(writersDef.Name)
	if !found {
		return writersDef.Retained // It is stored, but only a schema that has it can write to it.
	}
	return !storedDef.TakesSetsOf(&writersDef)
}

// foldsDifferently reports whether two schemas disagree on folding the values that an operation links.
func foldsDifferently(op link.Op, writer, stored *schema.Schema) bool {
	writersDef, found := writer.Definition(op.Field)
	if !found {
		return false
	}
	storedDef, found := stored.Definition(op.Field)
	return writersDef.Fold != (found && storedDef.Fold)
}

// translate returns a copy of a change's operations for the schema that reconcile has chosen. It leaves
// out the Sets of fields that the schema lacks.
func translate(change state.Change, target *schema.Schema) []mutation.Op {
	if target.Equal(change.Schema) {
		return slices.Clone(change.Ops)
	}
	ops := make([]mutation.Op, 0, len(change.Ops))
	for _, op := range change.Ops {
		if op.Kind == mutation.Set {
			def := change.Schema.Fields[op.Cells[0].Field]
			position, found := target.Position(def.Name)
			if !found || !target.Fields[position].TakesSetsOf(&def) {
				continue
			}
			op.Cells = []mutation.Cell{{Field: position, Value: op.Cells[0].Value}}
		}
		ops = append(ops, op)
	}
	return ops
}
