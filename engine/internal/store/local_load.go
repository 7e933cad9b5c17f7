package store

import (
	"context"

	"github.com/shortlist/shortlist/engine/internal/link"
)

// A loadJournal keeps the writes made to some links while their new graph is being read.
type loadJournal struct {
	links link.ID
	ops   []link.Op // guarded by db.mu
}

// Committed keeps the operations that the new graph must not undo.
func (j *loadJournal) Committed(commit Commit) {
	for _, op := range commit.Change.Links {
		if op.SurvivesLoad(j.links) {
			j.ops = append(j.ops, op)
		}
	}
}

func (l *local) load(ctx context.Context, c *Collection, links link.ID, read readGraph) error {
	db := l.db
	journal := &loadJournal{links: links}
	c.Observe(journal)
	defer c.Unobserve(journal)

	replace, err := read(ctx)
	if err != nil {
		return db.closedOr(err)
	}
	return c.Update(func(tx *Tx) error {
		// The journal hears of a write only once it is visible, so none may be left waiting for the disk.
		if err := db.storage.flush(); err != nil {
			return err
		}
		if err := db.closedOr(ctx.Err()); err != nil {
			return err
		}
		db.mu.Lock()
		since := journal.ops
		db.mu.Unlock()
		tx.ApplyLinks(tx.Version().OpsToEndLoad(replace, since)...)
		return nil
	})
}
