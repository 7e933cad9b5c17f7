package store

import (
	"context"
	"errors"
	"time"

	"github.com/shortlist/shortlist/engine/internal/link"
	"github.com/shortlist/shortlist/engine/internal/state"
)

// A Build makes a collection's whole content.
type Build func(context.Context, *state.Builder) (*state.Version, error)

// A RebuildPrecondition lets a rebuild begin only if no other is running, and none has ended since the
// precondition was made. Replicas on one schedule use it so that only the first of them rebuilds.
// A database that is no replica ignores it.
type RebuildPrecondition struct {
	lastBuilt time.Time
}

// ErrPreempted means that a rebuild did not begin, because its precondition failed.
var ErrPreempted = errors.New("another server is rebuilding the collection, or just has")

// RebuildPrecondition returns the precondition that the collection's last rebuild is still the last.
func (c *Collection) RebuildPrecondition() *RebuildPrecondition {
	c.db.mu.Lock()
	defer c.db.mu.Unlock()
	if c.published == nil {
		return &RebuildPrecondition{}
	}
	return &RebuildPrecondition{lastBuilt: c.published.Built}
}

// Rebuild replaces the collection with the version that build returns, all at once. Writes made meanwhile
// are replayed on that version. The precondition may be nil.
func (c *Collection) Rebuild(ctx context.Context, precondition *RebuildPrecondition, build Build) error {
	if err := c.Writable(); err != nil {
		return err
	}
	ctx, release := c.db.Bind(ctx)
	defer release()
	return c.db.backend.rebuild(ctx, c, precondition, build)
}

// Load replaces the edges of some links with the graph that read returns, all at once. Writes to
// single edges made meanwhile win over it, and markers stay as they are.
func (c *Collection) Load(ctx context.Context, links link.ID, field string, read func(context.Context) (link.Graph, error)) error {
	if err := c.Writable(); err != nil {
		return err
	}
	ctx, release := c.db.Bind(ctx)
	defer release()
	return c.db.backend.load(ctx, c, links, func(ctx context.Context) (link.Op, error) {
		graph, err := read(ctx)
		return link.Op{Kind: link.Replace, Of: links, Field: field, Graph: &graph}, err
	})
}
