package statemachine

import (
	"context"
	"maps"
	"slices"

	"github.com/shortlist/shortlist/engine/internal/codec"
	"github.com/shortlist/shortlist/engine/internal/mutation"
	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/sorted"
)

// replayStep is how many operations of a journal are replayed at a time. The steps depend on the journal
// alone, so the result is the same whether a replica has taken some of them ahead of time or not.
const replayStep = 512

// A Rebuilt is the result of a rebuild, with the start of its job's journal replayed on it. A replica can
// make one before the job's last entry comes, which leaves little to do when it does.
type Rebuilt struct {
	version  *state.Version // nil once a write of the journal has failed on it
	replayed codec.JournalPosition

	leftOutOfSource  []sorted.Key
	leftOutOfJournal map[sorted.Key]bool // the ids whose last Put or Delete left them out
}

// ReadRebuilt decodes the result in a rebuild's last entry.
func ReadRebuilt(ctx context.Context, entry *codec.Entry) (*Rebuilt, error) {
	v, err := codec.ReadSnapshot(ctx, entry.Snapshot)
	if err != nil {
		return nil, err
	}
	return &Rebuilt{version: v, leftOutOfSource: v.LeftOut, leftOutOfJournal: map[sorted.Key]bool{}}, nil
}

// CatchUp replays the whole steps that a journal has gained, and reports whether there were any.
func (r *Rebuilt) CatchUp(journal []byte) (advanced bool) {
	for {
		changes, next, err := codec.ReadJournal(journal, r.replayed, replayStep)
		if err != nil || countOps(changes) < replayStep {
			return advanced // finish reports the error.
		}
		r.replay(changes)
		r.replayed = next
		advanced = true
	}
}

func countOps(changes []state.Change) (ops int) {
	for _, change := range changes {
		ops += len(change.Ops)
	}
	return ops
}

// finish replays the rest of a journal, and returns the result. That is nil if it would lose a write.
func (r *Rebuilt) finish(journal []byte) (*state.Version, error) {
	r.CatchUp(journal)
	rest, _, err := codec.ReadJournal(journal, r.replayed, replayStep)
	if err != nil {
		return nil, err
	}
	r.replay(rest)
	return r.version, nil
}

func (r *Rebuilt) replay(changes []state.Change) {
	for _, change := range changes {
		if r.version == nil {
			return
		}
		r.version = replayOn(r.version, change)
		for _, op := range change.Ops {
			if op.LeftOut {
				r.leftOutOfJournal[op.ID] = true
			} else if op.Kind != mutation.Set {
				delete(r.leftOutOfJournal, op.ID)
			}
		}
	}
}

// replayOn returns the version after a change of a journal, or nil if the change fails.
func replayOn(v *state.Version, change state.Change) *state.Version {
	base, _, err := reconcile(v, change)
	if err != nil {
		return nil
	}
	next, err := base.Apply(state.Change{Ops: translate(change, base.Schema)})
	if err != nil {
		return nil
	}
	return next
}

// leftOut returns the ids of the bad items that the source or the journal has left out.
func (r *Rebuilt) leftOut() []sorted.Key {
	return slices.AppendSeq(slices.Clone(r.leftOutOfSource), maps.Keys(r.leftOutOfJournal))
}
