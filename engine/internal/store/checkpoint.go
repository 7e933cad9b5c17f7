package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/shortlist/shortlist/engine/internal/codec"
	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/persist"
)

const (
	// minCheckpointLog keeps a small collection from being rewritten after every few writes.
	minCheckpointLog = 64 << 10
	checkpointPause  = 5 * time.Second // after a failure
)

// checkpointIfDue starts folding the log into a snapshot when it has half the last one's size, which
// bounds the file, or when replaying it would take about as long as reading that, which bounds a
// restore. v is the content at c.mark. The caller holds db.mu.
func (c *Collection) checkpointIfDue(v *state.Version) {
	db, mark, weight, rebuild := c.db, c.mark, c.logWeight, c.newestRebuild
	snapshot, log := mark.Bytes()
	due := log >= minCheckpointLog && (log >= snapshot/2 || weight >= v.Weight())
	if !due || c.checkpointing || db.Err() != nil || time.Now().Before(c.nextCheckpoint) {
		return
	}
	c.checkpointing = true
	db.tasks.Go(func() {
		err := db.saveSnapshot(db.life, v, func(s *persist.Snapshot) error { return db.fileError(s.Checkpoint(mark)) })

		// Holding flushing keeps a newer mark from being replaced by this one.
		db.flushing.Lock()
		defer db.flushing.Unlock()
		now := db.file.Mark(c.name)
		db.mu.Lock()
		defer db.mu.Unlock()
		c.checkpointing, c.mark = false, now
		switch {
		case err == nil && c.newestRebuild == rebuild:
			c.lastCheckpoint, c.logWeight = time.Now(), c.logWeight-weight
		case err != nil && !errors.Is(err, fault.ErrClosed):
			c.nextCheckpoint = time.Now().Add(checkpointPause)
			db.failures.record(fmt.Errorf("checkpoint of %q: %w", c.name, err))
		}
	})
}

// saveSnapshot writes a version to the file, lets finish switch to it, and frees what is left over.
func (db *DB) saveSnapshot(ctx context.Context, v *state.Version, finish func(*persist.Snapshot) error) error {
	defer db.sweep()
	s := db.file.NewSnapshot()
	defer s.Close()
	if err := codec.WriteSnapshot(ctx, s, v); err != nil {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		return db.fileError(err)
	}
	return finish(s)
}

// sweep frees unused space. A failure loses nothing, and the next sweep makes up for it.
func (db *DB) sweep() {
	if db.file == nil {
		return
	}
	if err := db.fileError(db.file.Sweep()); err != nil && !errors.Is(err, fault.ErrClosed) {
		db.Report(fmt.Errorf("free unused space: %w", err))
	}
}
