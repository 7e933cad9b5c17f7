package store

import (
	"cmp"
	"context"
	"fmt"
	"maps"

	"github.com/shortlist/shortlist/engine/internal/link"
)

// DeclareFeed makes a feed known to filters before anything has been written to it.
func (c *Collection) DeclareFeed(name, authors string) error {
	c.db.mu.Lock()
	defer c.db.mu.Unlock()
	if earlier, known := c.Feeds()[name]; known && earlier != authors {
		return fmt.Errorf("it is already in use with the field %q", earlier)
	}
	feeds := map[string]string{name: authors}
	maps.Copy(feeds, c.Feeds())
	if c.db.shared != nil && c.schema != nil {
		if err := c.published.CheckFolding(c.schema, feeds); err != nil {
			return err
		}
	}
	c.feeds.Store(&feeds)
	return c.db.Err()
}

// Feeds returns the authors' field of each declared feed. It takes no lock. The map must not be changed.
func (c *Collection) Feeds() map[string]string { return *c.feeds.Load() }

// Link runs operations on links as one transaction.
func (c *Collection) Link(ops ...link.Op) error {
	return c.Update(func(tx *Tx) error {
		tx.ApplyLinks(ops...)
		return nil
	})
}

// A load reads a whole graph while writes to the present one go on, and repeats them on its own.
type load struct {
	of    link.ID
	since []link.Op // guarded by db.mu
}

func (l *load) record(ops []link.Op) {
	for _, op := range ops {
		if op.SurvivesLoad(l.of) {
			l.since = append(l.since, op)
		}
	}
}

// Load replaces the edges of some links with the graph that read returns, all at once. Writes to
// single edges made meanwhile win over it, and markers stay as they are.
func (c *Collection) Load(ctx context.Context, of link.ID, field string, read func(context.Context) (link.Graph, error)) error {
	if c.db.shared != nil {
		return c.loadShared(ctx, of, field, read)
	}
	db, l := c.db, &load{of: of}
	db.mu.Lock()
	err := c.writable()
	c.loads[l] = true
	db.mu.Unlock()
	defer func() {
		db.mu.Lock()
		defer db.mu.Unlock()
		delete(c.loads, l)
	}()
	if err != nil {
		return err
	}

	ctx, release := db.Bind(ctx)
	defer release()
	graph, err := read(ctx)
	if err != nil {
		return cmp.Or(db.Err(), err)
	}
	return c.Update(func(tx *Tx) error {
		// Writes are recorded as they become visible, so none may be left waiting for the disk.
		if err := cmp.Or(db.flush(), db.Err(), ctx.Err()); err != nil {
			return err
		}
		db.mu.Lock()
		since := l.since
		db.mu.Unlock()
		tx.ApplyLinks(tx.Version().OpsToEndLoad(link.Op{Kind: link.Replace, Of: of, Field: field, Graph: &graph}, since)...)
		return nil
	})
}
