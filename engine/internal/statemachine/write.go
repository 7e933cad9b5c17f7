package statemachine

import (
	"github.com/shortlist/shortlist/engine/internal/codec"
	"github.com/shortlist/shortlist/engine/internal/link"
	"github.com/shortlist/shortlist/engine/internal/mutation"
	"github.com/shortlist/shortlist/engine/internal/state"
)

// write applies a transaction. It rejects one whose preconditions no longer hold, or whose operations
// fail. The writer then runs the transaction again, and either succeeds or learns why it cannot.
func (m *Machine) write(v *state.Version, entry *codec.Entry) bool {
	proposed := entry.Change // It is under the writer's schema.
	if !preconditionsHold(v, entry.Preconditions) || !metadataOf(v).Agrees(entry.Expected) {
		return false
	}
	if v.CheckFolding(proposed.Schema, feedsOf(proposed)) != nil {
		return false
	}
	if proposed.Empty() {
		return true
	}
	if v != nil && needsWritersSchema(v, proposed) {
		m.Commit() // A draft cannot be redefined.
	}
	base, redefined, err := reconcile(v, proposed)
	if err != nil || !canSetScores(base, proposed) {
		return false
	}

	change := state.Change{Ops: translate(proposed, base.Schema), Links: proposed.Links, Metadata: proposed.Metadata}
	if base.HasCounters() {
		change.Now = m.now
	}
	if redefined {
		change.Schema = base.Schema
	}
	next, err := m.execute(entry.Collection, base, transaction{change, entry.Adds})
	if err != nil {
		return false
	}
	m.addEffect(entry.Collection, next, change)

	// A journal keeps the writer's operations, with the results that the additions had here.
	for _, add := range entry.Adds {
		proposed.Ops[add.Op].Cells[0].Value = change.Ops[add.Op].Cells[0].Value
	}
	m.journal(entry.Collection, next, proposed)
	return true
}

// expire advances a collection to the entry's time. It never changes the stored schema, but it has the
// retained counters serve the writer's too.
func (m *Machine) expire(v *state.Version, entry *codec.Entry) bool {
	if v == nil {
		return true
	}
	serving, err := v.Serving(entry.Change.Schema)
	if err != nil {
		return false
	}
	change := state.Change{Now: m.now}
	next, err := serving.Apply(change)
	if err != nil {
		return false
	}
	if serving != v {
		m.Effects[entry.Collection] = &Effect{Version: next, Replaced: true} // No record could say what changed.
		return true
	}
	m.addEffect(entry.Collection, next, change)
	return true
}

// preconditionsHold reports whether each item and edge that a transaction read still exists, or is
// still missing. v is nil for a collection with no content.
func preconditionsHold(v *state.Version, preconditions []state.Precondition) bool {
	for _, precondition := range preconditions {
		exists := v != nil && v.Has(precondition)
		if exists != precondition.Exists {
			return false
		}
	}
	return true
}

func metadataOf(v *state.Version) state.Metadata {
	if v == nil {
		return nil
	}
	return v.Metadata
}

// feedsOf returns the authors' field of each feed that a change writes to.
func feedsOf(change state.Change) map[string]string {
	feeds := map[string]string{}
	for _, op := range change.Links {
		if op.Of.Kind == link.Follows {
			feeds[op.Of.Name] = op.Field
		}
	}
	return feeds
}

// canSetScores reports whether each field whose score a change sets is built in v, and defined there
// as its writer defines it. If so, translate leaves out none of the change's operations.
func canSetScores(v *state.Version, change state.Change) bool {
	for _, op := range change.Ops {
		if op.Kind != mutation.Set {
			continue
		}
		def := change.Schema.Fields[op.Cells[0].Field]
		f, err := v.Field(def.Name)
		if err != nil || !f.TakesSetsOf(&def) {
			return false
		}
	}
	return true
}
