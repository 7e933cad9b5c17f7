package store

import (
	"fmt"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/schema"
	"github.com/shortlist/shortlist/engine/internal/stamp"
	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/persist"
)

// A Collection is a line of versions. Writers build on head, which runs ahead of what readers see
// by the transactions that are waiting for the disk.
type Collection struct {
	db      *DB
	name    string
	current atomic.Pointer[View]
	writing *semaphore.Weighted // a lock whose waiters give up at Close
	// proposing has a replica's transactions run one at a time, without holding up the log.
	proposing *semaphore.Weighted
	feeds     atomic.Pointer[map[string]string] // replaced whole, under db.mu

	// Guarded by db.mu.
	schema    *schema.Schema             // nil until Define, then fixed
	accept    func(*state.Version) error // the definition's check of the stored ids
	head      *state.Version             // nil until the first write
	published *state.Version             // the last version that a write or a restore made visible
	lastLoss  error                      // why head last fell back to published
	mark      persist.Mark               // the file's state after our last write to it
	logWeight int                        // the weight of what the log holds

	rebuilds       map[*rebuild]bool
	compaction     *rebuild // one of them, or nil
	loads          map[*load]bool
	rebuildsBegun  int
	newestRebuild  int // the number of the last one swapped in
	checkpointing  bool
	nextCheckpoint time.Time // the earliest, after a failure
	lastCheckpoint time.Time
}

// A View is what readers see: a version, or why there is none.
type View struct {
	Version *state.Version
	Err     error
	Clocks  *stamp.Clocks
}

// Current returns the newest visible version. It takes no lock.
func (c *Collection) Current() View { return *c.current.Load() }

// DB returns the collection's database.
func (c *Collection) DB() *DB { return c.db }

// Name returns the collection's name.
func (c *Collection) Name() string { return c.name }

// Schema returns the definition that writes use: the program's, or else the stored one.
func (c *Collection) Schema() *schema.Schema {
	c.db.mu.Lock()
	defer c.db.mu.Unlock()
	if c.schema == nil && c.published != nil {
		return c.published.Schema
	}
	return c.schema
}

// publish makes a version visible. The caller holds db.mu.
func (c *Collection) publish(v *state.Version, change ...state.Change) {
	view := &View{Version: v}
	stored := c.published
	if c.published = v; c.db.shared != nil && c.schema != nil {
		view = c.defined(v)
	}
	if old := c.current.Load(); len(change) > 0 && stored != nil && v != nil && stored.Schema == v.Schema && old.Err == nil && view.Err == nil {
		view.Clocks = old.Clocks.After(old.Version, view.Version, &change[0])
	} else {
		view.Clocks = stamp.New()
	}
	c.current.Store(view)
}

// defined returns what readers under the definition see of a stored version.
func (c *Collection) defined(stored *state.Version) *View {
	if c.db.shared != nil {
		if err := stored.CheckFolding(c.schema, c.Feeds()); err != nil {
			return &View{Err: err}
		}
	}
	v, redefined, err := c.underSchema(stored)
	if err != nil {
		return &View{Err: err}
	}
	_ = redefined
	return &View{Version: v, Err: c.accept(v), Clocks: stamp.New()}
}

// underSchema returns a stored version as the definition sees it, and whether that differs.
func (c *Collection) underSchema(v *state.Version) (_ *state.Version, redefined bool, err error) {
	switch {
	case v == nil:
		return state.Empty(c.schema), true, nil
	case v.Schema.Equal(c.schema) && (v.Live.Len() > 0 || v.Complete()): // with no items, no field waits for a rebuild
		return v, false, nil
	}
	v, err = v.Redefine(c.schema)
	return v, true, err
}

// Writable reports why the collection can never be written to again, if so.
func (c *Collection) Writable() error {
	c.db.mu.Lock()
	defer c.db.mu.Unlock()
	return c.writable()
}

func (c *Collection) writable() error {
	switch {
	case c.db.Err() != nil:
		return c.db.Err()
	case c.db.options.ReadOnly:
		return errReadOnly
	case c.db.collections[c.name] != c:
		return c.Current().Err
	}
	return nil
}

// exclusively runs change with no write of the collection under way or waiting for the disk.
func (c *Collection) exclusively(change func() error) error {
	if c.writing.Acquire(c.db.life, 1) != nil {
		return fault.ErrClosed
	}
	defer c.writing.Release(1)
	if err := c.Writable(); err != nil {
		return err
	}
	if err := c.db.flush(); err != nil {
		return err
	}
	return change()
}

// Drop removes the collection from the database and the file.
func (c *Collection) Drop() error {
	db := c.db
	if db.shared != nil {
		return c.dropShared()
	}
	err := c.exclusively(func() error {
		if db.file != nil {
			if err := db.file.Commit(map[string]persist.Edit{c.name: {Clear: true}}, nil); err != nil {
				return db.fileError(err)
			}
		}
		db.mu.Lock()
		defer db.mu.Unlock()
		c.retire()
		return nil
	})
	if err == nil {
		db.sweep()
	}
	return err
}

// retire frees the collection's name, and fails all later use. The caller holds db.mu.
func (c *Collection) retire() {
	delete(c.db.collections, c.name)
	c.head, c.published = nil, nil
	c.current.Store(&View{Err: fmt.Errorf("collection %q: %w; it was dropped", c.name, fault.ErrNotFound)})
}
