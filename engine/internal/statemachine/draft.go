package statemachine

import (
	"github.com/shortlist/shortlist/engine/internal/codec"
	"github.com/shortlist/shortlist/engine/internal/state"
)

// A sharedDraft has consecutive transactions on a collection. Nobody reads the versions between them, so
// they share one draft, which copies each page once for all of them.
type sharedDraft struct {
	*state.Draft
	base     *state.Version
	executed []transaction
}

// A transaction is a change under the stored schema, with the additions among its operations.
type transaction struct {
	change state.Change
	adds   []codec.Add
}

// Commit makes the versions in Effects safe to share.
func (m *Machine) Commit() {
	for _, draft := range m.drafts {
		draft.Commit()
	}
	clear(m.drafts)
}

// execute returns a collection's version after a transaction. Until Commit, the next one changes it in place.
func (m *Machine) execute(collection string, base *state.Version, tx transaction) (*state.Version, error) {
	draft := m.drafts[collection]
	if draft == nil {
		draft = &sharedDraft{Draft: base.Draft(), base: base}
		m.drafts[collection] = draft
	}
	if err := tx.applyTo(draft.Draft); err != nil {
		delete(m.drafts, collection)
		if len(draft.executed) > 0 {
			m.Effects[collection].Version = draft.redo()
		}
		return nil, err
	}
	draft.executed = append(draft.executed, tx)
	return draft.Version(), nil
}

// redo returns the version that a draft had before a transaction failed halfway through it.
func (d *sharedDraft) redo() *state.Version {
	fresh := d.base.Draft()
	for _, tx := range d.executed {
		_ = tx.applyTo(fresh) // It has already succeeded on the same content.
	}
	return fresh.Commit()
}

// applyTo computes each addition again from the score that the item has by then, and overwrites the
// addition's operation in the change with the result.
func (tx transaction) applyTo(draft *state.Draft) error {
	ops := tx.change.Ops
	draft.Advance(tx.change.Now)
	applied := 0
	for _, add := range tx.adds {
		if err := draft.Apply(ops[applied:add.Op]...); err != nil {
			return err
		}
		applied = add.Op
		stale := ops[add.Op]
		def := draft.Version().Schema.Fields[stale.Cells[0].Field]
		op, err := draft.AddOp(stale.ID, def.Name, add.Delta, def.Kind.Temporal)
		if err != nil {
			return err
		}
		ops[add.Op] = op
	}
	if err := draft.Apply(ops[applied:]...); err != nil {
		return err
	}
	draft.ApplyLinks(tx.change.Links...)
	draft.ApplyMetadata(tx.change.Metadata)
	return nil
}
