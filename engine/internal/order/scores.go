package order

import (
	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/sorted"
)

// OfScores returns the ascending key for the scores of a sorted set.
func OfScores(set *sorted.Set) Key {
	return Key{Comparator: Scores{Set: set}, Stored: set, Identity: Identity{Kind: ByScore}}
}

// Scores is the Comparator for the scores of a sorted set. It is a single pointer, so putting it in an
// interface allocates nothing.
type Scores struct {
	Set *sorted.Set
}

// Value implements [Comparator].
func (s Scores) Value(row uint32) Value {
	score, found := s.Set.Score(row)
	return Value{Key: sorted.Key{N: score}, Missing: !found}
}

// Abbreviation implements [Comparator].
func (s Scores) Abbreviation(row uint32, descending bool) uint64 {
	score, found := s.Set.Score(row)
	return Abbreviate(score, found, descending)
}

// Abbreviations implements [Comparator].
func (s Scores) Abbreviations(env *exec.Env, dst []uint64, rows []uint32, descending bool) {
	if !env.Covers(s.Set.Members()) {
		for i, row := range rows {
			dst[i] = s.Abbreviation(row, descending)
		}
		return
	}
	s.Set.Gather(dst, rows)
	if descending {
		for i, score := range dst {
			dst[i] = ^score
		}
	}
}

// Exact implements [Comparator].
func (Scores) Exact() bool { return true }

// Stable implements [Comparator].
func (Scores) Stable() bool { return true }
