package link

import (
	"math"
	"slices"

	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/mutation"
	"github.com/shortlist/shortlist/index"
)

// An authorMap pairs the nodes of a feed with the dictionary codes of its authors' field. A post can
// then be tested against a reader's follows with no search of either dictionary.
//
// Each array holds the other side plus one, or 0 for none. nodes is right for every code that is in use.
// codes is right only where nodes agrees with it, because the field reuses codes without telling.
type authorMap struct {
	nodes index.Array[uint32] // by code
	codes index.Array[uint32] // by node
}

// noNode is what an author with no node maps to. No graph has such a node.
const noNode = math.MaxUint32

func (m *authorMap) node(code uint32) uint32 { return m.nodes.Get(code) - 1 }

// code returns a node's code. The value with that code may have no rows.
func (m *authorMap) code(node uint32) (code uint32, found bool) {
	code = m.codes.Get(node) - 1
	return code, m.node(code) == node
}

func (m *authorMap) pair(edit *index.Edit, code, node uint32) {
	*m.nodes.Edit(edit, code) = node + 1
	*m.codes.Edit(edit, node) = code + 1
}

func (m *authorMap) unpair(edit *index.Edit, code uint32) { *m.nodes.Edit(edit, code) = 0 }

func (m *authorMap) bytes() int {
	none := func(*uint32) int { return 0 }
	return m.nodes.Bytes(none) + m.codes.Bytes(none)
}

// mapNode pairs a new node with its value's code, if any item has that value.
func (s *Set) mapNode(edit *index.Edit, authors field.Tagged, node uint32) {
	if code, found := authors.Postings().Values.Row(s.Nodes.Key(node)); found {
		s.authors.pair(edit, code, node)
	}
}

// MapAuthors keeps a feed in step with the items that some writes have put, whose authors may have new
// codes. It returns the set itself if that needs no change, and otherwise an edited one.
func (s *Set) MapAuthors(edit *index.Edit, authors field.Tagged, writes []field.Write) *Set {
	if !slices.ContainsFunc(writes, func(w field.Write) bool { return w.Kind == mutation.Put }) {
		return s
	}
	var codes []uint32
	row := make([]uint32, 1)
	for _, w := range writes {
		if w.Kind != mutation.Put {
			continue
		}
		row[0] = w.Row
		codes = authors.AppendCodes(codes[:0], row)
		for _, code := range codes {
			s = s.mapCode(edit, authors, code)
		}
	}
	return s
}

// mapCode is MapAuthors for one code that is in use.
func (s *Set) mapCode(edit *index.Edit, authors field.Tagged, code uint32) *Set {
	node, linked := s.Nodes.Row(authors.Postings().Values.Key(code))
	paired, found := s.authors.code(node)
	switch {
	case linked && (!found || paired != code):
		s = s.Editable(edit)
		s.authors.pair(edit, code, node)
	case !linked && s.authors.node(code) != noNode:
		s = s.Editable(edit)
		s.authors.unpair(edit, code)
	}
	return s
}
