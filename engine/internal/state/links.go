package state

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/schema"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

// A LinkKind says what the edges of some Links mean. The numbers are stored in files.
type LinkKind uint8

// The kinds.
const (
	Follows         LinkKind = iota + 1 // from a reader to an author; the name is the feed's
	Includes                            // from a value to one that it covers; the name is the field's
	Equates                             // between two values that mean the same; the name is the field's
	IncludesMeasure                     // as Includes, between the names of fields; there is no name
	EquatesMeasure                      // as Equates, between the names of fields; there is no name
)

// A LinksID names some Links within a collection.
type LinksID struct {
	Kind LinkKind
	Name string
}

// Compare orders by kind and then by name.
func (id LinksID) Compare(other LinksID) int {
	return cmp.Or(cmp.Compare(id.Kind, other.Kind), cmp.Compare(id.Name, other.Name))
}

// Links are the user's own data about the values of a field: edges between them, and a marker for
// some. They are held by value, apart from the items, so they can name values that no item has, and a
// rebuild passes them on as they are.
type Links struct {
	LinksID
	Field  string // whose values they are, or ""
	Folded bool   // whether the values have been folded, as that field's are
	Graph
	Markers Markers

	// For Follows, these pair nodes with the numbers of the field's values, so that a post is tested
	// against a reader's follows without a search. Each holds the other side plus one, or 0.
	// nodeOf is right for every number in use. numberOf is right only where nodeOf agrees.
	nodeOf, numberOf index.Array[uint32]

	owner *index.Edit
}

// Markers give some values a score.
type Markers struct {
	Readers sorted.Keys
	Scores  index.Column // by row of Readers
}

// Key returns a value as these links hold it.
func (l *Links) Key(key sorted.Key) sorted.Key {
	if l.Folded {
		return value.FoldTag(key)
	}
	return key
}

// Node returns the node of a value.
func (l *Links) Node(key sorted.Key) (node uint32, found bool) { return l.Nodes.Row(l.Key(key)) }

// Targets returns the values that a value leads to, in order.
func (l *Links) Targets(key sorted.Key) []sorted.Key { return l.neighbours(key, l.Out) }

// Sources returns the values that lead to a value, in order.
func (l *Links) Sources(key sorted.Key) []sorted.Key { return l.neighbours(key, l.In) }

func (l *Links) neighbours(key sorted.Key, of func(node uint32) index.Set) []sorted.Key {
	if node, found := l.Node(key); found {
		return l.Values(of(node))
	}
	return nil
}

// Marker returns the score of a value's marker.
func (l *Links) Marker(key sorted.Key) (score uint64, found bool) {
	row, found := l.Markers.Readers.Row(l.Key(key))
	return l.Markers.Scores.Get(row), found
}

// NodeOf returns the node of one of the field's values, or the largest uint32 if it is none.
func (l *Links) NodeOf(number uint32) uint32 { return l.nodeOf.Get(number) - 1 }

// NumberOf returns a node's number among the field's values. Its set may be empty.
func (l *Links) NumberOf(node uint32) (number uint32, found bool) {
	number = l.numberOf.Get(node) - 1
	return number, l.NodeOf(number) == node
}

// Bytes estimates the heap held by the links.
func (l *Links) Bytes() int {
	none := func(*uint32) int { return 0 }
	return l.bytes() + l.Markers.Readers.Bytes() + l.Markers.Scores.Bytes() + l.nodeOf.Bytes(none) + l.numberOf.Bytes(none)
}

// LinksOf returns the links with an id, or nil if none were ever written.
func (v *Version) LinksOf(id LinksID) *Links {
	if i, found := v.placeOfLinks(id); found {
		return v.Links[i]
	}
	return nil
}

func (v *Version) placeOfLinks(id LinksID) (int, bool) {
	return slices.BinarySearchFunc(v.Links, id, func(l *Links, id LinksID) int { return l.Compare(id) })
}

// Adopt gives a version that is not yet shared the links of another.
func (v *Version) Adopt(links []*Links) { v.adopt(links, func(*Links) bool { return false }) }

// adopt spares the links that are already paired with the version's authors.
func (v *Version) adopt(links []*Links, paired func(*Links) bool) {
	e := new(index.Edit)
	v.Links = slices.Clone(links)
	for i, l := range links {
		if !paired(l) {
			v.Links[i] = new(*l)
			v.Links[i].attach(e, v)
		}
	}
	e.Done()
}

// FoldsAlike fails if a definition, whose feeds have their authors in the given fields, would fold the
// values of some links otherwise than they are. Folding cannot be undone, so among servers with several
// definitions it must not change while there are links. v may be nil.
func (v *Version) FoldsAlike(s *schema.Schema, feeds map[string]string) error {
	if v == nil {
		return nil
	}
	for _, l := range v.Links {
		fields := [2]string{l.Field, l.Field}
		if moved, declared := feeds[l.Name]; declared && l.Kind == Follows {
			fields[1] = moved
		}
		for _, name := range fields {
			if def, found := s.Definition(name); found && def.Fold != l.Folded && l.Len()+l.Markers.Readers.Len() > 0 {
				return fmt.Errorf("%w: field %q differs in Fold from the follows or links that replicas share; move them to a new collection", fault.ErrNotBuilt, name)
			}
		}
	}
	return nil
}

// attach fits the links to their field as it is in v.
func (l *Links) attach(e *index.Edit, v *Version) {
	if def, found := v.Schema.Definition(l.Field); found {
		if def.Fold && !l.Folded {
			l.fold(e)
		}
		l.Folded = def.Fold
	}
	l.nodeOf, l.numberOf = index.Array[uint32]{}, index.Array[uint32]{}
	if authors := l.authors(v); authors != nil {
		for node := range InOrder(&l.Nodes) {
			l.pair(e, authors, node)
		}
	}
}

// fold merges the values that a field which has become folded can no longer tell apart.
func (l *Links) fold(e *index.Edit) {
	var b GraphBuilder
	for from, to := range l.Edges() {
		_ = b.Add(value.FoldTag(from), value.FoldTag(to)) // memory runs out long before the limit
	}
	old := l.Markers
	l.Graph, l.Markers = b.Build(), Markers{}
	for row := range InOrder(&old.Readers) {
		l.Markers.raise(e, value.FoldTag(old.Readers.Key(row)), old.Scores.Get(row))
	}
}

// authors returns the values that follows are paired with, or nil if there are none.
func (l *Links) authors(v *Version) *Tags {
	if place, found := v.Schema.Place(l.Field); found && l.Kind == Follows && v.Fields[place].Kind == schema.Tag {
		return &v.Fields[place].Tags
	}
	return nil
}

// pair looks up a node that is new.
func (l *Links) pair(e *index.Edit, authors *Tags, node uint32) {
	if number, found := authors.Values.Row(l.Nodes.Key(node)); found {
		l.setPair(e, number, node)
	}
}

func (l *Links) setPair(e *index.Edit, number, node uint32) {
	*l.nodeOf.Edit(e, number), *l.numberOf.Edit(e, node) = node+1, number+1
}

// raise moves a value's marker to a score, unless it is already further.
func (m *Markers) raise(e *index.Edit, key sorted.Key, score uint64) {
	if row, added := m.Readers.Add(e, key); added || m.Scores.Get(row) < score {
		m.Scores.Set(e, row, score)
	}
}
