package aggregate

import (
	"math"
	"math/big"
	"math/bits"
	"slices"
	"time"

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
	count := 0
	lowest, highest := uint64(math.MaxUint64), uint64(0)
	var integers integerSum
	var floats floatSum
	isFloat := f.Type == value.Float
	eachScore(n, f.Scores(), func(score uint64) {
		count++
		lowest = min(lowest, score)
		highest = max(highest, score)
		if isFloat {
			floats.add(value.Approximate(value.Float, score))
		} else {
			integers.add(score)
		}
	})
	if count == 0 {
		return Summary{}
	}

	s := Summary{Count: count, Min: value.Approximate(f.Type, lowest), Max: value.Approximate(f.Type, highest)}
	if isFloat {
		s.Sum = floats.total()
	} else {
		s.Sum = integers.total(f.Type, count)
	}
	s.Mean = s.Sum / float64(count)
	if f.Type == value.Time {
		s.Earliest = time.UnixMicro(value.Micros(lowest)).UTC()
		s.Latest = time.UnixMicro(value.Micros(highest)).UTC()
	}
	return s
}

// eachScore visits the score of each of a node's rows that has one.
func eachScore(n *match.Node, scores *sorted.Set, visit func(score uint64)) {
	env := n.Env()
	rows := match.Both(n, match.OfSet(env, scores.Members())).List()
	defer rows.Release(env)
	for batch := range slices.Chunk(rows.List, tuning.BatchRows) {
		if env.Stopped() {
			return
		}
		env.Values = scores.Gather(env.Values, batch)
		env.Work.RowsScored += len(batch)
		for _, score := range env.Values {
			visit(score)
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
	exact := new(big.Int).SetUint64(s.high)
	exact.Lsh(exact, 64)
	exact.Add(exact, new(big.Int).SetUint64(s.low))
	if t != value.Uint { // the score of a signed value is that value plus 2⁶³
		exact.Sub(exact, new(big.Int).Lsh(big.NewInt(int64(count)), 63))
	}
	total, _ := exact.Float64()
	if t == value.Time {
		return total / 1e6
	}
	return total
}

// A floatSum adds floats with Neumaier's compensation, which keeps what each addition rounds away.
type floatSum struct {
	sum, lost float64
}

func (s *floatSum) add(f float64) {
	sum := s.sum + f
	if math.Abs(s.sum) >= math.Abs(f) {
		s.lost += s.sum - sum + f
	} else {
		s.lost += f - sum + s.sum
	}
	s.sum = sum
}

func (s *floatSum) total() float64 {
	if math.IsNaN(s.lost) || math.IsInf(s.lost, 0) { // an infinity was added or reached
		return s.sum
	}
	return s.sum + s.lost
}
