// Package measure answers survey questions over a collection of respondents: distributions, means and
// cross-tabs within any scope, with weights and tests of significance.
//
// A measure is a question, held in a field: usually a name of an [engine.Dynamic] field, but any tag or
// flag will do. Links say which values, and which measures, mean the same or cover each other. They
// are kept in the collection, so they are as durable as its items, are in backups and outlive a
// rebuild. They act at once, on every result of this package and on none of [engine.Collection.Find].
package measure

import (
	"errors"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/internal/seam"
)

// A Store is the measures of respondents with ids of type K. It is safe for concurrent use, and needs
// no closing.
type Store[K engine.ID] struct {
	view func() engine.View[K]
}

// New returns the store of a collection, with whatever links the database holds for it.
func New[T any, K engine.ID](respondents *engine.Collection[T, K]) *Store[K] {
	if respondents == nil {
		return &Store[K]{}
	}
	return &Store[K]{view: respondents.View}
}

// At returns a store that always reads one view, so that all the results of a report are of one moment.
func At[K engine.ID](view engine.View[K]) *Store[K] {
	return &Store[K]{view: func() engine.View[K] { return view }}
}

// Named is [New] for tools that do not have the collection's Go type. Ids are given as text. Once it
// has written a link, the stored definition is the collection's until the database is closed.
func Named(db *engine.DB, collection string) (*Store[string], error) {
	if db == nil {
		return nil, errors.New("measure: the database is nil")
	}
	view, err := db.View(collection)
	if err != nil {
		return nil, err
	}
	c := seam.Open(view).Collection
	newest := func() engine.View[string] { return engine.View[string](seam.Seal(seam.ViewOf(c))) }
	return &Store[string]{view: newest}, nil
}

// current returns the newest version, on which conditions follow links.
func (s *Store[K]) current() (inside seam.View) {
	if s != nil && s.view != nil {
		inside = seam.Open(s.view())
	}
	inside.Harmonized = true
	return inside
}

// Scoped returns the respondents who pass all the filters, or everyone if there are none. A filter
// may ask for anything, other measures' answers included, and follows links.
func (s *Store[K]) Scoped(filters ...engine.Filter) Scope[K] {
	return Scope[K]{store: s, where: engine.And(filters...)}
}
