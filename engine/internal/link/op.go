package link

import (
	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

// An OpKind is the form of a write to links. Each has the same effect when it is repeated.
type OpKind uint8

// These numbers are stored in logs, and must never change.
const (
	Add     OpKind = 1 // From leads to each of To
	Remove  OpKind = 2 // From leads to none of To
	Mark    OpKind = 3 // From's marker is at least Score
	Forget  OpKind = 4 // From has no edges, either way, and no marker
	Replace OpKind = 5 // the edges are those of Graph
)

// An Op is one write to one [Set], which it creates if need be.
type Op struct {
	Kind  OpKind
	Of    ID
	Field string // from now on, the links are among this field's values
	From  sorted.Key
	To    []sorted.Key
	Score uint64
	Graph *Graph // with its values already folded, if the field's are
}

// SurvivesLoad reports whether an operation that was made while a set's graph was being loaded must be
// repeated on that graph. A load leaves markers alone, so a Mark need not be.
func (op *Op) SurvivesLoad(load ID) bool {
	return op.Of == load && op.Kind != Mark && op.Kind != Replace
}

// Apply performs a valid operation on an editable set. The binding is that of the operation's field.
func (s *Set) Apply(edit *index.Edit, op *Op, b Binding) {
	if op.Kind == Replace {
		s.Graph = *op.Graph
	}
	if op.Kind == Replace || s.Field != op.Field {
		s.Bind(edit, op.Field, b)
	}
	from := s.stored(op.From)
	switch op.Kind {
	case Add:
		for _, to := range op.To {
			start := s.addNode(edit, b, from)
			end := s.addNode(edit, b, s.stored(to))
			s.addEdge(edit, start, end)
		}
	case Remove:
		for _, to := range op.To {
			start, hasStart := s.Nodes.Row(from)
			end, hasEnd := s.node(to)
			if hasStart && hasEnd {
				s.disconnect(edit, start, end)
			}
		}
	case Mark:
		s.Markers.raise(edit, from, op.Score)
	case Forget:
		s.forget(edit, from)
	case Replace: // done above
	}
}

// addNode returns the node of a value, and makes one if it has none.
func (s *Set) addNode(edit *index.Edit, b Binding, key sorted.Key) uint32 {
	node, added := s.Nodes.Add(edit, key)
	if added && b.Authors != nil {
		s.mapNode(edit, b.Authors, node)
	}
	return node
}

func (s *Set) forget(edit *index.Edit, key sorted.Key) {
	s.Markers.Readers.Remove(edit, key)
	node, found := s.Nodes.Row(key)
	if !found {
		return
	}
	for _, to := range s.Out(node).AppendRows(nil) {
		s.disconnect(edit, node, to)
	}
	for _, from := range s.In(node).AppendRows(nil) {
		s.disconnect(edit, from, node)
	}
}

// disconnect removes an edge, and each of its nodes that is left with none.
func (s *Set) disconnect(edit *index.Edit, from, to uint32) {
	s.removeEdge(edit, from, to)
	s.removeIfIsolated(edit, from)
	if to != from {
		s.removeIfIsolated(edit, to)
	}
}

func (s *Set) removeIfIsolated(edit *index.Edit, node uint32) {
	if !s.isolated(node) {
		return
	}
	if code, paired := s.authors.code(node); paired {
		s.authors.unpair(edit, code)
	}
	s.Nodes.Remove(edit, s.Nodes.Key(node))
}
