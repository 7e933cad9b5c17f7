// Package store keeps collections alive and saved: it orders writes, publishes versions to readers,
// and drives the file.
//
// Locks are taken in this order, and readers take none:
//
//	Collection.proposing one transaction of a replica's own at a time in a collection
//	shared.applying      one round of a shared log at a time
//	Collection.writing   one transaction or swap at a time in a collection
//	DB.flushing          one batch at a time on its way to the log
//	DB.mu                the fields that say so; never held across I/O or a user's function
package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/schema"
	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/persist"
)

// Options are the choices made when opening.
type Options struct {
	ReadOnly bool
	// LossWindow is how long a write that has returned may wait for the disk.
	LossWindow time.Duration
}

var errReadOnly = errors.New("the database was opened read-only")

// A DB is a set of named collections.
type DB struct {
	path    string
	file    *persist.File // nil in memory
	options Options
	shared  *shared // nil unless it is a replica

	life  context.Context // ends with ErrClosed at Close
	end   context.CancelCauseFunc
	tasks sync.WaitGroup // our goroutines; they start under mu, while life lasts
	wake  chan struct{}  // tells the logger that a batch is open

	flushing sync.Mutex
	closing  sync.Mutex

	mu          sync.Mutex
	collections map[string]*Collection
	open        *batch // the writes not yet handed to the file
	refusal     error  // why writes are refused while acknowledged ones cannot be saved
	failures    Failures
}

// Memory returns a database with no file.
func Memory() *DB {
	db := &DB{collections: map[string]*Collection{}}
	db.life, db.end = context.WithCancelCause(context.Background())
	return db
}

// Open restores every collection in a file.
func Open(path string, options Options) (*DB, error) {
	db := Memory()
	db.options = options
	return db, db.attach(path)
}

func (db *DB) attach(path string) (err error) {
	if db.path, err = filepath.Abs(path); err != nil { // the working folder may change
		return err
	}
	if db.file, err = persist.Open(path, db.options.ReadOnly); err != nil {
		return err
	}
	if err := db.restore(); err != nil {
		return errors.Join(err, db.file.Close())
	}
	if !db.options.ReadOnly {
		db.wake = make(chan struct{}, 1)
		db.tasks.Go(db.runLog)
	}
	return nil
}

// add makes a collection with no content. The caller holds db.mu.
func (db *DB) add(name string) *Collection {
	c := &Collection{
		db: db, name: name, writing: semaphore.NewWeighted(1), proposing: semaphore.NewWeighted(1),
		rebuilds: map[*rebuild]bool{}, loads: map[*load]bool{},
	}
	c.feeds.Store(new(map[string]string))
	db.collections[name] = c
	return c
}

// Err returns ErrClosed once Close has begun.
func (db *DB) Err() error {
	if db.life.Err() != nil {
		return fault.ErrClosed
	}
	return nil
}

// Bind returns a context that also ends, with the cause ErrClosed, when the database closes.
func (db *DB) Bind(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	stop := context.AfterFunc(db.life, func() { cancel(fault.ErrClosed) })
	return ctx, func() {
		stop()
		cancel(nil)
	}
}

// Close saves what is waiting, stops background work and releases the file. It does not wait for
// callers who are still inside their own functions: their next step fails with ErrClosed.
func (db *DB) Close() error {
	db.closing.Lock()
	defer db.closing.Unlock()
	if db.Err() != nil {
		return nil
	}
	db.mu.Lock()
	db.end(fault.ErrClosed)
	db.mu.Unlock()
	err := db.flush() // first, since a task may take longer to stop than the loss window allows
	if db.shared != nil {
		err = errors.Join(err, db.shared.log.Close())
	}
	if db.tasks.Wait(); db.file == nil {
		return nil
	}
	return errors.Join(err, db.file.Close())
}

// fileError explains an error from the file.
func (db *DB) fileError(err error) error {
	switch {
	case err == nil, errors.Is(err, fault.ErrClosed):
		return err
	case errors.Is(err, fs.ErrClosed):
		return fault.ErrClosed
	}
	return fmt.Errorf("save to %s: %w", db.path, err)
}

// Define returns a collection for writing under a schema. Nothing stored changes before the first
// write, so a program that only reads cannot drop a field by leaving it out.
func (db *DB) Define(name string, s *schema.Schema, accept func(*state.Version) error) (*Collection, error) {
	db.mu.Lock()
	defer db.mu.Unlock()
	if err := db.Err(); err != nil {
		return nil, err
	}
	c := db.collections[name]
	switch {
	case c == nil:
		c = db.add(name)
	case c.schema != nil:
		return nil, errors.New("it is already defined; keep and share the collection that Define returned")
	case c.head.Schema.Equal(s):
		s = c.head.Schema // which makes comparing them free
	}
	c.schema, c.accept = s, accept
	c.current.Store(c.defined(c.head))
	return c, nil
}

// Collection returns a collection by name.
func (db *DB) Collection(name string) (*Collection, error) {
	db.mu.Lock()
	defer db.mu.Unlock()
	if c := db.collections[name]; c != nil || db.Err() != nil {
		return c, db.Err()
	}
	if len(db.collections) == 0 {
		return nil, fmt.Errorf("collection %s: %w; there are none", fault.Quote(name), fault.ErrNotFound)
	}
	return nil, fmt.Errorf("collection %s: %w; the nearest is %q", fault.Quote(name), fault.ErrNotFound, schema.Nearest(name, db.names()))
}

// Names returns the names of the collections in order.
func (db *DB) Names() []string {
	db.mu.Lock()
	defer db.mu.Unlock()
	return db.names()
}

func (db *DB) names() []string { return slices.Sorted(maps.Keys(db.collections)) }
