package sorted

import (
	"errors"
	"slices"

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

// Load returns the set in which rows[i] has scores[i]. It may reorder both slices and keeps
// neither. Input that is already in order is not sorted again.
func Load(keys *Keys, rows []uint32, scores []uint64) (Set, error) {
	if len(rows) != len(scores) {
		return Set{}, errors.New("rows and scores differ in number")
	}
	if len(rows) == 0 {
		return Set{}, nil
	}
	highest := slices.Max(rows)
	if highest >= keys.rows {
		return Set{}, errors.New("a scored row has no key")
	}
	var members index.Scratch
	members.AddRows(rows)
	if members.Dense().Len() != len(rows) {
		return Set{}, errors.New("a row is scored twice")
	}
	ascending := members.Dense().AppendRows(nil)
	s := Set{members: index.Of(ascending), scores: scoreColumn(ascending, rows, scores)}

	if !slices.IsSorted(scores) {
		rows, scores = sortByScore(rows, scores)
	}
	sortTiesByKey(keys, rows, scores)
	s.Order(keys).load(rows)
	return s, nil
}

// sortTiesByKey sorts each stretch of rows that have the same score. The scores must be sorted.
func sortTiesByKey(keys *Keys, rows []uint32, scores []uint64) {
	start := 0
	for end := 1; end <= len(rows); end++ {
		if end < len(rows) && scores[end] == scores[start] {
			continue
		}
		ties := rows[start:end]
		if !slices.IsSortedFunc(ties, keys.Compare) {
			slices.SortFunc(ties, keys.Compare)
		}
		start = end
	}
}

// scoreColumn returns the column in which rows[i] has scores[i]. ascending holds the same rows, sorted.
// A row with no score repeats that of the next row with one, because a 0 would widen the packed column.
func scoreColumn(ascending, rows []uint32, scores []uint64) index.Column {
	byRow := make([]uint64, int(ascending[len(ascending)-1])+1)
	for i, row := range rows {
		byRow[row] = scores[i]
	}
	next := uint32(0)
	for _, row := range ascending {
		for ; next <= row; next++ {
			byRow[next] = byRow[row]
		}
	}
	return index.ColumnOf(byRow)
}

// sortByScore is a stable radix sort that skips the digits in which no two scores differ. It overwrites
// its arguments, and returns either them or new slices.
func sortByScore(rows []uint32, scores []uint64) ([]uint32, []uint64) {
	const (
		digitBits = 11
		digits    = 1 << digitBits
	)
	var differing uint64
	for _, score := range scores {
		differing |= score ^ scores[0]
	}
	toRows := make([]uint32, len(rows))
	toScores := make([]uint64, len(scores))
	for shift := 0; shift < 64; shift += digitBits {
		if differing>>shift%digits == 0 {
			continue
		}
		var starts [digits]int
		for _, score := range scores {
			starts[score>>shift%digits]++
		}
		total := 0
		for digit, count := range starts {
			starts[digit] = total
			total += count
		}
		for i, score := range scores {
			at := &starts[score>>shift%digits]
			to := *at
			toRows[to] = rows[i]
			toScores[to] = score
			*at++
		}
		rows, toRows = toRows, rows
		scores, toScores = toScores, scores
	}
	return rows, scores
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
