package statemachine

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/shortlist/shortlist/engine/internal/codec"
	"github.com/shortlist/shortlist/engine/internal/link"
	"github.com/shortlist/shortlist/engine/internal/state"
)

// Lease is how long a job lasts without being renewed, by the log's clock. When a server dies, the end
// of its lease lets another rebuild, and stops the job's journal from growing.
//
// It is part of the log's format: replicas with different leases would accept different entries.
const Lease = 30 * time.Second

// Rebuilding reports whether any of the jobs is a rebuild of a collection.
func Rebuilding(jobs []codec.Job, collection string) bool {
	return slices.ContainsFunc(jobs, func(job codec.Job) bool { return isRebuildOf(job, collection) })
}

func isRebuildOf(job codec.Job, collection string) bool {
	return job.Collection == collection && job.Feed == ""
}

// expireJobs cancels the jobs whose lease has run out.
func (m *Machine) expireJobs(now time.Time) {
	m.Jobs = slices.DeleteFunc(m.Jobs, func(job codec.Job) bool { return now.Sub(job.Renewed) > Lease })
}

// findJob returns the index of an entry's job, or -1 if that has ended or expired.
func (m *Machine) findJob(entry *codec.Entry) int {
	return slices.IndexFunc(m.Jobs, func(job codec.Job) bool {
		return job.ID == entry.Job && job.Collection == entry.Collection
	})
}

// beginJob opens a job. It rejects a scheduled rebuild if another is running, or has ended since the
// entry's server last looked.
func (m *Machine) beginJob(v *state.Version, entry *codec.Entry, at time.Time) bool {
	var built time.Time
	if v != nil {
		built = v.Built
	}
	if entry.IfDue && (!built.Equal(entry.Built) || Rebuilding(m.Jobs, entry.Collection)) {
		return false
	}
	m.Jobs = append(m.Jobs, codec.Job{ID: entry.Job, Collection: entry.Collection, Feed: entry.Feed, Renewed: at})
	return true
}

func (m *Machine) renewJob(entry *codec.Entry, at time.Time) bool {
	i := m.findJob(entry)
	if i < 0 {
		return false
	}
	m.Jobs[i].Renewed = at
	return true
}

func (m *Machine) abandonJob(entry *codec.Entry) bool {
	i := m.findJob(entry)
	if i < 0 {
		return false
	}
	m.Jobs = slices.Delete(m.Jobs, i, i+1)
	return true
}

// finishJob closes a job, and installs its result with the writes made since it began.
func (m *Machine) finishJob(ctx context.Context, v *state.Version, entry *codec.Entry) (accepted bool, err error) {
	i := m.findJob(entry)
	if i < 0 {
		return false, nil
	}
	job := m.Jobs[i]
	m.Jobs = slices.Delete(m.Jobs, i, i+1)
	if job.Superseded {
		return true, nil // A rebuild that began later has read fresher data.
	}
	if entry.Kind == codec.Loaded {
		return m.finishLoad(v, entry, job)
	}
	if accepted, err := m.finishRebuild(ctx, v, entry, job); !accepted {
		return false, err
	}
	for earlier := range i {
		if isRebuildOf(m.Jobs[earlier], job.Collection) {
			m.Jobs[earlier].Superseded = true
		}
	}
	return true, nil
}

// finishRebuild replaces the current version with a rebuilt one. It rejects a rebuild that would lose a
// write or a link.
func (m *Machine) finishRebuild(ctx context.Context, current *state.Version, entry *codec.Entry, job codec.Job) (accepted bool, err error) {
	rebuilt := m.Prepared[job.ID]
	delete(m.Prepared, job.ID) // It can be finished only once, even if this Machine is dropped.
	if rebuilt == nil {
		rebuilt, err = ReadRebuilt(ctx, entry)
		if err != nil {
			return false, err
		}
	}
	next, err := rebuilt.finish(job.Journal)
	if next == nil {
		return false, err
	}
	if next.HasCounters() {
		next, _ = next.Apply(state.Change{Now: m.now}) // With no operations, it cannot fail.
	}
	next.LeftOut = rebuilt.leftOut()
	if next.AdoptCounters(current) != nil || current.CheckFolding(next.Schema, nil) != nil {
		return false, nil //nolint:nilerr // Every replica rejects the entry alike.
	}
	if current != nil {
		next.AdoptLinks(current.Links)
		next.Metadata = current.Metadata
	}
	m.Effects[job.Collection] = &Effect{Version: next, Replaced: true}
	return true, nil
}

// finishLoad writes a loaded graph, and then the writes to its edges made since the load began.
func (m *Machine) finishLoad(v *state.Version, entry *codec.Entry, job codec.Job) (accepted bool, err error) {
	journal, _, err := codec.ReadJournal(job.Journal, codec.JournalPosition{}, math.MaxInt)
	if err != nil {
		return false, err
	}
	var since []link.Op
	for _, change := range journal {
		since = append(since, change.Links...)
	}
	if v != nil {
		entry.Change.Links = v.OpsToEndLoad(entry.Change.Links[0], since)
	}
	return m.write(v, entry), nil
}

// journal adds a change to the journals of a collection's open jobs. The change's additions must already
// hold their results. Every replica keeps the journals, because every replica applies a job's result.
func (m *Machine) journal(collection string, after *state.Version, change state.Change) {
	for i := range m.Jobs {
		job := &m.Jobs[i]
		if job.Collection != collection || job.Superseded {
			continue
		}
		kept := toReplay(job, after.Replayable(change, change.Schema))
		if kept.Empty() {
			continue
		}
		if job.Schema == nil || !job.Schema.Equal(change.Schema) {
			job.Schema = change.Schema
			kept.Schema = change.Schema
		}
		job.Journal = codec.AppendChange(job.Journal, kept)
	}
}

// toReplay returns the operations of a change that a job's result would otherwise undo.
func toReplay(job *codec.Job, change state.Change) state.Change {
	if job.Feed == "" {
		return state.Change{Ops: change.Ops}
	}
	feed := link.ID{Kind: link.Follows, Name: job.Feed}
	var kept state.Change
	for _, op := range change.Links {
		if op.SurvivesLoad(feed) {
			kept.Links = append(kept.Links, op)
		}
	}
	return kept
}
