package store

import (
	"context"

	"github.com/shortlist/shortlist/engine/internal/state"
)

// A storage keeps a database's content across restarts. There are two: fileStorage, and noStorage for a
// database in memory. Either backend works with either.
type storage interface {
	// encode returns the record of an update with a change. It needs no lock.
	encode(change state.Change) []byte
	// enqueue queues an update for the next flush. The caller holds db.mu.
	enqueue(c *Collection, u update) receipt
	// enqueuePosition queues a replica's position, to be saved in one commit with the updates that were
	// queued before it. The caller has held db.mu since it queued them.
	enqueuePosition(p *logPosition)
	// backlogged reports whether so much is queued that writers should flush. The caller holds db.mu.
	backlogged() bool
	// refusal returns why no update may be queued now, if so. The caller holds db.mu.
	refusal() error
	// flush saves all that is queued.
	flush() error

	// stage writes a version as a snapshot that does not count until it is committed.
	stage(ctx context.Context, v *state.Version) (stagedSnapshot, error)
	// remove deletes a collection at once. None of its updates may be queued.
	remove(c *Collection) error
	// sweep frees the space of what has been replaced or removed.
	sweep()

	// size returns the bytes in use on the disk.
	size() int64
	// tempDir returns a folder with room for a copy of the database, or "" for the system's own.
	tempDir() string
	close() error
}

// A receipt says what the writer of a queued update must wait for.
type receipt struct {
	// batch is set if the update must be on the disk before anyone sees it. The storage then publishes it,
	// or rolls it back, before the batch is done.
	batch *batch
	// backlogged asks the writer to flush, so that the queue cannot outgrow the disk's speed.
	backlogged bool
}

// A stagedSnapshot is a version that has been written and is not yet in use. It must be closed.
type stagedSnapshot interface {
	// commit makes the snapshot, followed by the tail, a collection's saved content. None of the
	// collection's updates may be queued.
	commit(c *Collection, tail logTail) error
	close()
}

// noStorage saves nothing, so every update is published at once.
type noStorage struct{}

func (noStorage) encode(state.Change) []byte          { return nil }
func (noStorage) enqueue(*Collection, update) receipt { return receipt{} }
func (noStorage) enqueuePosition(*logPosition)        {}
func (noStorage) backlogged() bool                    { return false }
func (noStorage) refusal() error                      { return nil }
func (noStorage) flush() error                        { return nil }
func (noStorage) remove(*Collection) error            { return nil }
func (noStorage) sweep()                              {}
func (noStorage) size() int64                         { return 0 }
func (noStorage) tempDir() string                     { return "" }
func (noStorage) close() error                        { return nil }

func (noStorage) stage(context.Context, *state.Version) (stagedSnapshot, error) {
	return noSnapshot{}, nil
}

type noSnapshot struct{}

func (noSnapshot) commit(*Collection, logTail) error { return nil }
func (noSnapshot) close()                            {}
