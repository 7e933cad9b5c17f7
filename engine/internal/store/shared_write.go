package store

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/shortlist/shortlist/engine/internal/codec"
	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/state"
)

// mostRuns bounds the runs of one transaction. Each after the first means that another server's succeeded.
const mostRuns = 100

// updateShared runs a transaction on what this server has, and proposes its operations to the log.
// If the log has meanwhile made a fact that it saw untrue, it runs again on the newer content.
func (c *Collection) updateShared(write func(*Tx) error) error {
	for range mostRuns {
		entry, outcome := c.propose(write)
		if entry == nil {
			return outcome
		}
		if accepted, err := c.commit(c.db.life, entry); accepted || err != nil {
			return cmp.Or(err, outcome)
		}
	}
	return fmt.Errorf("nothing was written: %d times in a row, other servers put or deleted the transaction's items first", mostRuns)
}

// propose returns what to commit, if anything, and what the transaction returns if that is accepted.
func (c *Collection) propose(write func(*Tx) error) (*codec.Entry, error) {
	if c.proposing.Acquire(c.db.life, 1) != nil {
		return nil, fault.ErrClosed
	}
	defer c.proposing.Release(1)
	view := c.Current()
	if err := cmp.Or(c.Writable(), view.Err); err != nil {
		return nil, err
	}
	tx := &Tx{Draft: view.Version.Draft(), base: view.Version, writing: c.writing}
	err := write(tx)
	if err != nil {
		tx.change, tx.adds = state.Change{}, nil
	}
	// What is missing here may only not have arrived, so even a transaction that came to nothing asks the log.
	if tx.change.Empty() && !slices.ContainsFunc(tx.facts, func(f state.Precondition) bool { return !f.Exists }) {
		return nil, err
	}
	tx.change.Schema = view.Version.Schema
	return &codec.Entry{Kind: codec.Write, Change: tx.change, Adds: tx.adds, Preconditions: tx.facts}, err
}

func (c *Collection) commit(ctx context.Context, entry *codec.Entry) (accepted bool, err error) {
	entry.Collection = c.name
	accepted, err = c.db.shared.log.Commit(ctx, codec.AppendEntry(nil, entry))
	if closed := c.db.Err(); err != nil && closed != nil {
		err = fmt.Errorf("%w: %w", closed, err) // which says whether the write may have happened
	}
	return accepted, err
}

// dropShared empties the collection on every server. Only on this one does it also end the definition.
func (c *Collection) dropShared() error {
	db := c.db
	if err := c.Writable(); err != nil {
		return err
	}
	if _, err := c.commit(db.life, &codec.Entry{Kind: codec.Drop}); err != nil {
		return err
	}
	db.shared.applying.Lock()
	defer db.shared.applying.Unlock()
	if c.writing.Acquire(db.life, 1) != nil {
		return nil // it is dropped, and nothing can be defined any more
	}
	defer c.writing.Release(1)
	db.mu.Lock()
	defer db.mu.Unlock()
	if since := c.head; db.collections[c.name] == c {
		if c.retire(); since != nil {
			next := db.add(c.name)
			next.head = since
			next.publish(since)
		}
	}
	return nil
}
