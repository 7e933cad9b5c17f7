package store

import (
	"cmp"

	"github.com/shortlist/shortlist/engine/internal/codec"
	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/state"
)

// A Tx is a transaction: a draft, and the operations that made it.
type Tx struct {
	*state.Draft
	change state.Change
}

// Apply performs operations, and keeps them.
func (tx *Tx) Apply(ops ...state.Op) error {
	tx.change.Ops = append(tx.change.Ops, ops...)
	return tx.Draft.Apply(ops...)
}

// ApplyLinks performs operations on links, and keeps them.
func (tx *Tx) ApplyLinks(ops ...state.LinkOp) {
	tx.change.Links = append(tx.change.Links, ops...)
	tx.Draft.ApplyLinks(ops...)
}

// Update runs a transaction, and returns once it is visible and as durable as the options ask.
func (c *Collection) Update(write func(*Tx) error) error {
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
	p := part{record: record, version: next, change: tx.change, weight: tx.change.Weight()}
	if db.file == nil || db.options.LossWindow > 0 {
		c.reveal(next, p.change)
		p.change = state.Change{}
	}
	if db.file == nil {
		return nil, false, nil
	}
	b = db.enqueue(c, p)
	return b, b.bytes > maxWaitingBytes, nil
}

// reveal publishes a transaction's version and tells running rebuilds and loads what it did.
// The caller holds db.mu.
func (c *Collection) reveal(v *state.Version, change state.Change) {
	c.publish(v)
	for r := range c.rebuilds {
		r.journal.Record(change)
	}
	for l := range c.loads {
		l.record(change.Links)
	}
	c.compactIfDue()
}
