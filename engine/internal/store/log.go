package store

import (
	"context"
	"time"

	"github.com/shortlist/shortlist/engine/internal/codec"
	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/persist"
)

// maxWaitingBytes is how much may wait in a loss window before writers must wait for the disk.
const maxWaitingBytes = 4 << 20

// A batch is the transactions that go to the disk with one commit. It fills while the last one syncs.
type batch struct {
	parts map[string]*part // by the collection's name
	place *place           // of a replica, after the parts
	bytes int
	done  chan struct{} // closed when err is final
	err   error
}

// A part is one collection's transactions in a batch.
type part struct {
	c *Collection
	// whole has the version saved in place of the records, or the collection removed if that is nil.
	whole   bool
	record  []byte
	version *state.Version // after the last of them
	change  state.Change   // of those not yet revealed
	weight  int
}

// openBatch returns the batch that is filling. The caller holds db.mu.
func (db *DB) openBatch() *batch {
	if db.open == nil {
		db.open = &batch{parts: map[string]*part{}, done: make(chan struct{})}
		select {
		case db.wake <- struct{}{}:
		default:
		}
	}
	return db.open
}

// enqueue adds a transaction to the open batch. The caller holds db.mu.
func (db *DB) enqueue(more part) *batch {
	b := db.openBatch()
	if p := b.parts[more.c.name]; p != nil && !more.whole {
		p.c, p.record, p.version, p.weight = more.c, append(p.record, more.record...), more.version, p.weight+more.weight
		p.change.Extend(more.change)
	} else {
		b.parts[more.c.name] = &more
	}
	b.bytes += len(more.record)
	return b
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

	err := db.fileError(db.save(b))
	marks := make(map[string]persist.Mark, len(b.parts))
	for name := range b.parts {
		marks[name] = db.file.Mark(name)
	}

	db.mu.Lock()
	defer db.mu.Unlock()
	switch {
	case err == nil:
		db.refusal = nil
		for name, p := range b.parts {
			c := p.c
			if c.mark, c.logWeight = marks[name], c.logWeight+p.weight; p.whole {
				c.logWeight = 0
			}
			if db.options.LossWindow == 0 {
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

// save commits a batch to the file. The caller holds db.flushing.
func (db *DB) save(b *batch) error {
	edits := make(map[string]persist.Edit, len(b.parts))
	for name, p := range b.parts {
		switch {
		case !p.whole:
			edits[name] = persist.Edit{Record: p.record}
		case p.version == nil:
			edits[name] = persist.Edit{Clear: true}
		default:
			snapshot := db.file.NewSnapshot()
			defer db.sweep()
			defer snapshot.Close()
			if err := codec.WriteSnapshot(context.Background(), snapshot, p.version); err != nil {
				return err
			}
			edits[name] = persist.Edit{Snapshot: snapshot}
		}
	}
	if b.place != nil {
		return db.savePlace(edits, b.place)
	}
	return db.file.Commit(edits, nil)
}

// fail undoes a batch that no reader has seen. The caller holds db.mu.
func (b *batch) fail(err error) {
	if b == nil {
		return
	}
	for _, p := range b.parts {
		p.c.head, p.c.lastLoss = p.c.published, err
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
			db.openBatch().place = b.place
			for _, p := range b.parts {
				db.enqueue(*p)
			}
		}
	}
}
