package postgres

import (
	"sync"

	"github.com/jackc/pglogrepl"

	"github.com/shortlist/shortlist/engine/mirror/internal/capture"
)

// An inbox merges the transactions that have been received and not yet read.
type inbox struct {
	maxIDs func() int
	ready  chan struct{} // receives when there may be something new

	mu       sync.Mutex
	contents contents
	err      error // why nothing more will come
}

type contents struct {
	keys         capture.Keys
	transactions transactions
	position     position
	// verified is false until the server has shown that it has the position's history. See position.Last.
	verified bool
}

func newInbox(from position, maxIDs func() int) *inbox {
	return &inbox{maxIDs: maxIDs, ready: make(chan struct{}, 1), contents: contents{position: from}}
}

// change edits the contents, and wakes the reader.
func (b *inbox) change(edit func(*contents)) {
	b.mu.Lock()
	edit(&b.contents)
	b.mu.Unlock()
	select {
	case b.ready <- struct{}{}:
	default:
	}
}

// add adds the rows that a transaction has changed so far.
func (c *contents) add(tx *transaction) {
	if !tx.keys.Empty() {
		c.keys.Merge(tx.keys, tx.maxIDs)
		c.transactions.add(tx.XID)
	}
}

// advance says that every commit up to a place has been added.
func (b *inbox) advance(lsn pglogrepl.LSN) {
	b.change(func(c *contents) { c.position.LSN = max(c.position.LSN, lsn) })
}

func (b *inbox) fail(err error) { b.change(func(*contents) { b.err = err }) }

func (b *inbox) position() position {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.contents.position
}

func (b *inbox) isVerified() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.contents.verified
}

// take empties the inbox.
func (b *inbox) take() (contents, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	taken := b.contents
	b.contents = contents{position: taken.position, verified: taken.verified}
	return taken, b.err
}
