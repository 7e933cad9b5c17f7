package order

import (
	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

// A Scorer says how well rows match one search.
type Scorer interface {
	Preparer
	Statistical
	// AddScores adds the score of each row to the one at its index in dst.
	AddScores(dst []Score, rows []uint32)
}

// A Score is how well a row matches. The zero Score is that of a row with none of the words.
type Score struct {
	BM25 float64
	// Penalty is 0 if the row has the very words, and grows with each prefix and typo that it needs.
	Penalty int32
	Found   bool
}

// Add adds the score for another search.
func (s *Score) Add(other Score) {
	s.BM25 += other.BM25
	s.Penalty += other.Penalty
	s.Found = s.Found || other.Found
}

// relevance returns one number that orders by the penalty first. It is the plain score if there is no
// penalty, and otherwise lies between minus the penalty and the next whole number.
func (s Score) relevance() float64 {
	if s.Penalty == 0 {
		return s.BM25
	}
	return s.BM25/(1+s.BM25) - float64(s.Penalty)
}

// OfRelevance returns the descending key for the sum of some scorers. digest must differ between searches.
func OfRelevance(all []Scorer, digest uint64) Key {
	key := Key{Comparator: &relevance{scorers: all}, Descending: true, Identity: Identity{Kind: ByRelevance, Seed: digest}}
	if len(all) == 0 {
		key.Comparator = unranked{new(relevance)}
	}
	return key
}

type relevance struct {
	scorers

	// Working space.
	scores []Score
	row    [1]uint32
}

// scoresOf returns the total scores of some rows, which are valid until the next call.
func (r *relevance) scoresOf(rows []uint32) []Score {
	r.scores = append(r.scores[:0], make([]Score, len(rows))...)
	for _, scorer := range r.scorers {
		scorer.AddScores(r.scores, rows)
	}
	return r.scores
}

func (r *relevance) Value(row uint32) Value {
	r.row[0] = row
	total := r.scoresOf(r.row[:])[0]
	if !total.Found {
		return Value{Missing: true}
	}
	return Value{Key: sorted.Key{N: value.SumScore(total.relevance())}}
}

func (r *relevance) Abbreviation(row uint32, descending bool) uint64 {
	v := r.Value(row)
	return Abbreviate(v.N, !v.Missing, descending)
}

func (r *relevance) Abbreviations(_ *exec.Env, dst []uint64, rows []uint32, descending bool) {
	for i, total := range r.scoresOf(rows) {
		dst[i] = Abbreviate(value.SumScore(total.relevance()), total.Found, descending)
	}
}

func (*relevance) Exact() bool { return true }

func (*relevance) Stable() bool { return true }

func (*relevance) Number(v Value) float64 { return value.Approximate(value.Float, v.N) }

// scorers passes each call on to all of them.
type scorers []Scorer

func (all scorers) Prepare(rows []uint32) {
	for _, scorer := range all {
		scorer.Prepare(rows)
	}
}

func (all scorers) AppendStatistics(dst []byte) []byte {
	for _, scorer := range all {
		dst = scorer.AppendStatistics(dst)
	}
	return dst
}

func (all scorers) UseStatistics(b []byte) (rest []byte, ok bool) {
	for _, scorer := range all {
		if b, ok = scorer.UseStatistics(b); !ok {
			return nil, false
		}
	}
	return b, true
}

// unranked is the relevance of a search for no words, by which no row has a value. It is [Listed], so that
// a planner goes straight on to the next key.
type unranked struct{ *relevance }

func (unranked) Members() index.Set { return index.Set{} }

func (unranked) AppendAfter(dst []uint32, _ *Value) []uint32 { return dst }
