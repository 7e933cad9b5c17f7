package store

import (
	"context"
	"slices"
	"time"

	"github.com/shortlist/shortlist/engine/internal/state"
)

// A localRebuild is a rebuild under way on the local backend.
type localRebuild struct {
	shadow
	// superseded is set once a rebuild that began later, and so read fresher data, has been installed.
	// It is guarded by db.mu.
	superseded bool
}

func (l *local) rebuild(ctx context.Context, c *Collection, _ *RebuildPrecondition, build Build) error {
	r := &localRebuild{shadow: shadow{c: c}}
	c.Observe(r) // This comes before the source is read, so that no write is missed.
	defer c.Unobserve(r)
	l.addRebuild(r)
	defer l.removeRebuild(r)

	built, err := build(ctx, state.NewBuilder(c.Schema(), c.Now()))
	if err != nil {
		return l.db.closedOr(err)
	}
	current := r.start(built)
	if current != nil && current.HasCounters() {
		l.db.mu.Lock()
		built.LeftOut = append(built.LeftOut, r.journal.IDs()...) // Their events must be there when they are put again.
		l.db.mu.Unlock()
	}
	if err := built.AdoptCounters(current); err != nil {
		return err
	}
	if _, err := r.catchUp(); err != nil {
		return err
	}
	r.version.Built = time.UnixMicro(time.Now().UnixMicro()) // The file keeps this precision.

	// The snapshot is written while writers go on. What they write meanwhile is saved after it, as the tail.
	r.tail = logTail{}
	snapshot, err := l.db.storage.stage(ctx, r.version)
	if err != nil {
		return err
	}
	defer snapshot.close()
	return r.swap(ctx, func() error { return l.installRebuild(r, snapshot) })
}

// installRebuild saves and installs a rebuild that has caught up. The caller holds headLock.
func (l *local) installRebuild(r *localRebuild, snapshot stagedSnapshot) error {
	l.db.mu.Lock()
	superseded := r.superseded
	l.db.mu.Unlock()
	if superseded {
		return nil
	}
	if _, err := r.catchUp(); err != nil {
		return err
	}
	if err := snapshot.commit(r.c, r.tail); err != nil {
		return err
	}

	l.db.mu.Lock()
	defer l.db.mu.Unlock()
	for _, earlier := range l.rebuilds[:slices.Index(l.rebuilds, r)] {
		if earlier.c == r.c {
			earlier.superseded = true
		}
	}
	r.c.install(update{cause: CauseRebuild, version: r.version})
	return nil
}

func (l *local) addRebuild(r *localRebuild) {
	l.db.mu.Lock()
	defer l.db.mu.Unlock()
	l.rebuilds = append(l.rebuilds, r)
}

func (l *local) removeRebuild(r *localRebuild) {
	l.db.mu.Lock()
	defer l.db.mu.Unlock()
	l.rebuilds = slices.DeleteFunc(l.rebuilds, func(other *localRebuild) bool { return other == r })
}

func (l *local) rebuilding(c *Collection) bool {
	return slices.ContainsFunc(l.rebuilds, func(r *localRebuild) bool { return r.c == c })
}
