package sorted

import (
	"errors"
	"math/bits"
	"slices"

	"github.com/shortlist/shortlist/index"
)

// This file makes whole sets at once, which is many times faster than putting their rows one by one.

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
	byRow := make([]uint64, int(highest)+1)
	for i, row := range rows {
		byRow[row] = scores[i]
	}
	scored := members.Dense()
	s := unordered(len(byRow), func(row uint32) (uint64, bool) { return byRow[row], scored.Contains(row) })
	if inOrder(keys, rows, scores) {
		s.Order(keys).loadRows(rows)
	} else {
		s.sort(keys)
	}
	return s, nil
}

func inOrder(keys *Keys, rows []uint32, scores []uint64) bool {
	for i := 1; i < len(rows); i++ {
		if scores[i] < scores[i-1] || scores[i] == scores[i-1] && keys.Compare(rows[i], rows[i-1]) < 0 {
			return false
		}
	}
	return true
}

// SetFrom returns the set with the scores that a function gives the rows of some keys. It must give none to
// a row that has no key.
func SetFrom(keys *Keys, score func(row uint32) (score uint64, found bool)) Set {
	s := unordered(keys.Rows(), score)
	s.sort(keys)
	return s
}

// unordered returns a set with its members and scores, but no order yet.
func unordered(rows int, score func(row uint32) (uint64, bool)) Set {
	var members index.Scratch
	var scored []uint32
	scores := index.ColumnFrom(rows, func(dst []uint64, first uint32) {
		scored = scored[:0]
		// A row with no score repeats a neighbour's, because a 0 would widen the packed column.
		var last uint64
		for i := range dst {
			row := first + uint32(i)
			if value, found := score(row); found {
				last = value
				scored = append(scored, row)
			}
			dst[i] = last
		}
		if len(scored) == 0 {
			return
		}
		for i := range scored[0] - first {
			dst[i] = last
		}
		members.AddRows(scored)
	})
	return Set{members: members.Take(), scores: scores}
}

// PutAll gives rows[i] the score scores[i], as a call of Put for each would. If they are many, it sorts the
// set afresh instead of moving each.
func (s *Set) PutAll(e *index.Edit, keys *Keys, rows []uint32, scores []uint64) {
	// Moving a row costs about as much as sorting this many.
	const sortedPerMove, minSortedRows = 32, 1024
	if len(rows) < max(minSortedRows, keys.Len()/sortedPerMove) {
		for i, row := range rows {
			s.Put(e, keys, row, scores[i])
		}
		return
	}
	for i, row := range rows {
		s.members.Add(e, row)
		s.scores.Set(e, row, scores[i])
	}
	s.sort(keys)
}

// sort replaces the order with one made from the members and their scores.
func (s *Set) sort(keys *Keys) {
	rows := make([]uint32, 0, s.members.Len()+maxBlockRows)
	if keys.RanksDiffer() {
		rows = s.members.AppendRows(rows)
	} else {
		keys.Order().Scan(Span{}, false, func(b Block) bool {
			kept := s.members.Sift(rows[len(rows):cap(rows)], b.Rows, true)
			rows = rows[:len(rows)+len(kept)]
			return true
		})
	}
	s.tree = tree{}
	s.Order(keys).loadRows(sortByScore(rows, &s.scores))
}

const (
	digitBits = 11
	digits    = 1 << digitBits
)

// sortByScore is a stable radix sort that skips the digits in which no two scores differ. It reads the scores
// from their column in each pass, which takes a third of the memory that moving them would. It overwrites
// rows, and returns either that or a new slice.
func sortByScore(rows []uint32, scores *index.Column) []uint32 {
	var space [maxBlockRows]uint64
	differing, ascending := compareScores(rows, scores)
	if ascending {
		return rows
	}
	var shifts []int
	for shift := 0; shift < 64; shift += digitBits {
		if differing>>shift%digits != 0 {
			shifts = append(shifts, shift)
		}
	}
	starts := make([][digits]uint32, len(shifts))
	for batch := range slices.Chunk(rows, len(space)) {
		gathered := scores.Gather(space[:], batch)
		for pass, shift := range shifts {
			for _, score := range gathered {
				starts[pass][score>>shift%digits]++
			}
		}
	}

	to := make([]uint32, len(rows))
	for pass, shift := range shifts {
		next := &starts[pass]
		var total uint32
		for digit, count := range next {
			next[digit] = total
			total += count
		}
		for batch := range slices.Chunk(rows, len(space)) {
			for i, score := range scores.Gather(space[:], batch) {
				at := &next[score>>shift%digits]
				to[*at] = batch[i]
				*at++
			}
		}
		rows, to = to, rows
	}
	return rows
}

// compareScores returns the bits in which some of the rows' scores differ, and whether the scores ascend.
func compareScores(rows []uint32, scores *index.Column) (differing uint64, ascending bool) {
	if len(rows) == 0 {
		return 0, true
	}
	var space [maxBlockRows]uint64
	previous := scores.Get(rows[0])
	var falls uint64
	for batch := range slices.Chunk(rows, len(space)) {
		for _, score := range scores.Gather(space[:], batch) {
			differing |= score ^ previous
			_, fell := bits.Sub64(score, previous, 0)
			falls |= fell
			previous = score
		}
	}
	return differing, falls == 0
}
