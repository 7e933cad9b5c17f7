// Package link holds a user's own data about the values of a field: who follows whom, how far each
// reader has read, and which answers to a survey mean the same.
//
// Links are held by value, apart from the items. So they can name values that no item has, and a
// rebuild passes them on as they are.
package link

import (
	"cmp"

	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

// A Kind says what the edges of a [Set] mean.
type Kind uint8

// These numbers are stored in files, and must never change.
const (
	Follows         Kind = 1 // from a reader to an author; the name is the feed's
	Includes        Kind = 2 // from a value to one that it covers; the name is the field's
	Equates         Kind = 3 // between two values that mean the same; the name is the field's
	IncludesMeasure Kind = 4 // as Includes, between the names of fields; there is no name
	EquatesMeasure  Kind = 5 // as Equates, between the names of fields; there is no name
)

// BothWays reports whether an edge of this kind also leads back.
func (k Kind) BothWays() bool { return k == Equates || k == EquatesMeasure }

// An ID names a [Set] within a collection.
type ID struct {
	Kind Kind
	Name string
}

// Compare orders by kind and then by name.
func (id ID) Compare(other ID) int {
	return cmp.Or(cmp.Compare(id.Kind, other.Kind), cmp.Compare(id.Name, other.Name))
}

// A Set is the links of one feed, or of one kind among one field's values. Once its version is
// published it never changes.
type Set struct {
	ID
	Field  string // the one whose values are linked, or ""
	Folded bool   // whether the values have been folded, as that field's are
	Graph
	Markers Markers

	authors authorMap // only for Follows
	// owner is the edit that made this copy, and so may change it in place.
	owner *index.Edit
}

// Markers give some values a score, which for a reader is the time of the newest post read.
type Markers struct {
	Readers sorted.Keys
	Scores  index.Column // by row of Readers
}

// raise moves a value's marker to a score, unless it is already further.
func (m *Markers) raise(edit *index.Edit, key sorted.Key, score uint64) {
	row, added := m.Readers.Add(edit, key)
	if added || m.Scores.Get(row) < score {
		m.Scores.Set(edit, row, score)
	}
}

// stored returns a value as the set holds it.
func (s *Set) stored(key sorted.Key) sorted.Key {
	if s.Folded {
		return foldKey(key)
	}
	return key
}

func (s *Set) node(key sorted.Key) (node uint32, found bool) { return s.Nodes.Row(s.stored(key)) }

// Has reports whether there is an edge between two values.
func (s *Set) Has(from, to sorted.Key) bool {
	start, hasStart := s.node(from)
	end, hasEnd := s.node(to)
	return hasStart && hasEnd && s.Out(start).Contains(end)
}

// Targets returns the values that a value leads to, in order.
func (s *Set) Targets(key sorted.Key) []sorted.Key { return s.neighbours(key, s.Out) }

// Sources returns the values that lead to a value, in order.
func (s *Set) Sources(key sorted.Key) []sorted.Key { return s.neighbours(key, s.In) }

func (s *Set) neighbours(key sorted.Key, of func(node uint32) index.Set) []sorted.Key {
	node, found := s.node(key)
	if !found {
		return nil
	}
	return s.values(of(node))
}

// Marker returns the score of a value's marker.
func (s *Set) Marker(key sorted.Key) (score uint64, found bool) {
	row, found := s.Markers.Readers.Row(s.stored(key))
	return s.Markers.Scores.Get(row), found
}

// Empty reports whether the set has neither edges nor markers.
func (s *Set) Empty() bool { return s.Len() == 0 && s.Markers.Readers.Len() == 0 }

// Bytes estimates the heap held by the set.
func (s *Set) Bytes() int {
	return s.bytes() + s.Markers.Readers.Bytes() + s.Markers.Scores.Bytes() + s.authors.bytes()
}

// Editable returns the set if an edit may change it in place, and otherwise a copy that it may.
func (s *Set) Editable(edit *index.Edit) *Set {
	if s.owner == edit {
		return s
	}
	copied := *s
	copied.owner = edit
	return &copied
}
