package link

import (
	"github.com/shortlist/shortlist/engine/internal/bulk"
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

// A Binding is what a [Set] needs to know of its field, as that is in one version.
type Binding struct {
	// Defined is false if the schema has no such field. Links outlive their field.
	Defined bool
	Fold    bool
	// Authors is the field's index if the set is a feed's and the field can be followed, or else nil.
	Authors field.Tagged
}

// Bind fits an editable set to a field, which may be another one than before, or have changed since.
func (s *Set) Bind(edit *index.Edit, name string, b Binding) {
	s.Field = name
	if b.Defined {
		if b.Fold && !s.Folded {
			s.Fold()
		}
		s.Folded = b.Fold
	}
	s.authors = authorMap{}
	if b.Authors != nil {
		for node := range bulk.InOrder(&s.Nodes) {
			s.mapNode(edit, b.Authors, node)
		}
	}
}

// Fold folds the values of an editable set, and merges those that can then no longer be told apart.
// The set must be bound afterwards.
func (s *Set) Fold() {
	s.Graph.Fold()
	if allFolded(&s.Markers.Readers) {
		return
	}
	edit := new(index.Edit)
	defer edit.Done()
	old := s.Markers
	s.Markers = Markers{}
	for row := range bulk.InOrder(&old.Readers) {
		s.Markers.raise(edit, foldKey(old.Readers.Key(row)), old.Scores.Get(row))
	}
}

// Fold replaces the graph with that of its folded values.
func (g *Graph) Fold() {
	if allFolded(&g.Nodes) {
		return
	}
	var builder GraphBuilder
	for from, to := range g.Edges() {
		_ = builder.Add(foldKey(from), foldKey(to)) // memory runs out long before the limit
	}
	*g = builder.Build()
}

func allFolded(values *sorted.Keys) bool {
	for row := range bulk.InOrder(values) {
		if key := values.Key(row); foldKey(key) != key {
			return false
		}
	}
	return true
}
