package store

import (
	"fmt"
	"maps"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/schema"
	"github.com/shortlist/shortlist/engine/internal/stamp"
	"github.com/shortlist/shortlist/engine/internal/state"
)

// A Collection is a named sequence of immutable versions. It keeps three of them:
//
//   - head is the newest, which writers build on. Only install and rollBack set it.
//   - published is the newest that readers may know of. It trails head by the transactions that are
//     waiting for the disk. Only publish sets it.
//   - current is published as readers see it, which is under this server's definition.
//
// head and published are nil while the collection has no content.
type Collection struct {
	db      *DB
	name    string
	current atomic.Pointer[View]
	feeds   atomic.Pointer[map[string]string] // replaced whole, under db.mu

	// headLock is held from reading head until its successor is installed. It is also held while any draft
	// of the collection is edited, because two drafts of one version must not be edited at once. It is a
	// semaphore so that waiters can give up at Close.
	headLock *semaphore.Weighted
	// proposing is held while a transaction's function runs on a replica. Holding headLock for that long
	// would hold up the log.
	proposing *semaphore.Weighted

	// Guarded by db.mu.
	schema        *schema.Schema             // nil until Define, then fixed
	checkIDs      func(*state.Version) error // the definition's check of the stored ids
	head          *state.Version
	headClocks    *stamp.Clocks // what head's clocks are or will be, or nil if that is not known
	published     *state.Version
	unsynced      *batch // the one that head is waiting for, or nil if head is published
	rollbackCause error  // why head last fell back to published
	observers     []Observer
	mirrors       map[string]Mirror // by the name of the feed that each writes, or "" for the items
	compactor     compactor
	expirer       expirer
	checkpointer  checkpointer
}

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

// Metadata returns the metadata that have been published, even if the definition cannot use the items.
func (c *Collection) Metadata() state.Metadata {
	c.db.mu.Lock()
	defer c.db.mu.Unlock()
	if c.published == nil {
		return nil
	}
	return c.published.Metadata
}

// DeclareFeed makes a feed known to filters before anything has been written to it.
func (c *Collection) DeclareFeed(name, authors string) error {
	c.db.mu.Lock()
	defer c.db.mu.Unlock()
	earlier, known := c.Feeds()[name]
	if known && earlier != authors {
		return fmt.Errorf("it is already in use with the field %q", earlier)
	}
	feeds := map[string]string{name: authors}
	maps.Copy(feeds, c.Feeds())
	if c.schema != nil {
		if err := c.db.backend.checkFolds(c.published, c.schema, feeds); err != nil {
			return err
		}
	}
	c.feeds.Store(&feeds)
	return c.db.Err()
}

// Feeds returns the authors' field of each declared feed. It takes no lock. The map must not be changed.
func (c *Collection) Feeds() map[string]string { return *c.feeds.Load() }

// Writable reports why the collection can never be written to again, if so.
func (c *Collection) Writable() error {
	c.db.mu.Lock()
	defer c.db.mu.Unlock()
	return c.writable()
}

// writable is Writable for a caller that holds db.mu.
func (c *Collection) writable() error {
	if err := c.db.Err(); err != nil {
		return err
	}
	if c.db.options.ReadOnly {
		return errReadOnly
	}
	if c.dropped() {
		return c.Current().Err
	}
	return nil
}

// Drop removes the collection from the database and the file.
func (c *Collection) Drop() error { return c.db.backend.drop(c) }

// dropped reports whether the collection has lost its name. The caller holds db.mu.
func (c *Collection) dropped() bool { return c.db.collections[c.name] != c }

// unregister frees the collection's name, and fails all later use of it. The caller holds db.mu.
func (c *Collection) unregister(save saveMode) {
	delete(c.db.collections, c.name)
	c.install(update{cause: CauseDrop, save: save})
}

func (c *Collection) headAndClocks() (*state.Version, *stamp.Clocks) {
	c.db.mu.Lock()
	defer c.db.mu.Unlock()
	return c.head, c.headClocks
}

// lockHead takes headLock, unless the database closes first.
func (c *Collection) lockHead() error {
	if err := c.headLock.Acquire(c.db.life, 1); err != nil {
		return fault.ErrClosed
	}
	return nil
}

func (c *Collection) unlockHead() { c.headLock.Release(1) }

// exclusively runs change while no other version of the collection is being made or waiting for the disk.
func (c *Collection) exclusively(change func() error) error {
	if err := c.lockHead(); err != nil {
		return err
	}
	defer c.unlockHead()
	if err := c.Writable(); err != nil {
		return err
	}
	if err := c.db.storage.flush(); err != nil {
		return err
	}
	return change()
}
