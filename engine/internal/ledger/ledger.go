// Package ledger says what each entry of a shared log does. The result depends only on the entries
// before it and the times that the log gave them: not on the server's definitions, clock or rows. So
// every replica accepts and refuses the same entries, and holds the same content.
package ledger

import (
	"context"
	"slices"
	"time"

	"github.com/shortlist/shortlist/engine/internal/codec"
	"github.com/shortlist/shortlist/engine/internal/state"
)

// A Round applies some entries in private. After an error it must be dropped.
type Round struct {
	Jobs    []codec.Job // in the order in which they began
	Effects map[string]*Effect

	head func(collection string) (*state.Version, error)
}

// An Effect is what a round has done to one collection.
type Effect struct {
	Version *state.Version // nil if it was dropped
	// Whole is set if the version does not follow from the one before by Record.
	Whole  bool
	Record []byte
	// Change has the operations of Record, unless Redefined says that the schema changed among them.
	Change    state.Change
	Redefined bool
}

// NewRound starts from the open jobs and from the versions that head returns, which are nil for a
// collection with no content.
func NewRound(jobs []codec.Job, head func(collection string) (*state.Version, error)) *Round {
	return &Round{Jobs: slices.Clone(jobs), Effects: map[string]*Effect{}, head: head}
}

// Apply applies the entry that the log took at a time. One that is not accepted changes no collection.
// An error is this server's own, such as an entry that it cannot read.
func (r *Round) Apply(ctx context.Context, at time.Time, data []byte) (accepted bool, err error) {
	entry, err := codec.ReadEntry(data)
	if err != nil {
		return false, err
	}
	var v *state.Version
	if effect := r.Effects[entry.Collection]; effect != nil {
		v = effect.Version
	} else if v, err = r.head(entry.Collection); err != nil {
		return false, err
	}
	at = at.Truncate(time.Microsecond) // as a job stores it
	r.Jobs = slices.DeleteFunc(r.Jobs, func(job codec.Job) bool { return at.Sub(job.Renewed) > Lease })

	switch entry.Kind {
	case codec.Write:
		return r.write(v, entry), nil
	case codec.Drop:
		r.Jobs = slices.DeleteFunc(r.Jobs, func(job codec.Job) bool { return job.Collection == entry.Collection })
		r.Effects[entry.Collection] = &Effect{Whole: true}
		return true, nil
	case codec.Begin:
		return r.begin(v, entry, at), nil
	}
	return r.advance(ctx, v, entry, at)
}

// record notes a transaction that has made a version. The change has a Schema only if it redefined.
func (r *Round) record(collection string, v *state.Version, change state.Change) {
	effect := r.Effects[collection]
	if effect == nil {
		effect = new(Effect)
		r.Effects[collection] = effect
	}
	if effect.Version = v; !effect.Whole {
		effect.Record, effect.Redefined = codec.AppendChange(effect.Record, change), effect.Redefined || change.Schema != nil
		effect.Change.Extend(change)
	}
}
