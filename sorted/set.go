package sorted

import (
	"github.com/shortlist/shortlist/index"
)

// A Set gives some rows a score and keeps them in order of it. Ties are in the order of the rows'
// keys, so every call on one Set must be given the same Keys, as of the same version.
// The zero Set is empty.
type Set struct {
	members index.Set
	scores  index.Column
	tree    tree
}

// Members returns the rows that have a score.
func (s *Set) Members() index.Set { return s.members }

// Score returns the score of a row.
func (s *Set) Score(row uint32) (score uint64, found bool) {
	if !s.members.Contains(row) {
		return 0, false
	}
	return s.scores.Get(row), true
}

// Gather returns the scores of the rows, reusing the space of buf. A row that is not a member gets
// an arbitrary score.
func (s *Set) Gather(buf []uint64, rows []uint32) []uint64 { return s.scores.Gather(buf, rows) }

// GatherAscending is Gather for rows that ascend. It is faster where many of them are consecutive.
func (s *Set) GatherAscending(buf []uint64, rows []uint32) []uint64 {
	return s.scores.GatherAscending(buf, rows)
}

// Order returns the members in order of score and then key.
func (s *Set) Order(keys *Keys) Order { return Order{tree: &s.tree, scores: &s.scores, keys: keys} }

// Put gives a row a score. The row must have a key.
func (s *Set) Put(e *index.Edit, keys *Keys, row uint32, score uint64) {
	if e == nil {
		e = new(index.Edit)
		defer e.Done()
	}
	old, found := s.Score(row)
	if found && old == score {
		return
	}
	key := keys.Key(row)
	if found {
		s.Order(keys).remove(e, row, Position{old, key})
	} else {
		s.members.Add(e, row)
	}
	s.scores.Set(e, row, score)
	s.Order(keys).insert(e, row, Position{score, key})
}

// Remove takes away a row's score, if it has one.
func (s *Set) Remove(e *index.Edit, keys *Keys, row uint32) {
	if e == nil {
		e = new(index.Edit)
		defer e.Done()
	}
	if s.members.Contains(row) {
		order := s.Order(keys)
		order.remove(e, row, order.Position(row))
		s.members.Remove(e, row)
	}
}

// Bytes estimates the heap held by the set.
func (s *Set) Bytes() int { return s.members.Bytes() + s.scores.Bytes() + s.tree.bytes() }
