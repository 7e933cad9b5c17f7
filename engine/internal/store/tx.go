package store

import (
	"errors"
	"fmt"

	"github.com/shortlist/shortlist/engine/internal/codec"
	"github.com/shortlist/shortlist/engine/internal/link"
	"github.com/shortlist/shortlist/engine/internal/mutation"
	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/sorted"
)

// maxAttempts bounds the runs of one transaction. Each conflict means that another server's write
// succeeded, so only a writer that is starved comes near it.
const maxAttempts = 100

// errConflict says that a shared log rejected an attempt. It never leaves Update.
var errConflict = errors.New("the transaction conflicts with another server's")

// Update runs a transaction, and returns once it is visible and as durable as the options ask.
// On a replica, write runs again if the log rejects the transaction.
func (c *Collection) Update(write func(*Tx) error) error {
	for n := range maxAttempts {
		a, err := c.runAttempt(write, n > 0)
		if err != nil {
			return err
		}
		if err := a.wait(); !errors.Is(err, errConflict) {
			return err
		}
	}
	return fmt.Errorf("nothing was written: %d times in a row, other servers put or deleted the transaction's items first", maxAttempts)
}

// runAttempt runs a transaction's function once, and submits what it did.
func (c *Collection) runAttempt(write func(*Tx) error, isRetry bool) (attempt, error) {
	a, err := c.db.backend.begin(c, isRetry)
	if err != nil {
		return nil, err
	}
	defer a.unlock()
	result := write(a.tx())
	a.submit(result)
	return a, nil
}

// Link runs operations on links as one transaction.
func (c *Collection) Link(ops ...link.Op) error {
	return c.Update(func(tx *Tx) error {
		tx.ApplyLinks(ops...)
		return nil
	})
}

// A Tx collects the operations of a transaction. Its reads see its own writes. It is for one goroutine,
// during its [Collection.Update].
type Tx struct {
	update    update // The Tx fills in the change, and the backend the rest.
	workspace workspace
}

// Apply writes to items. After an error, the transaction's function must fail.
func (tx *Tx) Apply(ops ...mutation.Op) error {
	change := &tx.update.change
	first := len(change.Ops)
	change.Ops = append(change.Ops, ops...)
	return tx.workspace.wrote(change.Ops[first:]) // Passing ops itself would move it to the heap.
}

// ApplyLinks writes to links.
func (tx *Tx) ApplyLinks(ops ...link.Op) {
	change := &tx.update.change
	first := len(change.Links)
	change.Links = append(change.Links, ops...)
	tx.workspace.wroteLinks(change.Links[first:])
}

// Add raises an item's score.
func (tx *Tx) Add(id sorted.Key, field string, delta value.Value, isDuration bool) error {
	draft := tx.workspace.read(state.Precondition{From: id})
	op, err := draft.AddOp(id, field, delta, isDuration)
	if err != nil {
		return err
	}
	tx.workspace.added(codec.Add{Op: len(tx.update.change.Ops), Delta: delta})
	return tx.Apply(op)
}

// Set gives an item a score.
func (tx *Tx) Set(id sorted.Key, field string, score value.Value) error {
	draft := tx.workspace.read(state.Precondition{From: id})
	op, err := draft.SetOp(id, field, score)
	if err != nil {
		return err
	}
	return tx.Apply(op)
}

// Record writes to an item's events.
func (tx *Tx) Record(id sorted.Key, field string, events sorted.Key) error {
	draft := tx.workspace.read(state.Precondition{From: id})
	op, err := draft.RecordOp(id, field, events)
	if err != nil {
		return err
	}
	return tx.Apply(op)
}

// SetRetained gives an id a history in a retained counter. If it is no item, the history waits for it.
func (tx *Tx) SetRetained(id sorted.Key, field string, history sorted.Key) error {
	v := tx.workspace.read(state.Precondition{From: id}).Version()
	position, _ := v.Schema.Position(field)
	set := mutation.Op{Kind: mutation.Set, ID: id, Cells: []mutation.Cell{{Field: position, Value: history}}}
	if _, exists := v.IDs.Row(id); exists {
		return tx.Apply(set)
	}
	return tx.Apply(mutation.Op{Kind: mutation.Delete, ID: id, LeftOut: true}, set)
}

// Metadata returns a value as it was before the transaction. On a replica, the transaction runs again if
// another server changes it first.
func (tx *Tx) Metadata(name string) string { return tx.workspace.readMetadata(name) }

// SetMetadata saves a value in one commit with the transaction's other writes. The value "" removes the name.
func (tx *Tx) SetMetadata(name, value string) {
	tx.update.change.Extend(state.Change{Metadata: state.Metadata{name: value}})
}

// Linked reports whether there is an edge.
func (tx *Tx) Linked(of link.ID, from, to sorted.Key) bool {
	edge := state.Precondition{Of: of, From: from, To: to}
	return tx.workspace.read(edge).Version().Has(edge)
}

// Version returns the collection with the transaction's writes so far. It is valid until the next write.
// On a replica, what is read from it is no precondition, so another server may change that first.
func (tx *Tx) Version() *state.Version { return tx.workspace.readAll().Version() }
