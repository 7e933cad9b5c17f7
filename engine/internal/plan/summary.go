package plan

import (
	"cmp"
	"math"
	"math/big"
	"math/bits"
	"time"

	"github.com/shortlist/shortlist/engine/internal/expr"
	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/engine/internal/value"
)

// A Summary describes the scores of some items.
type Summary struct {
	Count               int
	Min, Max, Sum, Mean float64
	Earliest, Latest    time.Time
}

// eachScore visits the score of each of a node's rows that has one.
func (x *Run) eachScore(n *node, field *state.Field, visit func(score uint64)) {
	m := x.asList(x.evaluate(x.both(n, x.ofSet(field.Members()), true)))
	defer x.giveBack(m.own)
	for start := 0; start < len(m.rows) && !x.stopped(); start += siftRows {
		x.gathered = field.Scores.Gather(x.gathered, m.rows[start:min(start+siftRows, len(m.rows))])
		x.work.RowsScored += len(x.gathered)
		for _, score := range x.gathered {
			visit(score)
		}
	}
}

// Summarize describes a field's scores among the matches.
func (x *Run) Summarize(where *expr.Filter, name string) (s Summary, err error) {
	n := x.filter(where)
	field, err := x.v.Field(name)
	if err = cmp.Or(x.err, err); err != nil {
		return s, err
	}
	if !field.Kind.Scored() {
		return s, fault.Query("cannot summarize %q, a %s field: it takes a number or a time", name, field.Kind)
	}
	lowest, highest, sum := uint64(math.MaxUint64), uint64(0), adder{of: field.Type}
	x.eachScore(n, field, func(score uint64) {
		s.Count, lowest, highest = s.Count+1, min(lowest, score), max(highest, score)
		sum.add(score)
	})
	if s.Count == 0 || x.err != nil {
		return Summary{}, x.err
	}
	s.Min, s.Max, s.Sum = value.Approximate(field.Type, lowest), value.Approximate(field.Type, highest), sum.total(s.Count)
	s.Mean = s.Sum / float64(s.Count)
	if field.Type == value.Time {
		s.Earliest, s.Latest = time.UnixMicro(value.Micros(lowest)).UTC(), time.UnixMicro(value.Micros(highest)).UTC()
	}
	return s, nil
}

// An adder adds integers exactly, in 128 bits, and floats with Neumaier's compensation.
type adder struct {
	of        value.Type
	high, low uint64
	sum, lost float64
}

func (a *adder) add(score uint64) {
	if a.of != value.Float {
		var carry uint64
		a.low, carry = bits.Add64(a.low, score, 0)
		a.high += carry
		return
	}
	f := value.Approximate(a.of, score)
	sum := a.sum + f
	if math.Abs(a.sum) >= math.Abs(f) {
		a.lost += a.sum - sum + f
	} else {
		a.lost += f - sum + a.sum
	}
	a.sum = sum
}

func (a *adder) total(count int) float64 {
	if a.of == value.Float {
		if math.IsNaN(a.lost) || math.IsInf(a.lost, 0) { // an infinity was added or reached
			return a.sum
		}
		return a.sum + a.lost
	}
	exact := new(big.Int).SetUint64(a.high)
	exact.Lsh(exact, 64).Add(exact, new(big.Int).SetUint64(a.low))
	if a.of != value.Uint {
		exact.Sub(exact, new(big.Int).Lsh(big.NewInt(int64(count)), 63)) // each score is its value plus 2^63
	}
	total, _ := exact.Float64()
	if a.of == value.Time {
		return total / 1e6
	}
	return total
}
