package store

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/shortlist/shortlist/engine/internal/codec"
	"github.com/shortlist/shortlist/engine/internal/schema"
	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/engine/internal/statemachine"
)

// A Log puts entries in one order for several databases. Package engine documents it.
type Log interface {
	Commit(ctx context.Context, entry []byte) (accepted bool, err error)
	Close() error
}

// replicaLossWindow is how far a replica's file may trail its memory. The log makes writes durable, so
// this only bounds how much of the log is read again after a crash.
const replicaLossWindow = 200 * time.Millisecond

// A Replica is the backend of a database whose writes go through a shared log. Its exported methods are
// for that log to call.
//
//   - Writers only propose entries. Content changes when the log hands entries to Apply, or a snapshot to
//     Restore, so every replica goes through the same versions.
//   - The file always holds some earlier position, with the content of that position.
//   - Updates are published at once, so a collection's head is its published version.
type Replica struct {
	db  *DB
	log Log

	applying sync.Mutex
	position *logPosition                     // replaced under both applying and db.mu, so either lock serves for reading
	prepared map[string]*statemachine.Rebuilt // by job; guarded by applying
	reader   codec.EntryReader                // guarded by applying
}

// OpenReplica restores a replica from its file. If path is empty, it keeps no file.
func OpenReplica(path string, log Log) (*DB, *Replica, error) {
	db := newDB(Options{LossWindow: replicaLossWindow})
	r := &Replica{db: db, log: log, position: new(logPosition), prepared: map[string]*statemachine.Rebuilt{}}
	db.backend = r
	if path != "" {
		if err := db.openFile(path); err != nil {
			return nil, nil, err
		}
	}
	return db, r, nil
}

// propose sends an entry about a collection to the log, and waits until this replica has applied it.
func (r *Replica) propose(ctx context.Context, c *Collection, entry *codec.Entry) (accepted bool, err error) {
	entry.Collection = c.name
	accepted, err = r.log.Commit(ctx, codec.AppendEntry(nil, entry))
	if err != nil && r.db.Err() != nil {
		// The log's error is kept, because it says whether the write may have happened.
		err = fmt.Errorf("%w: %w", r.db.Err(), err)
	}
	return accepted, err
}

// drop empties the collection on every server. Only on this one does it also end the definition.
func (r *Replica) drop(c *Collection) error {
	if err := c.Writable(); err != nil {
		return err
	}
	if _, err := r.propose(r.db.life, c, &codec.Entry{Kind: codec.Drop}); err != nil {
		return err
	}
	r.undefine(c)
	return nil
}

// undefine ends the definition of a collection that has been dropped. Whatever other servers have written
// since the drop goes to a new collection of the same name.
func (r *Replica) undefine(c *Collection) {
	r.applying.Lock()
	defer r.applying.Unlock()
	if err := c.lockHead(); err != nil {
		return // The database is closed, so the name cannot be defined again anyway.
	}
	defer c.unlockHead()
	r.db.mu.Lock()
	defer r.db.mu.Unlock()
	if c.dropped() {
		return
	}
	writtenSince := c.head
	c.unregister(saveNothing)
	if writtenSince != nil {
		successor := r.db.register(c.name)
		successor.install(update{cause: CauseRestore, version: writtenSince})
	}
}

func (r *Replica) rebuilding(c *Collection) bool {
	return statemachine.Rebuilding(r.position.jobs, c.name)
}

func (*Replica) shared() bool { return true }

// checkFolds forbids a change of folding, which could not be undone for the servers that do not fold.
func (*Replica) checkFolds(stored *state.Version, s *schema.Schema, feeds map[string]string) error {
	return stored.CheckFolding(s, feeds)
}

func (r *Replica) resume(file *fileStorage, note []byte) error {
	position, err := file.restorePosition(note)
	if err != nil {
		return err
	}
	r.position = position
	return nil
}

func (r *Replica) close() error { return r.log.Close() }
