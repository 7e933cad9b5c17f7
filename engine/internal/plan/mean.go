package plan

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/shortlist/shortlist/engine/internal/expr"
	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/schema"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/sorted"
)

// Mean returns how many matches answered a measure, and the mean of their answers, or 0 if none did.
func (x *Run) Mean(where *expr.Filter, measure string) (base int, mean float64, err error) {
	if def, _ := x.v.Schema.Definition(measure); def.Kind == schema.Number {
		s, err := x.Summarize(where, measure)
		return s.Count, s.Mean, err
	}
	n, q := x.filter(where), x.measureNamed(measure)
	if x.err != nil {
		return 0, 0, x.err
	}
	answers, base := x.given(n, q)
	synonyms, err := q.synonyms()
	if x.fail(err); x.err != nil || base == 0 {
		return 0, 0, x.err
	}
	// Floats are added in the order of values, so that the result does not depend on their numbers.
	slices.SortStableFunc(answers, func(a, b answer) int { return a.key.Compare(b.key) })
	numbers, sum, given := make([]float64, len(answers)), 0.0, 0
	for i, a := range answers {
		meanings := append(slices.Clip(synonyms[a.key]), a.key)
		at := slices.IndexFunc(meanings, func(key sorted.Key) (ok bool) {
			numbers[i], ok = decimal(value.OfTag(key).String())
			return ok
		})
		if at < 0 {
			return 0, 0, fault.Query("cannot take the mean of %s: the answer %s is not a number; equate it with one, or leave it out of the scope",
				fault.Quote(measure), fault.Quote(value.OfTag(a.key).String()))
		}
		x.drawOn(q, meanings[at], answers[i:i+1])
		sum, given = sum+float64(numbers[i]*float64(a.count)), given+a.count
	}
	if given > base {
		sum = x.sumOfMeans(n, q, answers, numbers)
	}
	return base, sum / float64(base), x.err
}

// decimal reads a number written plainly. Its length bounds it, so that no sum can overflow.
func decimal(text string) (float64, bool) {
	if len(text) > 64 || strings.Trim(text, "+-.0123456789") != "" || strings.ContainsAny(text, "eExX_") {
		return 0, false
	}
	number, err := strconv.ParseFloat(text, 64)
	return number, err == nil
}

// sumOfMeans gives each row one vote: the mean of the distinct numbers that it answered.
func (x *Run) sumOfMeans(n *node, q *question, answers []answer, numbers []float64) (sum float64) {
	type vote struct {
		row    uint32
		number float64
	}
	var votes []vote
	for i := range answers {
		m := x.asList(x.evaluate(x.both(n, x.ofAnswers(q, answers[i:i+1]), true)))
		for _, row := range m.rows {
			votes = append(votes, vote{row, numbers[i]})
		}
		x.giveBack(m.own)
	}
	slices.SortFunc(votes, func(a, b vote) int { return cmp.Or(x.v.IDs.Compare(a.row, b.row), cmp.Compare(a.number, b.number)) })
	for votes = slices.Compact(votes); len(votes) > 0; {
		own, count := 0.0, 0
		for ; count < len(votes) && votes[count].row == votes[0].row; count++ {
			own += votes[count].number
		}
		sum, votes = sum+own/float64(count), votes[count:]
	}
	return sum
}
