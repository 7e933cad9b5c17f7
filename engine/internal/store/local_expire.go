package store

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/shortlist/shortlist/engine/internal/mutation"
	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/sorted"
)

// rowsPerStep is how many rows expire while writers wait. They take a millisecond or two.
const rowsPerStep = 200

// timeOfWrite returns the time that a transaction advances a version to. It stops short of an expiry that
// would take long, and leaves that to the expirer.
func timeOfWrite(v *state.Version) int64 {
	now := time.Now().UnixMicro()
	if v.CountExpiring(now) <= rowsPerStep {
		return now
	}
	due, _ := v.NextExpiry()
	return due - 1
}

// expire works on the stored version, whatever the definition, so it drops no field. In a file that is open
// for reading, the result stays in memory.
func (l *local) expire(ctx context.Context, c *Collection) error {
	if err := l.serveDefinition(c); err != nil {
		return err
	}
	written := &eventWrites{ids: map[sorted.Key]bool{}}
	c.Observe(written) // This comes before the version is read, so that no write is missed.
	defer c.Unobserve(written)
	l.db.mu.Lock()
	base := c.published
	l.db.mu.Unlock()
	now := time.Now().UnixMicro()
	if due, expires := base.NextExpiry(); !expires || due > now {
		return nil
	}

	expiry := base.BeginExpiry(now)
	for more := true; more; {
		if err := c.headLock.Acquire(ctx, 1); err != nil {
			return err
		}
		more = expiry.Step(rowsPerStep)
		c.unlockHead()
	}
	return l.replaceHead(c, func(head *state.Version) (update, error) {
		c.Unobserve(written)
		if written.all {
			return update{}, nil // The expirer starts again from the new head.
		}
		next := expiry.Finish(head, slices.Collect(maps.Keys(written.ids)))
		return update{cause: CauseExpiry, version: next, change: state.Change{Now: now}, save: saveRecord}, nil
	})
}

// serveDefinition has the stored retained counters keep what the program's definition needs of them.
func (l *local) serveDefinition(c *Collection) error {
	return l.replaceHead(c, func(head *state.Version) (update, error) {
		serving, err := head.Serving(c.Schema())
		if err != nil || serving == head {
			return update{}, err
		}
		return update{cause: CauseExpiry, version: serving, save: saveWhole}, nil // No record could say what changed.
	})
}

// replaceHead installs the update, if any, that next makes from a head which observers have been told of.
func (l *local) replaceHead(c *Collection, next func(head *state.Version) (update, error)) error {
	r, err := l.installAfterHead(c, next)
	if err != nil || r.batch == nil {
		return err
	}
	return r.batch.wait()
}

func (l *local) installAfterHead(c *Collection, next func(head *state.Version) (update, error)) (receipt, error) {
	if err := c.lockHead(); err != nil {
		return receipt{}, err
	}
	defer c.unlockHead()
	l.db.mu.Lock()
	unsynced := c.unsynced
	l.db.mu.Unlock()
	if unsynced != nil {
		_ = unsynced.wait() // If it fails, the head falls back to what has been published.
	}
	head, headClocks := c.headAndClocks()
	if head == nil {
		return receipt{}, nil
	}
	u, err := next(head)
	if err != nil || u.version == nil {
		return receipt{}, err
	}
	if u.save == saveRecord {
		u.record = l.db.storage.encode(u.change)
		u.prepareClocks(head, headClocks)
	}
	if l.db.options.ReadOnly {
		u.save = saveNothing
	}

	l.db.mu.Lock()
	defer l.db.mu.Unlock()
	if err := l.db.closedOr(l.db.storage.refusal()); err != nil {
		return receipt{}, err
	}
	return c.install(u), nil
}

// eventWrites is an observer that notes the ids whose events may have been written. It may be read once it has
// stopped observing.
type eventWrites struct {
	ids map[sorted.Key]bool
	all bool // the content has been replaced, or has another schema
}

// Committed implements [Observer].
func (w *eventWrites) Committed(commit Commit) {
	if !commit.Incremental || commit.Cause != CauseWrite {
		w.all = true
		return
	}
	for _, op := range commit.Change.Ops {
		if op.Kind != mutation.Set || commit.Stored.Fields[op.Cells[0].Field].Kind.Counter {
			w.ids[op.ID] = true
		}
	}
}
