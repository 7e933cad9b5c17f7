package aggregate

import (
	"math/big"
	"math/bits"
	"slices"
	"time"
	"unsafe"

	"github.com/shortlist/shortlist/engine/internal/exact"
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/match"
	"github.com/shortlist/shortlist/engine/internal/tuning"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/sorted"
)

// A Summary describes the scores of some items. Earliest and Latest are set only for times.
type Summary struct {
	Count               int
	Min, Max, Sum, Mean float64
	Earliest, Latest    time.Time
}

// Summarize describes the scores that a node's rows have in a scored field. If the query is stopped
// meanwhile, the result is incomplete, and the caller must return the Env's error instead.
func Summarize(n *match.Node, f field.Field) Summary {
	s := summarizer{scoreType: f.Type}
	eachScore(n, f.Scores(), func(_ uint32, score uint64) { s.add(score) })
	return s.summary()
}

// A ValueSummary is the Summary of the items that have one value of a tag.
type ValueSummary struct {
	Value string
	Summary
}

// SummarizeBy is [Summarize] for each value of a tag, in their order. It leaves out the values with no score.
func SummarizeBy(n *match.Node, f field.Field, tags field.Tagged) []ValueSummary {
	type group struct {
		code uint32
		summarizer
	}
	env := n.Env()
	values := &tags.Postings().Values
	var groups []group
	positions := map[uint32]int{} // by code
	row := make([]uint32, 1)
	var codes []uint32
	eachScore(n, f.Scores(), func(scored uint32, score uint64) {
		row[0] = scored
		codes = tags.AppendCodes(codes[:0], row)
		for _, code := range codes {
			position, seen := positions[code]
			if !seen {
				env.Reserve(int(unsafe.Sizeof(group{})+unsafe.Sizeof(ValueSummary{})) + len(values.Key(code).S))
				position = len(groups)
				positions[code] = position
				groups = append(groups, group{code: code, summarizer: summarizer{scoreType: f.Type}})
			}
			groups[position].add(score)
		}
	})
	if env.Err() != nil {
		return nil
	}

	slices.SortFunc(groups, func(a, b group) int { return values.Compare(a.code, b.code) })
	summaries := make([]ValueSummary, len(groups))
	for i := range groups {
		summaries[i] = ValueSummary{Value: textOf(values.Key(groups[i].code)), Summary: groups[i].summary()}
	}
	return summaries
}

// A summarizer takes scores one by one.
type summarizer struct {
	scoreType       value.Type
	count           int
	lowest, highest uint64
	integers        integerSum
	floats          exact.Sum
}

func (s *summarizer) add(score uint64) {
	if s.count == 0 || score < s.lowest {
		s.lowest = score
	}
	s.highest = max(s.highest, score)
	s.count++
	if s.scoreType == value.Float {
		s.floats.Add(value.Approximate(value.Float, score))
	} else {
		s.integers.add(score)
	}
}

func (s *summarizer) summary() Summary {
	if s.count == 0 {
		return Summary{}
	}
	result := Summary{Count: s.count, Min: value.Approximate(s.scoreType, s.lowest), Max: value.Approximate(s.scoreType, s.highest)}
	if s.scoreType == value.Float {
		result.Sum = s.floats.Float64()
	} else {
		result.Sum = s.integers.total(s.scoreType, s.count)
	}
	result.Mean = result.Sum / float64(s.count)
	if s.scoreType == value.Time {
		result.Earliest = time.UnixMicro(value.Micros(s.lowest)).UTC()
		result.Latest = time.UnixMicro(value.Micros(s.highest)).UTC()
	}
	return result
}

// eachScore visits the score of each of a node's rows that has one.
func eachScore(n *match.Node, scores *sorted.Set, visit func(row uint32, score uint64)) {
	env := n.Env()
	rows := match.Both(n, match.OfSet(env, scores.Members())).List()
	defer rows.Release(env)
	for batch := range slices.Chunk(rows.List, tuning.BatchRows) {
		if env.Stopped() {
			return
		}
		env.Values = scores.Gather(env.Values, batch)
		env.Work.RowsScored += len(batch)
		for i, score := range env.Values {
			visit(batch[i], score)
		}
	}
}

// An integerSum adds the scores of integers or times exactly, in 128 bits.
type integerSum struct {
	high, low uint64
}

func (s *integerSum) add(score uint64) {
	var carry uint64
	s.low, carry = bits.Add64(s.low, score, 0)
	s.high += carry
}

// total returns the sum of so many values of a type, rounded once. Times count as seconds.
func (s *integerSum) total(t value.Type, count int) float64 {
	sum := new(big.Int).SetUint64(s.high)
	sum.Lsh(sum, 64)
	sum.Add(sum, new(big.Int).SetUint64(s.low))
	if t != value.Uint { // the score of a signed value is that value plus 2⁶³
		sum.Sub(sum, new(big.Int).Lsh(big.NewInt(int64(count)), 63))
	}
	total, _ := sum.Float64()
	if t == value.Time {
		return total / 1e6
	}
	return total
}
