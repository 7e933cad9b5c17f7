package store

import (
	"cmp"
	"context"

	"golang.org/x/sync/semaphore"

	"github.com/shortlist/shortlist/engine/internal/codec"
	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/link"
	"github.com/shortlist/shortlist/engine/internal/mutation"
	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/sorted"
)

// A Tx is a transaction: a draft, and the operations that made it.
type Tx struct {
	*state.Draft
	change state.Change

	// A replica also keeps what another server needs to do the same later.
	base    *state.Version      // nil on any other database
	writing *semaphore.Weighted // held for each edit, and never while the user's function runs
	adds    []codec.Add
	facts   []state.Precondition
}

// Add raises an item's score.
func (tx *Tx) Add(id sorted.Key, field string, delta value.Value, isDuration bool) error {
	tx.saw(state.Precondition{From: id})
	op, err := tx.AddOp(id, field, delta, isDuration)
	if err != nil {
		return err
	}
	if tx.base != nil {
		tx.adds = append(tx.adds, codec.Add{Op: len(tx.change.Ops), Delta: delta})
	}
	return tx.Apply(op)
}

// Set gives an item a score.
func (tx *Tx) Set(id sorted.Key, field string, score value.Value) error {
	tx.saw(state.Precondition{From: id})
	op, err := tx.SetOp(id, field, score)
	if err != nil {
		return err
	}
	return tx.Apply(op)
}

// Linked reports whether there is an edge.
func (tx *Tx) Linked(of link.ID, from, to sorted.Key) bool {
	fact := state.Precondition{Of: of, From: from, To: to}
	tx.saw(fact)
	return tx.Version().Has(fact)
}

// saw keeps a fact as it was before the transaction, whose own writes are the same everywhere.
func (tx *Tx) saw(fact state.Precondition) {
	if tx.base != nil {
		fact.Exists = tx.base.Has(fact)
		tx.facts = append(tx.facts, fact)
	}
}

// editing keeps the log from editing another copy of the version at the same time.
func (tx *Tx) editing() (done func()) {
	if tx.writing == nil {
		return func() {}
	}
	_ = tx.writing.Acquire(context.Background(), 1) // its other holders are brief
	return func() { tx.writing.Release(1) }
}

// Apply performs operations, and keeps them.
func (tx *Tx) Apply(ops ...mutation.Op) error {
	defer tx.editing()()
	tx.change.Ops = append(tx.change.Ops, ops...)
	return tx.Draft.Apply(ops...)
}

// ApplyLinks performs operations on links, and keeps them.
func (tx *Tx) ApplyLinks(ops ...link.Op) {
	defer tx.editing()()
	tx.change.Links = append(tx.change.Links, ops...)
	tx.Draft.ApplyLinks(ops...)
}

// Update runs a transaction, and returns once it is visible and as durable as the options ask.
func (c *Collection) Update(write func(*Tx) error) error {
	if c.db.shared != nil {
		return c.updateShared(write)
	}
	b, hurry, err := c.update(write)
	switch {
	case b == nil:
		return err
	case c.db.options.LossWindow == 0:
		<-b.done
		return b.err
	case hurry:
		// This write is already visible and stays queued, so a failure here is the next one's error.
		_ = c.db.flush()
	}
	return nil
}

// update returns the batch that the transaction joined, if any, and whether that has grown too large.
// The collection is free for the next writer before the disk is waited for, so commits share a sync.
func (c *Collection) update(write func(*Tx) error) (b *batch, full bool, err error) {
	db := c.db
	if c.writing.Acquire(db.life, 1) != nil {
		return nil, false, fault.ErrClosed
	}
	defer c.writing.Release(1)

	db.mu.Lock()
	head, err := c.head, cmp.Or(c.writable(), db.refusal, c.Current().Err)
	if c.schema == nil && err == nil {
		c.schema = head.Schema // a tool, which has no definition, writes under the stored one
	}
	db.mu.Unlock()
	if err != nil {
		return nil, false, err
	}
	base, redefined, err := c.underSchema(head)
	if err != nil {
		return nil, false, err
	}
	tx := &Tx{Draft: base.Draft()}
	if redefined {
		tx.change.Schema = c.schema
	}
	if err := write(tx); err != nil || tx.change.Empty() {
		return nil, false, err
	}
	next := tx.Commit()
	var record []byte
	if db.file != nil {
		record = codec.AppendChange(nil, tx.change)
	}

	db.mu.Lock()
	defer db.mu.Unlock()
	if err := cmp.Or(db.Err(), db.refusal); err != nil {
		return nil, false, err
	}
	if c.head != head {
		return nil, false, c.lastLoss // we built on a transaction that has failed since
	}
	c.head = next
	p := part{c: c, record: record, version: next, change: tx.change, weight: tx.change.Weight()}
	if db.file == nil || db.options.LossWindow > 0 {
		c.reveal(next, p.change)
		p.change = state.Change{}
	}
	if db.file == nil {
		return nil, false, nil
	}
	b = db.enqueue(p)
	return b, b.bytes > maxWaitingBytes, nil
}

// reveal publishes a transaction's version and tells running rebuilds and loads what it did.
// The caller holds db.mu.
func (c *Collection) reveal(v *state.Version, change state.Change) {
	c.publish(v, change)
	for r := range c.rebuilds {
		r.journal.Record(change)
	}
	for l := range c.loads {
		l.record(change.Links)
	}
	c.compactIfDue()
}
