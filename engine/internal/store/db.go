package store

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/schema"
	"github.com/shortlist/shortlist/engine/internal/state"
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
	options Options
	backend backend
	storage storage

	life    context.Context // ends with ErrClosed at Close
	end     context.CancelCauseFunc
	tasks   sync.WaitGroup // the database's goroutines, which start under mu and before life ends
	closing sync.Mutex     // makes a second Close wait for the first

	mu          sync.Mutex
	collections map[string]*Collection
	failures    Failures
}

// Memory returns a database with no file.
func Memory() *DB { return newDB(Options{}) }

// Open restores every collection in a file.
func Open(path string, options Options) (*DB, error) {
	db := newDB(options)
	if err := db.openFile(path); err != nil {
		return nil, err
	}
	for _, name := range db.Names() {
		c, _ := db.Collection(name) // Nothing else has the database yet.
		c.expirer.start()
	}
	return db, nil
}

// newDB returns an empty database with the local backend and no file.
func newDB(options Options) *DB {
	db := &DB{options: options, storage: noStorage{}, collections: map[string]*Collection{}}
	db.backend = &local{db: db}
	db.life, db.end = context.WithCancelCause(context.Background())
	return db
}

// Shared reports whether the database is a replica.
func (db *DB) Shared() bool { return db.backend.shared() }

// Durable reports whether the content outlives the process, in a file or in a shared log.
func (db *DB) Durable() bool {
	_, inMemory := db.storage.(noStorage)
	return !inMemory || db.Shared()
}

// Err returns ErrClosed once Close has begun.
func (db *DB) Err() error {
	if db.life.Err() != nil {
		return fault.ErrClosed
	}
	return nil
}

// Closed returns a channel that is closed once Close has begun.
func (db *DB) Closed() <-chan struct{} { return db.life.Done() }

// closedOr returns ErrClosed once Close has begun, and otherwise err. Close cancels work under way, and
// this reports the cause in place of whatever error the cancellation led to.
func (db *DB) closedOr(err error) error {
	if closed := db.Err(); closed != nil {
		return closed
	}
	return err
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

// background starts a task that Close waits for, unless Close has begun.
func (db *DB) background(task func()) {
	db.mu.Lock()
	defer db.mu.Unlock()
	if db.Err() == nil {
		db.tasks.Go(task)
	}
}

// Sync returns once every write that has returned is on the disk.
func (db *DB) Sync() error {
	if err := db.Err(); err != nil {
		return err
	}
	return db.storage.flush()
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
	for _, c := range db.collections {
		c.expirer.disarm()
	}
	db.mu.Unlock()

	// The flush comes first, because a task may take longer to stop than the loss window allows.
	flushErr := db.storage.flush()
	backendErr := db.backend.close()
	db.tasks.Wait()
	storageErr := db.storage.close()
	return errors.Join(flushErr, backendErr, storageErr)
}

// Define returns a collection for writing under a schema. Readers get the error of checkIDs, if any, for
// a version that another definition wrote.
//
// No stored field changes before the first write, so a program that only reads cannot drop a field by
// leaving it out.
func (db *DB) Define(name string, s *schema.Schema, checkIDs func(*state.Version) error) (*Collection, error) {
	c, err := db.define(name, s, checkIDs)
	if err != nil {
		return nil, err
	}
	c.expirer.start()
	return c, nil
}

func (db *DB) define(name string, s *schema.Schema, checkIDs func(*state.Version) error) (*Collection, error) {
	// An expiry may be making the next version, or waiting for the disk.
	if stored, err := db.Collection(name); err == nil && stored.Current().Version != nil && stored.Current().Version.HasCounters() {
		if err := stored.lockHead(); err != nil {
			return nil, err
		}
		defer stored.unlockHead()
		_ = db.storage.flush() // A failure leaves the head as readers see it, which is all that matters here.
	}
	db.mu.Lock()
	defer db.mu.Unlock()
	if err := db.Err(); err != nil {
		return nil, err
	}
	c := db.collections[name]
	switch {
	case c == nil:
		c = db.register(name)
	case c.schema != nil:
		return nil, errors.New("it is already defined; keep and share the collection that Define returned")
	case c.head.Schema.Equal(s):
		s = c.head.Schema // Schemas at one address are compared at no cost.
	}
	c.schema = s
	c.checkIDs = checkIDs
	c.install(update{cause: CauseDefine, version: c.head})
	return c, nil
}

// register adds a collection. The caller holds db.mu, and installs a first update before releasing it.
func (db *DB) register(name string) *Collection {
	c := &Collection{db: db, name: name, headLock: semaphore.NewWeighted(1), proposing: semaphore.NewWeighted(1)}
	c.feeds.Store(new(map[string]string))
	c.compactor.c = c
	c.expirer = expirer{c: c, turn: semaphore.NewWeighted(1)}
	c.observers = []Observer{&c.compactor, &c.expirer}
	db.collections[name] = c
	return c
}

// Collection returns a collection by name.
func (db *DB) Collection(name string) (*Collection, error) {
	db.mu.Lock()
	defer db.mu.Unlock()
	if err := db.Err(); err != nil {
		return nil, err
	}
	if c := db.collections[name]; c != nil {
		return c, nil
	}
	if len(db.collections) == 0 {
		return nil, fmt.Errorf("collection %s: %w; there are none", fault.Quote(name), fault.ErrNotFound)
	}
	nearest, _ := schema.Nearest(name, db.names())
	return nil, fmt.Errorf("collection %s: %w; the nearest is %q", fault.Quote(name), fault.ErrNotFound, nearest)
}

// Names returns the names of the collections in order.
func (db *DB) Names() []string {
	db.mu.Lock()
	defer db.mu.Unlock()
	return db.names()
}

func (db *DB) names() []string { return slices.Sorted(maps.Keys(db.collections)) }

// publishedVersions returns the content of each collection that has any. The caller holds db.mu.
func (db *DB) publishedVersions() map[string]*state.Version {
	versions := map[string]*state.Version{}
	for name, c := range db.collections {
		if c.published != nil {
			versions[name] = c.published
		}
	}
	return versions
}
