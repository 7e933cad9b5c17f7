package weighted

import (
	"math"

	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/engine/internal/expr"
	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/match"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/sorted"
)

// A weight is 0 or lies between these, and no number that is averaged is larger. No square can then overflow.
const (
	minWeight = 1e-50
	maxWeight = 1e50
)

func validWeight(w float64) bool { return w == 0 || minWeight <= w && w <= maxWeight }

// Weights are those of a number field. With no field, every respondent weighs 1.
type Weights struct {
	Field *field.Field
}

// read returns the weights of some rows as the scores of floats, reusing the space of dst.
func (w Weights) read(dst []uint64, rows []uint32) []uint64 {
	if w.Field == nil {
		dst = resized(dst, rows)
		one := value.SumScore(1)
		for i := range dst {
			dst[i] = one
		}
		return dst
	}
	dst = w.Field.Scores().GatherAscending(dst, rows)
	if w.Field.Type != value.Float {
		for i, score := range dst {
			dst[i] = value.SumScore(value.Approximate(w.Field.Type, score))
		}
	}
	return dst
}

// requireAll fails the query unless each of a node's rows has a weight.
func (w Weights) requireAll(n *match.Node) {
	env := n.Env()
	if w.Field == nil || env.Covers(w.Field.Members()) {
		return
	}
	if missing := n.Count() - match.CountBoth(n, match.OfSet(env, w.Field.Members())); missing > 0 {
		env.Fail(fault.Query("the weight %s is missing for %d of the respondents; give them one, or keep them out with the filter %s",
			fault.Quote(w.Field.Name), missing, expr.Has(w.Field.Name)))
	}
}

func (w Weights) invalid(weight float64) error {
	return fault.Query("a respondent has %g as the weight %s, which must be 0 or from %g to %g", weight, fault.Quote(w.Field.Name), minWeight, maxWeight)
}

// extremes returns the least and the greatest weight above 0 in the whole collection. It reports false
// if there is none, or if any weight is not valid.
func (w Weights) extremes(env *exec.Env) (least, greatest float64, valid bool) {
	if w.Field == nil {
		return 1, 1, true
	}
	scores := w.Field.Scores()
	first := func(span sorted.Span, descending bool) float64 {
		found := math.NaN()
		scores.Order(env.IDs).Scan(span, descending, func(b sorted.Block) bool {
			row := b.Rows[0]
			if descending {
				row = b.Rows[len(b.Rows)-1]
			}
			score, _ := scores.Score(row)
			found = value.Approximate(w.Field.Type, score)
			return false
		})
		return found
	}
	positive, _ := value.Compare(w.Field.Type, value.Above, value.Of(0)) // Every number compares with 0.
	least = first(match.SpanOf(positive), false)
	greatest = first(sorted.Span{}, true)
	return least, greatest, first(sorted.Span{}, false) >= 0 && validWeight(least) && validWeight(greatest)
}
