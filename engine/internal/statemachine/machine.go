// Package statemachine defines what each entry of a shared log does.
//
// The result depends only on the earlier entries and on the times that the log gave them. It never
// depends on a server's definitions, clock or row numbers. So every replica accepts and rejects the
// same entries, and holds the same content.
package statemachine

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/shortlist/shortlist/engine/internal/codec"
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/state"
)

// A Machine applies a run of entries in private, and collects their effects for its caller to
// install after [Machine.Commit]. After an error it must be dropped.
type Machine struct {
	// Jobs are the open rebuilds and loads, in the order in which they began.
	Jobs []codec.Job
	// Effects has an element for each collection that the entries have changed.
	Effects map[string]*Effect
	// Prepared may have the results of rebuilds, by job. The Machine removes those that it uses.
	Prepared map[string]*Rebuilt
	// Reader may be replaced by one that outlasts the Machine.
	Reader *codec.EntryReader

	head   HeadFunc
	drafts map[string]*sharedDraft // by collection
	now    int64                   // the time of the entry that is being applied, in microseconds
}

// A HeadFunc returns a collection's version before the run, or nil if it has no content.
type HeadFunc func(collection string) (*state.Version, error)

// An Effect is what a run of entries has done to one collection.
type Effect struct {
	// Version is the new content. It is nil if the collection was dropped.
	Version *state.Version
	// Replaced is set after a rebuild or a drop. The fields below are then empty.
	Replaced bool

	// Record is the log record that leads from the previous version to this one.
	Record []byte
	// Change has the operations of Record.
	Change state.Change
	// Redefined is set if the schema changed before or among those operations.
	Redefined bool
}

// New returns a Machine that starts from the open jobs and from the versions that head returns.
func New(jobs []codec.Job, head HeadFunc) *Machine {
	return &Machine{Jobs: slices.Clone(jobs), Effects: map[string]*Effect{}, Reader: new(codec.EntryReader), head: head, drafts: map[string]*sharedDraft{}}
}

// Apply applies the entry that the log took at a time. A rejected entry changes no collection.
// An error is this server's own, such as an entry that it cannot read.
func (m *Machine) Apply(ctx context.Context, at time.Time, data []byte) (accepted bool, err error) {
	entry, err := m.Reader.Read(data)
	if err != nil {
		return false, err
	}
	if entry.Kind != codec.Write {
		m.Commit()
	}
	v, err := m.version(entry.Collection)
	if err != nil {
		return false, err
	}
	at = at.Truncate(time.Microsecond) // A job stores its time with this precision.
	m.now = max(at.UnixMicro(), field.NoTime)
	m.expireJobs(at)

	switch entry.Kind {
	case codec.Write:
		return m.write(v, entry), nil
	case codec.Expire:
		return m.expire(v, entry), nil
	case codec.Drop:
		m.drop(entry.Collection)
		return true, nil
	case codec.Begin:
		return m.beginJob(v, entry, at), nil
	case codec.Renew:
		return m.renewJob(entry, at), nil
	case codec.Abandon:
		return m.abandonJob(entry), nil
	case codec.Rebuilt, codec.Loaded:
		return m.finishJob(ctx, v, entry)
	}
	return false, fmt.Errorf("it has the unknown kind %d", entry.Kind)
}

// version returns a collection's content after the entries so far.
func (m *Machine) version(collection string) (*state.Version, error) {
	if effect := m.Effects[collection]; effect != nil {
		return effect.Version, nil
	}
	return m.head(collection)
}

// drop removes a collection's content, and cancels its jobs.
func (m *Machine) drop(collection string) {
	m.Jobs = slices.DeleteFunc(m.Jobs, func(job codec.Job) bool { return job.Collection == collection })
	m.Effects[collection] = &Effect{Replaced: true}
}

// addEffect notes a transaction that has made a version. The change has a Schema only if it redefined
// the collection.
func (m *Machine) addEffect(collection string, v *state.Version, change state.Change) {
	effect := m.Effects[collection]
	if effect == nil {
		effect = new(Effect)
		m.Effects[collection] = effect
	}
	effect.Version = v
	if effect.Replaced {
		return
	}
	effect.Record = codec.AppendChange(effect.Record, change)
	effect.Change.Extend(change)
	if change.Schema != nil {
		effect.Redefined = true
	}
}
