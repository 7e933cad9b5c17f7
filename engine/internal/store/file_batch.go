package store

import (
	"github.com/shortlist/shortlist/engine/internal/codec"
	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/persist"
)

// maxQueuedBytes is how much may be queued in a loss window before writers must wait for the disk.
// It bounds the queue's memory, and the length of one commit.
const maxQueuedBytes = 4 << 20

// A batch is the updates that go to the file in one commit. It is guarded by db.mu while it is open, and
// belongs to the flush that takes it from then on.
type batch struct {
	updates  map[string]*queuedUpdate // by the collection's name
	position *logPosition             // a replica's position after the updates, or nil
	bytes    int                      // of the records

	done chan struct{} // closed when err is final
	err  error
}

// A queuedUpdate is all of one collection's updates in a batch, merged.
type queuedUpdate struct {
	update
	c      *Collection
	weight int          // of the changes in the record
	mark   persist.Mark // the collection's state in the file, once the batch is committed
}

// add puts an update after those that the batch has.
func (b *batch) add(q queuedUpdate) {
	b.bytes += len(q.record)
	earlier := b.updates[q.c.name]
	if earlier == nil || q.save == saveWhole {
		b.updates[q.c.name] = new(q)
		return
	}
	earlier.extend(q.update)
	earlier.weight += q.weight
	earlier.c = q.c // On a replica, the name may have been dropped and used again.
}

// upgradeFormats has the batch rewrite each of its collections that the file holds in an older format.
// So a log never mixes formats, and a file that is only read is never changed. The caller holds db.mu.
func (b *batch) upgradeFormats() {
	for _, q := range b.updates {
		if q.c.checkpointer.outdated {
			q.save = saveWhole
		}
	}
}

// finish gives the batch its outcome, and wakes the writers that wait for it.
func (b *batch) finish(err error) {
	b.err = err
	close(b.done)
}

// wait returns the batch's outcome.
func (b *batch) wait() error {
	<-b.done
	return b.err
}

// publishesAfterSync reports whether readers must not see an update before it is on the disk.
func (s *fileStorage) publishesAfterSync() bool { return s.db.options.LossWindow == 0 }

func (*fileStorage) encode(change state.Change) []byte { return codec.AppendChange(nil, change) }

func (s *fileStorage) enqueue(c *Collection, u update) receipt {
	if u.save == saveNothing {
		return receipt{}
	}
	q := queuedUpdate{update: u, c: c, weight: u.change.Weight()}
	b := s.openBatch()
	if s.publishesAfterSync() {
		b.add(q)
		return receipt{batch: b}
	}
	q.change = state.Change{} // Only observers need it, and they are told now.
	b.add(q)
	return receipt{backlogged: s.backlogged()}
}

func (s *fileStorage) enqueuePosition(p *logPosition) { s.openBatch().position = p }

func (s *fileStorage) backlogged() bool { return s.open != nil && s.open.bytes > maxQueuedBytes }

func (s *fileStorage) refusal() error { return s.unsaved }

// openBatch returns the batch that is filling, and starts one if there is none. The caller holds db.mu.
func (s *fileStorage) openBatch() *batch {
	if s.open == nil {
		s.open = &batch{updates: map[string]*queuedUpdate{}, done: make(chan struct{})}
		select {
		case s.wake <- struct{}{}:
		default:
		}
	}
	return s.open
}

// takeBatch returns the open batch, or nil, and leaves none open. The caller holds db.mu.
func (s *fileStorage) takeBatch() *batch {
	b := s.open
	s.open = nil
	return b
}
