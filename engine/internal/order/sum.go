package order

import (
	"slices"

	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/sorted"
)

// A Term is one field's part in a weighted sum.
type Term struct {
	Field  FieldID
	Scores *sorted.Set
	Weight float64
}

// times returns a score times the weight. The conversion forbids a fused multiply-add, which would
// round differently from one processor to another.
func (t *Term) times(score uint64) float64 {
	if t.Weight == 0 {
		return 0 // the product would be NaN for an infinite score, and so would the whole sum
	}
	return float64(t.Weight * value.Approximate(t.Field.Type, score))
}

// OfSum returns the ascending key for a sum of terms, which are added in the order given. A missing
// score adds nothing, so every row has a value.
func OfSum(env *exec.Env, terms []Term) Key {
	s := exec.Alloc[sum](env)
	s.terms = append(s.terms, terms...)
	return Key{Comparator: s, Identity: Identity{Kind: BySum, Terms: s.terms}}
}

type sum struct {
	terms []Term
	sums  []float64 // working space for one batch
}

func (s *sum) Reset() {
	clear(s.terms)
	s.terms = s.terms[:0]
}

func (s *sum) Value(row uint32) Value {
	total := 0.0
	for i := range s.terms {
		term := &s.terms[i]
		if score, found := term.Scores.Score(row); found {
			total += term.times(score)
		}
	}
	return Value{Key: sorted.Key{N: value.SumScore(total)}}
}

func (s *sum) Abbreviation(row uint32, descending bool) uint64 {
	return Abbreviate(s.Value(row).N, true, descending)
}

// Abbreviations adds one term at a time, so that each field's scores are read in one batch.
func (s *sum) Abbreviations(env *exec.Env, dst []uint64, rows []uint32, descending bool) {
	s.sums = slices.Grow(s.sums[:0], len(rows))[:len(rows)]
	sums := s.sums
	clear(sums)
	for _, term := range s.terms {
		members := term.Scores.Members()
		allScored := env.Covers(members)
		for i, score := range term.Scores.Gather(dst, rows) {
			if allScored || members.Contains(rows[i]) {
				sums[i] += term.times(score)
			}
		}
	}
	for i, total := range sums {
		dst[i] = Abbreviate(value.SumScore(total), true, descending)
	}
}

func (*sum) Exact() bool { return true }

func (*sum) Stable() bool { return true }

func (*sum) Number(v Value) float64 { return value.Approximate(value.Float, v.N) }
