// Package state holds a collection's content as immutable versions, and the two ways to get the
// next one: a transaction of operations, or a build from scratch.
package state

import (
	"crypto/rand"
	"fmt"
	"runtime"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/schema"
	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

// MaxItems is the most items in a collection.
const MaxItems = 1<<31 - 1

var errFull = fmt.Errorf("the collection has reached its limit of %d items", MaxItems)

// A Version is a collection at one moment. Nothing reachable from a published Version changes, so
// readers need no lock. Every set in it is a subset of Live.
type Version struct {
	Schema *schema.Schema
	IDs    sorted.Keys
	Live   index.Set // the rows that hold an item
	Fields []*Field  // in the schema's order
	Links  []*Links  // in order of id
	Built  time.Time // when the last rebuild ended, or zero

	// Clock counts the transactions that write items, and LinkClock the writes to edges, within an
	// Epoch, which is random and new at each restore, rebuild or compaction. Versions that readers can see and
	// that agree in all three answer every query alike.
	Epoch            [16]byte
	Clock, LinkClock uint64
}

// A Field is the index of one field: Tags if its kind is tagged, and otherwise Scores. A text
// field has Text too, and its score is value.TextScore. A dynamic field has only Names.
type Field struct {
	schema.Field
	// Unbuilt marks a field that was defined after items were stored. It stays empty until a rebuild.
	Unbuilt bool
	Tags    Tags
	Scores  sorted.Set
	Text    Text
	Names   Names
}

// Empty returns a version with no items.
func Empty(s *schema.Schema) *Version {
	v := &Version{Schema: s, Fields: make([]*Field, len(s.Fields))}
	_, _ = rand.Read(v.Epoch[:]) // never fails
	for i, def := range s.Fields {
		v.Fields[i] = &Field{Field: def, Tags: Tags{many: def.Kind == schema.Tags}}
	}
	return v
}

// Redefine returns the version under another schema, which must have the same type of id unless
// there are no items. Fields that are defined alike keep their content, and all links are kept.
func (v *Version) Redefine(s *schema.Schema) (*Version, error) {
	next := Empty(s)
	if v.Live.Len() == 0 {
		if v.Schema.Equal(s) && v.Complete() {
			next.Built = v.Built
		}
		next.Adopt(v.Links)
		return next, nil
	}
	if s.ID != v.Schema.ID {
		return nil, fmt.Errorf("%w: the stored items have %s ids, and the definition has %s ids", fault.ErrNotBuilt, v.Schema.ID, s.ID)
	}
	next.IDs, next.Live, next.Built, next.Clock = v.IDs, v.Live, v.Built, v.Clock
	alike := make(map[schema.Field]*Field, len(v.Fields))
	for _, f := range v.Fields {
		alike[f.Field] = f
	}
	for i, def := range s.Fields {
		if old := alike[def]; old != nil {
			next.Fields[i] = old
		} else {
			next.Fields[i].Unbuilt = true
		}
	}
	next.adopt(v.Links, func(l *Links) bool { return l.authors(v) != nil && l.authors(v) == l.authors(next) })
	return next, nil
}

// replayPenalty is about how many values can be read from a snapshot in the time of replaying one.
const replayPenalty = 32

// Weight measures the work of reading the version from a snapshot, as Change.Weight does a replay.
func (v *Version) Weight() int {
	values := v.Live.Len() * (1 + len(v.Fields))
	for _, f := range v.Fields {
		values += f.Names.answers
	}
	for _, l := range v.Links {
		values += 2*l.Len() + l.Nodes.Len() + l.Markers.Readers.Len()
	}
	return values / replayPenalty
}

// Complete reports whether every field is built.
func (v *Version) Complete() bool {
	for _, f := range v.Fields {
		if f.Unbuilt {
			return false
		}
	}
	return true
}

// Field returns a field that is ready for use: a declared one, or a name of a dynamic one.
func (v *Version) Field(name string) (*Field, error) {
	f, err := v.Lookup(name)
	if f == nil && err == nil {
		var names []string
		for f := range v.Dynamic {
			names = append(names, f.Name)
		}
		err = v.Schema.Unknown(name, names...)
	}
	return f, err
}

// Lookup is Field, but an unknown name gives nil and no error.
func (v *Version) Lookup(name string) (*Field, error) {
	place, found := v.Schema.Place(name)
	if !found {
		return nil, nil
	}
	switch f := v.Fields[place]; {
	case f.Unbuilt && v.Live.Len() > 0:
		return nil, fmt.Errorf("%w: field %q is new or changed since the last rebuild", fault.ErrNotBuilt, name)
	case f.Kind == schema.Dynamic:
		return f.Names.field(name), nil
	default:
		return f, nil
	}
}

// Dynamic yields the fields that items have named, but for those that a later definition has taken over.
func (v *Version) Dynamic(yield func(*Field) bool) {
	for place, f := range v.Fields {
		for named := range f.Names.All {
			if owner, _ := v.Schema.Place(named.Name); owner == place && !yield(named) {
				return
			}
		}
	}
}

// Members returns the rows that have a value.
func (f *Field) Members() index.Set {
	if !f.Kind.Tagged() {
		return f.Scores.Members()
	}
	return f.Tags.members
}

// Highest returns the highest score in a field, or 0 if it has none.
func (v *Version) Highest(f *Field) (score uint64) {
	f.Scores.Order(&v.IDs).Scan(sorted.Span{}, true, func(b sorted.Block) bool {
		score, _ = f.Scores.Score(b.Rows[len(b.Rows)-1])
		return false
	})
	return score
}

// Bytes estimates the heap held by the field.
func (f *Field) Bytes() int {
	return f.Tags.bytes() + f.Scores.Bytes() + f.Text.bytes() + f.Names.bytes()
}

// eachField works on several fields at once. It takes half the processors, so that a server keeps
// answering, but both where there are only two.
func eachField(v *Version, work func(place int) error) error {
	var group errgroup.Group
	group.SetLimit(max(2, runtime.GOMAXPROCS(0)/2))
	for place := range v.Fields {
		group.Go(func() error { return work(place) })
	}
	return group.Wait()
}
