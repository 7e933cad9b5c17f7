package store

import (
	"bytes"
	"context"
	"fmt"
	"time"

	"github.com/shortlist/shortlist/engine/internal/codec"
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/state"
)

const (
	// minFreeRows keeps a small collection from being compacted after every few deletions.
	minFreeRows = 4096
	// itemsPerFreeRow starts a compaction once free rows lengthen a pass over a set by a quarter.
	itemsPerFreeRow = 4

	// After a failure, the next compaction waits for a pause that doubles from the first to the longest.
	// Each try costs as much as a checkpoint and a restore, and every write would otherwise start another.
	firstCompactionPause   = 5 * time.Second
	longestCompactionPause = 10 * time.Minute
)

// A compactor closes the gaps that deleted items leave among a collection's rows. A compaction is a
// rebuild from the published version instead of the source. The file and the shared log know no rows,
// so they have no part in it.
//
// Its fields are guarded by db.mu.
type compactor struct {
	c       *Collection
	running *shadow // nil unless a compaction is under way
	// obsolete is set if the version that the running compaction started from has been replaced.
	obsolete bool

	pause     time.Duration // after the last failure; 0 after a success
	notBefore time.Time     // when that pause ends
}

// Committed keeps a running compaction up to date, or starts one if that is due.
func (k *compactor) Committed(commit Commit) {
	switch commit.Cause {
	case CauseWrite:
		if k.running != nil && !k.obsolete {
			k.running.Committed(commit)
		}
		k.startIfDue()
	case CauseExpiry:
		if commit.Change.Now == field.NoTime {
			k.obsolete = true // It has changed what a retained counter keeps, which no change can repeat.
		} else if k.running != nil && !k.obsolete {
			k.running.Committed(commit)
		}
	case CauseSchemaChange, CauseRebuild:
		k.obsolete = true
		k.startIfDue()
	case CauseRestore, CauseDrop:
		k.obsolete = true
	case CauseCompaction, CauseDefine:
		// The stored content is the same.
	}
}

// startIfDue starts a compaction if the published version needs one. The caller holds db.mu.
func (k *compactor) startIfDue() {
	db := k.c.db
	v := k.c.published
	if k.running != nil || !needsCompaction(v) || db.Err() != nil || time.Now().Before(k.notBefore) {
		return
	}
	s := &shadow{c: k.c}
	k.running = s
	k.obsolete = false
	db.tasks.Go(func() { k.run(s, v) })
}

func needsCompaction(v *state.Version) bool {
	if v == nil {
		return false
	}
	items := v.IDs.Len()
	freeRows := v.IDs.Rows() - items
	// An incomplete version is waiting for a rebuild anyway.
	return freeRows >= max(minFreeRows, items/itemsPerFreeRow) && v.Complete()
}

func (k *compactor) run(s *shadow, v *state.Version) {
	db := k.c.db
	err := k.compact(s, v)

	db.mu.Lock()
	defer db.mu.Unlock()
	k.running = nil
	if k.c.writable() != nil {
		return // The database was closed or the collection dropped, which is no failure.
	}
	if err != nil {
		db.failures.record(fmt.Errorf("compaction of %q: %w", k.c.name, err))
		k.pause = min(max(2*k.pause, firstCompactionPause), longestCompactionPause)
		k.notBefore = time.Now().Add(k.pause)
		return
	}
	k.pause = 0
	k.startIfDue() // The writes that it replayed may have left as many gaps.
}

// compact replaces the head with a renumbered version. An error leaves the collection as it was.
func (k *compactor) compact(s *shadow, v *state.Version) error {
	life := k.c.db.life
	items, err := renumber(life, v)
	if err != nil {
		return err
	}
	s.start(items)
	return s.swap(life, func() error { return k.install(s) })
}

// install makes a compaction the head, unless it is obsolete. The caller holds headLock.
func (k *compactor) install(s *shadow) error {
	if _, err := s.catchUp(); err != nil {
		return err
	}
	k.c.db.mu.Lock()
	defer k.c.db.mu.Unlock()
	if !k.obsolete {
		k.c.install(update{cause: CauseCompaction, version: s.version})
	}
	return nil
}

// renumber returns a version's items as a restore would hold them, without the links.
func renumber(ctx context.Context, v *state.Version) (*state.Version, error) {
	items := *v
	items.Links = nil
	var snapshot bytes.Buffer
	if err := codec.WriteSnapshot(ctx, &snapshot, &items); err != nil {
		return nil, err
	}
	next, err := codec.ReadSnapshot(ctx, snapshot.Bytes())
	if err != nil {
		return nil, err
	}
	next.Schema = v.Schema // Schemas at one address are compared at no cost.
	return next, nil
}
