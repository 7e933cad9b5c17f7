package store

import (
	"time"

	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/persist"
)

// maxWaitingBytes is how much may wait in a loss window before writers must wait for the disk.
const maxWaitingBytes = 4 << 20

// A batch is the transactions that go to the disk with one commit. It fills while the last one syncs.
type batch struct {
	parts map[*Collection]*part
	bytes int
	done  chan struct{} // closed when err is final
	err   error
}

// A part is one collection's transactions in a batch.
type part struct {
	record  []byte
	version *state.Version // after the last of them
	change  state.Change   // of those not yet revealed
	weight  int
}

// enqueue adds a transaction to the open batch. The caller holds db.mu.
func (db *DB) enqueue(c *Collection, more part) *batch {
	if db.open == nil {
		db.open = &batch{parts: map[*Collection]*part{}, done: make(chan struct{})}
		select {
		case db.wake <- struct{}{}:
		default:
		}
	}
	if p := db.open.parts[c]; p != nil {
		p.record, p.version, p.weight = append(p.record, more.record...), more.version, p.weight+more.weight
		p.change.Extend(more.change)
	} else {
		db.open.parts[c] = &more
	}
	db.open.bytes += len(more.record)
	return db.open
}

// runLog flushes batches until the database closes. Close flushes the last.
func (db *DB) runLog() {
	const retryPause = time.Second
	for pause := db.options.LossWindow; ; {
		select {
		case <-db.wake:
		case <-db.life.Done():
			return
		}
		if pause > 0 {
			select {
			case <-time.After(pause):
			case <-db.life.Done():
				return
			}
		}
		if pause = db.options.LossWindow; db.flush() != nil && pause > 0 {
			pause = retryPause
		}
	}
}

// Sync returns once every write that has returned is on the disk.
func (db *DB) Sync() error {
	if err := db.Err(); err != nil {
		return err
	}
	return db.flush()
}

// flush saves the open batch, after any that is already on its way.
func (db *DB) flush() error {
	db.flushing.Lock()
	defer db.flushing.Unlock()
	db.mu.Lock()
	b := db.open
	db.open = nil
	db.mu.Unlock()
	if b == nil {
		return nil
	}

	records := make(map[string][]byte, len(b.parts))
	for c, p := range b.parts {
		records[c.name] = p.record
	}
	err := db.fileError(db.file.Append(records))
	marks := make(map[*Collection]persist.Mark, len(b.parts))
	for c := range b.parts {
		marks[c] = db.file.Mark(c.name)
	}

	db.mu.Lock()
	defer db.mu.Unlock()
	switch {
	case err == nil:
		db.refusal = nil
		for c, p := range b.parts {
			if c.mark, c.logWeight = marks[c], c.logWeight+p.weight; db.options.LossWindow == 0 {
				c.reveal(p.version, p.change)
			}
			c.checkpointIfDue(p.version)
		}
		close(b.done)
	case db.options.LossWindow == 0:
		// The open batch was built on this one, so it falls with it.
		b.fail(err)
		db.open.fail(err)
		db.open = nil
	default:
		db.requeue(b, err)
	}
	return err
}

// fail undoes a batch that no reader has seen. The caller holds db.mu.
func (b *batch) fail(err error) {
	if b == nil {
		return
	}
	for c := range b.parts {
		c.head, c.lastLoss = c.published, err
	}
	b.err = err
	close(b.done)
}

// requeue keeps acknowledged writes for another try, and refuses new ones until they are saved.
// The caller holds db.mu.
func (db *DB) requeue(failed *batch, err error) {
	later := db.open
	db.open, db.refusal = nil, err
	db.failures.record(err)
	for _, b := range [...]*batch{failed, later} {
		if b != nil {
			for c, p := range b.parts {
				db.enqueue(c, *p)
			}
		}
	}
}
