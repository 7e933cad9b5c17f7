package score

import (
	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/engine/internal/expr"
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/match"
	"github.com/shortlist/shortlist/engine/internal/order"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

// A Reader answers queries about a sorted set of scores. Other kinds that keep such a set can use it too.
type Reader struct {
	def    *field.Def
	scores *sorted.Set
}

// NewReader returns the reader of a field's scores.
func NewReader(def *field.Def, scores *sorted.Set) Reader { return Reader{def: def, scores: scores} }

// Members implements [field.Reader].
func (r Reader) Members() index.Set { return r.scores.Members() }

// Scores implements [field.Scored].
func (r Reader) Scores() *sorted.Set { return r.scores }

// SortKey implements [field.Sortable].
func (r Reader) SortKey() order.Key { return order.OfScores(r.scores) }

// Condition offers comparisons, ranges as text, and the name alone, which asks for any score.
func (r Reader) Condition(env *exec.Env, f *expr.Filter) (*match.Node, error) {
	if f.Op == expr.OpName {
		return match.OfSet(env, r.Members()), nil
	}
	if f.Op != expr.OpCompare {
		return nil, field.ErrUnsupported
	}
	var space [4]value.Range // most conditions have few values, whose ranges then stay on the stack
	ranges := space[:0]
	for _, v := range f.Values {
		within, err := value.Matching(r.def.Type, f.Relation, v)
		if err != nil {
			return nil, err
		}
		ranges = append(ranges, within)
	}
	return match.OfRanges(env, r.scores, ranges), nil
}

// EachValue implements [field.Reader].
func (r Reader) EachValue(_ *exec.Env, rows []uint32, visit func(row uint32, text string)) {
	for _, row := range rows {
		if score, found := r.scores.Score(row); found {
			visit(row, value.OfScore(r.def.Type, score).String())
		}
	}
}
