package store

import (
	"context"
	"time"

	"github.com/shortlist/shortlist/engine/internal/codec"
	"github.com/shortlist/shortlist/persist"
)

// flushRetryPause is the wait before a batch that failed in a loss window is tried again. It keeps a
// short window from hammering a full disk.
const flushRetryPause = time.Second

// flushLoop flushes each batch one loss window after it opens, until the database closes. Close flushes
// the last.
func (s *fileStorage) flushLoop() {
	closed := s.db.life.Done()
	window := s.db.options.LossWindow
	pause := window
	for {
		select {
		case <-s.wake:
		case <-closed:
			return
		}
		if pause > 0 {
			select {
			case <-time.After(pause):
			case <-closed:
				return
			}
		}
		err := s.flush()
		pause = window
		if err != nil && !s.publishesAfterSync() {
			pause = flushRetryPause
		}
	}
}

// flush commits the open batch, after any that is already being committed.
func (s *fileStorage) flush() error {
	s.flushing.Lock()
	defer s.flushing.Unlock()
	s.db.mu.Lock()
	b := s.takeBatch()
	if b != nil {
		b.upgradeFormats()
	}
	s.db.mu.Unlock()
	if b == nil {
		return nil
	}

	err := s.explain(s.save(b))

	s.db.mu.Lock()
	defer s.db.mu.Unlock()
	switch {
	case err == nil:
		s.saved(b)
	case s.publishesAfterSync():
		s.rollBack(b, err)
	default:
		s.requeue(b, err)
	}
	return err
}

// save commits a batch to the file, and notes each collection's new mark. The caller holds s.flushing.
func (s *fileStorage) save(b *batch) error {
	edits := s.edits
	defer clear(edits)
	for name, q := range b.updates {
		switch {
		case q.save == saveRecord:
			edits[name] = persist.Edit{Record: q.record}
		case q.version == nil:
			edits[name] = persist.Edit{Clear: true}
		default:
			snapshot := &fileSnapshot{storage: s, data: s.file.NewSnapshot()}
			defer snapshot.close()
			// Close flushes the last batch, so it must not cancel this.
			err := codec.WriteSnapshot(context.Background(), snapshot.data, q.version)
			if err != nil {
				return err
			}
			edits[name] = persist.Edit{Snapshot: snapshot.data}
		}
	}
	if err := s.commit(edits, b.position); err != nil {
		return err
	}
	for name, q := range b.updates {
		q.mark = s.file.Mark(name)
	}
	return nil
}

// saved finishes a batch that is on the disk. The caller holds db.mu.
func (s *fileStorage) saved(b *batch) {
	s.unsaved = nil
	for _, q := range b.updates {
		if q.save == saveWhole {
			q.c.checkpointer.replaced(q.mark, 0)
		} else {
			q.c.checkpointer.appended(q.mark, q.weight)
		}
		if s.publishesAfterSync() {
			q.c.publish(q.update)
		}
		if q.c.unsynced == b {
			q.c.unsynced = nil
		}
		s.checkpointIfDue(q.c, q.version)
	}
	b.finish(nil)
}

// rollBack undoes a failed batch, which no reader has seen, and the open batch, which was built on it.
// The caller holds db.mu.
func (s *fileStorage) rollBack(failed *batch, err error) {
	later := s.takeBatch()
	for _, b := range [...]*batch{failed, later} {
		if b == nil {
			continue
		}
		for _, q := range b.updates {
			q.c.rollBack(err)
		}
		b.finish(err)
	}
}

// requeue puts a failed batch back at the front of the queue, and refuses new updates until it is saved.
// The caller holds db.mu.
func (s *fileStorage) requeue(failed *batch, err error) {
	s.unsaved = err
	s.db.failures.record(err)

	later := s.takeBatch()
	merged := s.openBatch()
	for _, b := range [...]*batch{failed, later} {
		if b == nil {
			continue
		}
		for _, q := range b.updates {
			merged.add(*q)
		}
		merged.position = b.position
	}
}
