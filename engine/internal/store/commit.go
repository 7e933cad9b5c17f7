package store

import (
	"slices"

	"github.com/shortlist/shortlist/engine/internal/stamp"
	"github.com/shortlist/shortlist/engine/internal/state"
)

// A Cause is what made a collection's new version.
type Cause uint8

// The causes.
const (
	// CauseWrite is one or more transactions.
	CauseWrite Cause = iota + 1
	// CauseSchemaChange is one or more transactions, of which some changed the stored schema or made the first.
	CauseSchemaChange
	// CauseRebuild is new content from a source. On a replica it is also a drop that writes have followed.
	CauseRebuild
	// CauseCompaction is the same content with its rows numbered afresh.
	CauseCompaction
	// CauseRestore is content from the file, or from another replica's snapshot.
	CauseRestore
	// CauseDrop is the removal of all content.
	CauseDrop
	// CauseDefine is the same stored content, seen under the program's definition from now on.
	CauseDefine
	// CauseExpiry is the same items and schema at a later time.
	CauseExpiry
)

// keepsRows reports whether the new version follows from the old by a change alone.
func (c Cause) keepsRows() bool { return c == CauseWrite || c == CauseExpiry }

// A Commit is one step in what the readers of a collection see. Transactions that share a sync of the
// file, or arrive together from a shared log, make one Commit.
type Commit struct {
	Cause Cause
	// Before and After are the versions that readers saw and now see. Either may be nil, if there is none.
	Before, After *state.Version
	// Err is why readers may not use After, if so.
	Err error

	// Incremental is set if After is Before with Change applied: the schema is the same, and so are the
	// row and the values of every item that Change does not name. Otherwise After replaces Before wholesale.
	Incremental bool
	// Change has the operations of the transactions, and is empty if the cause is another. It must not be
	// changed. Its cells number their fields as Stored's schema does, unless that schema changed among them.
	Change state.Change
	// Stored is the version that is saved and replicated, or nil if there is no content. It differs from
	// After when its schema is not this server's.
	Stored *state.Version
}

// An Observer is told of each Commit of a collection exactly once and in order, just after readers can
// see it. It never hears of a transaction that fails.
type Observer interface {
	// Committed is called with the database's lock held. It must be brief, and must call no method of the
	// database or its collections that takes a lock.
	Committed(Commit)
}

// Observe tells an observer, which must be a pointer, of every Commit from now on.
func (c *Collection) Observe(o Observer) {
	c.db.mu.Lock()
	defer c.db.mu.Unlock()
	c.observers = append(c.observers, o)
}

// Unobserve undoes Observe. Once it returns, the observer is not called again.
func (c *Collection) Unobserve(o Observer) {
	c.db.mu.Lock()
	defer c.db.mu.Unlock()
	c.observers = slices.DeleteFunc(c.observers, func(other Observer) bool { return other == o })
}

// An update is a collection's next version, on its way to the storage and to readers.
type update struct {
	cause   Cause
	version *state.Version // nil if there is no content
	change  state.Change
	save    saveMode
	record  []byte // the change as the file's log holds it, for saveRecord
	// clocks are those of version, or nil if publish must work them out.
	clocks *stamp.Clocks
}

// prepareClocks works out the clocks of an update that follows a head. Their cost grows with the change,
// so it is better paid before db.mu is taken. headClocks is nil if they are not known.
func (u *update) prepareClocks(head *state.Version, headClocks *stamp.Clocks) {
	if u.cause.keepsRows() && headClocks != nil {
		u.clocks = headClocks.After(head, u.version, &u.change)
	}
}

// A saveMode says what the storage must write for an update.
type saveMode uint8

const (
	saveNothing saveMode = iota // The storage has this content already.
	saveRecord                  // Append the record to the collection's log.
	saveWhole                   // Write the version as a snapshot, or remove the collection if it is nil.
)

// extend merges into u the update that follows it, which must be saveRecord.
func (u *update) extend(later update) {
	u.version = later.version
	u.clocks = later.clocks
	u.change.Extend(later.change)
	u.record = append(u.record, later.record...)
	if u.cause == CauseExpiry || u.cause == CauseWrite && later.cause != CauseExpiry {
		u.cause = later.cause
	}
}

// install makes an update the collection's head, queues it for saving, and publishes it. If readers must
// not see it before it is on the disk, the storage publishes it then instead.
//
// Every new version comes through here. The caller holds db.mu, and also c.headLock unless no one else
// can be making a version of the collection.
func (c *Collection) install(u update) receipt {
	c.head = u.version
	c.headClocks = u.clocks
	r := c.db.storage.enqueue(c, u)
	c.unsynced = r.batch
	if r.batch == nil {
		c.publish(u)
	}
	return r
}

// rollBack forgets the updates that were installed and could not be saved. The caller holds db.mu.
func (c *Collection) rollBack(cause error) {
	c.head = c.published
	c.headClocks = nil
	c.unsynced = nil
	c.rollbackCause = cause
}

// publish shows an update to readers, and then tells the observers. Nothing else stores to c.current.
// The caller holds db.mu.
func (c *Collection) publish(u update) {
	var previous View
	if current := c.current.Load(); current != nil {
		previous = *current
	}
	commit := Commit{Cause: u.cause, Before: previous.Version, Change: u.change, Stored: u.version}
	commit.After, commit.Err = c.visibleVersion(u)
	commit.Incremental = previous.Err == nil && isIncremental(commit, c.published)

	view := previous.next(commit, u.clocks)
	if u.version == c.head {
		c.headClocks = view.clocksOf(c.head)
	}
	c.published = u.version
	c.current.Store(view)
	for _, o := range c.observers {
		o.Committed(commit)
	}
}

// isIncremental works out Commit.Incremental from the other fields, for a commit whose Before was usable.
func isIncremental(commit Commit, storedBefore *state.Version) bool {
	if !commit.Cause.keepsRows() || commit.Err != nil {
		return false
	}
	if commit.Before == storedBefore && commit.After == commit.Stored {
		return true
	}
	// Readers see the stored version redefined. That keeps rows and values, but only while there are items.
	return commit.Before.Live.Len() > 0 && commit.After.Live.Len() > 0
}
