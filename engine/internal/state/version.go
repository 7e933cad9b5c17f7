// Package state holds a collection's content as immutable versions. There are two ways to get the next
// version: a [Draft] applies a transaction, and a [Builder] starts from scratch.
package state

import (
	"fmt"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/link"
	"github.com/shortlist/shortlist/engine/internal/schema"
	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

// MaxItems is the most items in a collection.
const MaxItems = 1<<31 - 1

var errFull = fault.Limit("the collection has reached its limit of %d items", MaxItems)

// A Version is a collection at one moment. Nothing that a published Version reaches ever changes, so
// readers need no lock. Every set in it is a subset of Live.
type Version struct {
	Schema *schema.Schema
	IDs    sorted.Keys // an item's row is its id's row here
	Live   index.Set   // the rows that hold an item
	Fields []Field     // in the schema's order
	Links  []*link.Set // in order of id
	Built  time.Time   // when the last rebuild ended, or zero

	Metadata Metadata

	// Now is the time up to which the counters have expired. It never goes back, and is field.NoTime until
	// a write to a collection with counters has set it.
	Now int64
	// Undeclared are the retained counters that the schema lacks, in order of name. They go on as they would in it.
	Undeclared []Field
	// LeftOut has the ids that a rebuild could not index, until it has adopted the retained counters.
	LeftOut []sorted.Key
}

// A Field is one of a schema's fields, with its content.
type Field struct {
	*field.Def
	Index field.Index
	// Unbuilt marks a field that was defined after items were stored. It stays empty until a rebuild.
	Unbuilt bool
}

// Empty returns a version with no items.
func Empty(s *schema.Schema) *Version {
	v := &Version{Schema: s, Fields: fieldsOf(s)}
	for i := range v.Fields {
		f := &v.Fields[i]
		f.Index = f.Kind.Empty(f.Def)
	}
	return v
}

// WithIDs returns a version with an item in every row of some ids. The caller must give each of its fields
// an index.
func WithIDs(s *schema.Schema, ids sorted.Keys) *Version {
	var live index.Scratch
	if ids.Len() > 0 {
		live.AddBetween(0, uint32(ids.Len()-1))
	}
	return &Version{Schema: s, IDs: ids, Live: live.Take(), Fields: fieldsOf(s)}
}

// fieldsOf returns a schema's fields, with no indexes yet.
func fieldsOf(s *schema.Schema) []Field {
	fields := make([]Field, len(s.Fields))
	for i := range fields {
		fields[i].Def = &s.Fields[i]
	}
	return fields
}

// Complete reports whether every field is built.
func (v *Version) Complete() bool {
	return !slices.ContainsFunc(v.Fields, func(f Field) bool { return f.Unbuilt })
}

// Redefine returns the version under another schema, which must have the same type of id unless there
// are no items. A field that both schemas define alike keeps its content, and all links, metadata and retained counters are kept.
func (v *Version) Redefine(s *schema.Schema) (*Version, error) {
	next := Empty(s)
	next.Metadata = v.Metadata
	next.Now = v.Now
	if v.Live.Len() == 0 {
		if v.Schema.Equal(s) && v.Complete() {
			next.Built = v.Built
		}
		next.AdoptLinks(v.Links)
		return next, next.inheritCounters(v)
	}
	if s.ID != v.Schema.ID {
		return nil, fmt.Errorf("%w: the stored items have %s ids, and the definition has %s ids", fault.ErrNotBuilt, v.Schema.ID, s.ID)
	}
	next.IDs = v.IDs
	next.Live = v.Live
	next.Built = v.Built

	stored := make(map[field.Def]Field, len(v.Fields))
	for _, f := range v.Fields {
		stored[f.Content()] = f
	}
	for i, def := range s.Fields {
		if f, alike := stored[def.Content()]; alike {
			next.Fields[i].Index = f.Index
			next.Fields[i].Unbuilt = f.Unbuilt
		} else {
			next.Fields[i].Unbuilt = true
		}
	}
	next.inheritLinks(v)
	return next, next.inheritCounters(v)
}

// InParallel works on several fields at once. It takes half the processors, so that a server keeps
// answering, but both where there are only two.
func InParallel(fields int, work func(position int) error) error {
	var group errgroup.Group
	group.SetLimit(max(2, runtime.GOMAXPROCS(0)/2))
	for position := range fields {
		group.Go(func() error { return work(position) })
	}
	return group.Wait()
}
