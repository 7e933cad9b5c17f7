package ledger

import (
	"context"
	"slices"
	"time"

	"github.com/shortlist/shortlist/engine/internal/codec"
	"github.com/shortlist/shortlist/engine/internal/link"
	"github.com/shortlist/shortlist/engine/internal/state"
)

// Lease is how long a job lasts without being renewed, by the log's clock. It frees the turn, and
// ends the journal, of a server that has died. It is part of the log's format.
const Lease = 30 * time.Second

func (r *Round) begin(v *state.Version, entry *codec.Entry, at time.Time) bool {
	var built time.Time
	if v != nil {
		built = v.Built
	}
	if entry.IfDue && (!built.Equal(entry.Built) || Rebuilding(r.Jobs, entry.Collection)) {
		return false
	}
	r.Jobs = append(r.Jobs, codec.Job{ID: entry.Job, Collection: entry.Collection, Feed: entry.Feed, Renewed: at})
	return true
}

// Rebuilding reports whether any of the jobs is a rebuild of a collection.
func Rebuilding(jobs []codec.Job, collection string) bool {
	return slices.ContainsFunc(jobs, func(job codec.Job) bool { return job.Collection == collection && job.Feed == "" })
}

// journal keeps, for each open job, what it must repeat of a change whose additions have been made.
// Every replica keeps it, since any may be the first to see the job end.
func (r *Round) journal(collection string, c state.Change) {
	for i := range r.Jobs {
		job, kept := &r.Jobs[i], state.Change{Ops: c.Ops}
		if job.Collection != collection || job.Superseded {
			continue
		} else if job.Feed != "" {
			of := link.ID{Kind: link.Follows, Name: job.Feed}
			kept = state.Change{Links: slices.DeleteFunc(slices.Clone(c.Links), func(op link.Op) bool { return !op.SurvivesLoad(of) })}
		}
		if kept.Empty() {
			continue
		}
		if job.Schema == nil || !job.Schema.Equal(c.Schema) {
			job.Schema, kept.Schema = c.Schema, c.Schema
		}
		job.Journal = codec.AppendChange(job.Journal, kept)
	}
}

// advance applies a later step of a job, which is refused if the job has lapsed.
func (r *Round) advance(ctx context.Context, v *state.Version, entry *codec.Entry, at time.Time) (bool, error) {
	place := slices.IndexFunc(r.Jobs, func(job codec.Job) bool { return job.ID == entry.Job && job.Collection == entry.Collection })
	if place < 0 {
		return false, nil
	} else if entry.Kind == codec.Renew {
		r.Jobs[place].Renewed = at
		return true, nil
	}
	job := r.Jobs[place]
	if r.Jobs = slices.Delete(r.Jobs, place, place+1); entry.Kind == codec.Abandon || job.Superseded {
		return true, nil
	}
	since, err := codec.ReadChanges(job.Journal)
	if err != nil {
		return false, err
	} else if entry.Kind == codec.Loaded {
		return r.load(v, entry, since), nil
	}

	next, err := codec.ReadSnapshot(ctx, entry.Snapshot)
	if err != nil {
		return false, err
	}
	if next, err = repeat(next, since); err != nil || v.CheckFolding(next.Schema, nil) != nil {
		return false, nil //nolint:nilerr // the same on every replica: the rebuild would lose a write or a link
	}
	if v != nil {
		next.AdoptLinks(v.Links)
	}
	for i, earlier := range r.Jobs[:place] {
		if earlier.Collection == job.Collection && earlier.Feed == "" {
			r.Jobs[i].Superseded = true
		}
	}
	r.Effects[entry.Collection] = &Effect{Version: next, Whole: true}
	return true, nil
}

// repeat applies to a rebuilt version the writes made since its rebuild began.
func repeat(v *state.Version, since []state.Change) (*state.Version, error) {
	for _, c := range since {
		base, _, err := fit(v, c)
		if err != nil {
			return nil, err
		}
		if v, err = base.Apply(state.Change{Ops: translate(c, base.Schema)}); err != nil {
			return nil, err
		}
	}
	return v, nil
}

func (r *Round) load(v *state.Version, entry *codec.Entry, since []state.Change) bool {
	var all state.Change
	for _, c := range since {
		all.Extend(c)
	}
	if v != nil {
		entry.Change.Links = v.OpsToEndLoad(entry.Change.Links[0], all.Links)
	}
	return r.write(v, entry)
}
