package store

import (
	"bytes"
	"fmt"

	"github.com/shortlist/shortlist/engine/internal/codec"
	"github.com/shortlist/shortlist/engine/internal/state"
)

// minFreeRows keeps a small collection from being compacted after every few deletions.
const minFreeRows = 4096

// compactIfDue starts closing the gaps that deleted items leave among the rows, once they lengthen a
// pass over a set by a quarter. It is a rebuild from the published version instead of the source, and
// the file, which knows no rows, has no part in it. The caller holds db.mu.
func (c *Collection) compactIfDue() {
	db, v, rebuilt := c.db, c.published, c.newestRebuild
	if v == nil {
		return
	}
	free := v.IDs.Rows() - v.IDs.Len()
	// An incomplete version is waiting for a rebuild anyway.
	if free < max(minFreeRows, v.IDs.Len()/4) || c.compaction != nil || !v.Complete() || db.Err() != nil {
		return
	}
	r := &rebuild{c: c}
	c.compaction, c.rebuilds[r] = r, true
	db.tasks.Go(func() {
		var err error
		swapped := false
		if r.version, err = db.renumbered(v); err == nil {
			r.adoptLinks()
			// Whatever stops the swap leaves the collection as it was, and fails its writers too.
			swapped = r.finish(db.life, func() error { return r.swapInMemory(rebuilt) }) == nil
		}
		db.mu.Lock()
		defer db.mu.Unlock()
		c.compaction = nil
		delete(c.rebuilds, r)
		if err != nil && db.Err() == nil {
			db.failures.record(fmt.Errorf("compaction of %q: %w", c.name, err))
		} else if swapped && c.writable() == nil {
			c.compactIfDue() // the writes that it repeated may have left as many gaps
		}
	})
}

// renumbered returns a version's items as a restore would hold them, without the links.
func (db *DB) renumbered(v *state.Version) (*state.Version, error) {
	items := *v
	items.Links = nil
	var snapshot bytes.Buffer
	if err := codec.WriteSnapshot(db.life, &snapshot, &items); err != nil {
		return nil, err
	}
	next, err := codec.ReadSnapshot(db.life, snapshot.Bytes())
	if err == nil {
		next.Schema = v.Schema // which makes comparing them free
	}
	return next, err
}

// swapInMemory publishes a compaction, unless a rebuild has replaced what it started from.
func (r *rebuild) swapInMemory(rebuilt int) error {
	c := r.c
	if _, err := r.catchUp(); err != nil || c.newestRebuild != rebuilt {
		return err
	}
	c.db.mu.Lock()
	defer c.db.mu.Unlock()
	c.head = r.version
	c.publish(r.version)
	return nil
}
