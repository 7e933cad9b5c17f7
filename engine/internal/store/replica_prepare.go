package store

import (
	"slices"

	"github.com/shortlist/shortlist/engine/internal/codec"
	"github.com/shortlist/shortlist/engine/internal/statemachine"
)

// Prepare does the slow part of applying an entry that ends a rebuild, while other entries are applied.
// It reports whether the entry is one.
func (r *Replica) Prepare(data []byte) bool {
	if !codec.EndsRebuild(data) {
		return false
	}
	r.prepareRebuild(data)
	return true
}

// prepareRebuild leaves it to Apply to report an entry that cannot be read.
func (r *Replica) prepareRebuild(data []byte) {
	entry, err := codec.ReadEntry(data)
	if err != nil {
		return
	}
	began := r.currentPosition()
	rebuilt, err := statemachine.ReadRebuilt(r.db.life, entry)
	if err != nil {
		return
	}
	for {
		journal, open := r.currentPosition().journalSince(began, entry.Job)
		if !open || r.db.life.Err() != nil {
			return
		}
		if !rebuilt.CatchUp(journal) {
			break
		}
	}

	r.applying.Lock()
	defer r.applying.Unlock()
	if _, open := r.position.journalSince(began, entry.Job); open {
		r.prepared[entry.Job] = rebuilt
	}
}

// updatePrepared replays new writes on the prepared rebuilds, and drops those whose jobs have ended.
// The caller holds r.applying, and has just moved on from a position.
func (r *Replica) updatePrepared(from *logPosition) {
	for job, rebuilt := range r.prepared {
		if journal, open := r.position.journalSince(from, job); open {
			rebuilt.CatchUp(journal)
		} else {
			delete(r.prepared, job)
		}
	}
}

func (r *Replica) currentPosition() *logPosition {
	r.db.mu.Lock()
	defer r.db.mu.Unlock()
	return r.position
}

// journalSince returns the journal of an open job, if it has only grown since an earlier position.
func (p *logPosition) journalSince(earlier *logPosition, job string) (journal []byte, open bool) {
	i := slices.IndexFunc(p.jobs, func(j codec.Job) bool { return j.ID == job })
	if i < 0 || p.restores != earlier.restores {
		return nil, false
	}
	return p.jobs[i].Journal, true
}
