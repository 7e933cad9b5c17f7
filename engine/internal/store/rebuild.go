package store

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/shortlist/shortlist/engine/internal/codec"
	"github.com/shortlist/shortlist/engine/internal/mutation"
	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/persist"
)

// A rebuild makes a collection's next version from scratch, while writes to the present one go on.
// From before the source is read, each write that becomes visible is also noted in the journal.
// The rebuild repeats those on its own version, and holds up writers only for the last few.
type rebuild struct {
	c       *Collection
	number  int
	journal state.Journal // guarded by db.mu

	version    *state.Version
	tail       []byte // the log record of what version has beyond its snapshot
	tailWeight int
}

// A Build makes a collection's whole content.
type Build func(context.Context, *state.Builder) (*state.Version, error)

// Rebuild replaces the collection with the version that build returns, all at once. If it is given a
// turn, it fails with ErrTaken when another replica has had that.
func (c *Collection) Rebuild(ctx context.Context, turn *Turn, build Build) error {
	if c.db.shared != nil {
		return c.rebuildShared(ctx, turn, build)
	}
	db, r := c.db, &rebuild{c: c}
	db.mu.Lock()
	err := c.writable()
	c.rebuildsBegun++
	r.number, c.rebuilds[r] = c.rebuildsBegun, true
	db.mu.Unlock()
	defer func() {
		db.mu.Lock()
		defer db.mu.Unlock()
		delete(c.rebuilds, r)
	}()
	if err != nil {
		return err
	}

	ctx, release := db.Bind(ctx)
	defer release()
	if r.version, err = build(ctx, state.NewBuilder(c.schema)); err != nil {
		return cmp.Or(db.Err(), err)
	}
	r.adoptLinks()
	if _, err := r.catchUp(); err != nil {
		return err
	}
	r.version.Built, r.tail, r.tailWeight = time.UnixMicro(time.Now().UnixMicro()), nil, 0
	if db.file == nil {
		return r.finish(ctx, func() error { return r.swap(nil) })
	}
	return db.saveSnapshot(ctx, r.version, func(s *persist.Snapshot) error {
		return r.finish(ctx, func() error { return r.swap(s) })
	})
}

// adoptLinks takes over the links as they stand, which leaves none of their writes to repeat.
func (r *rebuild) adoptLinks() {
	r.c.db.mu.Lock()
	published := r.c.published
	r.journal.Links = nil
	r.c.db.mu.Unlock()
	if published != nil {
		r.version.AdoptLinks(published.Links)
	}
}

// catchUp repeats the writes noted since the last call, and returns how many there were.
func (r *rebuild) catchUp() (int, error) {
	r.c.db.mu.Lock()
	journal := r.journal
	r.journal = state.Journal{}
	r.c.db.mu.Unlock()

	change := journal.Change()
	if change.Empty() {
		return 0, nil
	}
	// Deletions go first, so that the other items can take rows near their neighbours'.
	deletions := state.Change{Ops: slices.DeleteFunc(slices.Clone(change.Ops), func(op mutation.Op) bool { return op.Kind != mutation.Delete })}
	next, err := r.version.Apply(deletions)
	if err == nil {
		next, err = next.Apply(change)
	}
	if err != nil {
		return 0, err
	}
	r.version, r.tail, r.tailWeight = next, codec.AppendChange(r.tail, change), r.tailWeight+change.Weight()
	return len(change.Ops) + len(change.Links), nil
}

// finish catches up until few writes are left, and then swaps with the writers held up.
func (r *rebuild) finish(ctx context.Context, swap func() error) error {
	// Each round takes less time than the writes that it repeats did, so the rounds shrink.
	const fewWrites, mostRounds = 100, 8
	for range mostRounds {
		repeated, err := r.catchUp()
		if err != nil {
			return err
		}
		if repeated <= fewWrites {
			break
		}
	}
	return r.c.exclusively(func() error {
		if ctx.Err() != nil {
			return cmp.Or(r.c.db.Err(), ctx.Err())
		}
		return swap()
	})
}

func (r *rebuild) swap(snapshot *persist.Snapshot) error {
	c, db := r.c, r.c.db
	if c.newestRebuild > r.number {
		return nil // one that began later has read fresher data
	}
	if _, err := r.catchUp(); err != nil {
		return err
	}
	var mark persist.Mark
	if snapshot != nil {
		db.flushing.Lock()
		defer db.flushing.Unlock()
		if err := db.file.Commit(map[string]persist.Edit{c.name: {Snapshot: snapshot, Record: r.tail}}, nil); err != nil {
			return db.fileError(err)
		}
		mark = db.file.Mark(c.name)
	}
	db.mu.Lock()
	defer db.mu.Unlock()
	c.head, c.mark, c.logWeight, c.newestRebuild = r.version, mark, r.tailWeight, r.number
	c.publish(r.version)
	return nil
}
