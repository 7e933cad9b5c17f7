package store

import (
	"fmt"

	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/stamp"
	"github.com/shortlist/shortlist/engine/internal/state"
)

// A View is what readers see: a version, or why there is none.
type View struct {
	Version *state.Version
	// Clocks says when things were last written in the version, which is what stamps are made of.
	Clocks *stamp.Clocks
	Err    error
}

// Current returns the newest visible version. It takes no lock.
func (c *Collection) Current() View { return *c.current.Load() }

// next returns the view that follows v after a commit. Every view is made here. Before a collection's
// first commit, v is the zero View.
//
// The clocks follow commits as an [Observer] does. They do so here, and not afterwards, because a reader
// must never see a new version with old clocks. prepared is nil, or has the clocks of the stored version.
func (v View) next(commit Commit, prepared *stamp.Clocks) *View {
	next := &View{Version: commit.After, Err: commit.Err}
	switch {
	case !commit.Incremental:
		next.Clocks = stamp.New()
	case prepared != nil && commit.After == commit.Stored:
		next.Clocks = prepared
	default:
		next.Clocks = v.Clocks.After(commit.Before, commit.After, &commit.Change)
	}
	return next
}

// clocksOf returns the view's clocks if it shows a stored version as it is, and otherwise nil.
func (v View) clocksOf(stored *state.Version) *stamp.Clocks {
	if v.Err != nil || v.Version != stored {
		return nil
	}
	return v.Clocks
}

// visibleVersion returns what readers see of an update's version. It returns a version as well as an
// error if the definition rejects the stored ids. The caller holds db.mu.
func (c *Collection) visibleVersion(u update) (*state.Version, error) {
	if c.dropped() {
		return nil, fmt.Errorf("collection %q: %w; it was dropped", c.name, fault.ErrNotFound)
	}
	if c.schema == nil {
		return u.version, nil
	}
	if u.cause != CauseDefine && u.cause != CauseExpiry && !c.db.backend.shared() {
		return u.version, nil // This process made it, under its own definition.
	}

	if err := c.db.backend.checkFolds(u.version, c.schema, c.Feeds()); err != nil {
		return nil, err
	}
	v, _, err := c.underDefinition(u.version)
	if err != nil {
		return nil, err
	}
	return v, c.checkIDs(v)
}

// underDefinition returns a stored version under the collection's definition, and whether that differs.
func (c *Collection) underDefinition(stored *state.Version) (v *state.Version, redefined bool, err error) {
	if stored == nil {
		return state.Empty(c.schema), true, nil
	}
	// With no items no field needs a rebuild, and redefining marks them all as built.
	if stored.Schema.Equal(c.schema) && (stored.Live.Len() > 0 || stored.Complete()) {
		return stored, false, nil
	}
	v, err = stored.Redefine(c.schema)
	return v, true, err
}
