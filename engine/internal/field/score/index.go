package score

import (
	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/engine/internal/expr"
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/match"
	"github.com/shortlist/shortlist/engine/internal/mutation"
	"github.com/shortlist/shortlist/engine/internal/order"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

// A scoreIndex keeps the rows that have a score in order of it.
type scoreIndex struct {
	def    *field.Def
	scores sorted.Set
}

func (x *scoreIndex) Clone() field.Index { return new(*x) }

func (x *scoreIndex) Apply(edit *index.Edit, batch field.Batch) error {
	for _, w := range batch.Writes {
		cells := w.CellsOf(batch.Position)
		if len(cells) > 0 {
			x.scores.Put(edit, batch.IDs, w.Row, cells[0].Value.N)
		} else if w.Kind != mutation.Set {
			x.scores.Remove(edit, batch.IDs, w.Row)
		}
	}
	return nil
}

func (x *scoreIndex) Bytes() int { return x.scores.Bytes() }

func (x *scoreIndex) Members() index.Set { return x.scores.Members() }

func (x *scoreIndex) Scores() *sorted.Set { return &x.scores }

func (x *scoreIndex) SortKey() order.Key { return order.OfScores(&x.scores) }

// Condition offers comparisons, and the name alone, which asks for any score.
func (x *scoreIndex) Condition(env *exec.Env, f *expr.Filter) (*match.Node, error) {
	if f.Op == expr.OpName {
		return match.OfSet(env, x.Members()), nil
	}
	if f.Op != expr.OpCompare {
		return nil, field.ErrUnsupported
	}
	var space [4]value.Range // most conditions have few values, whose ranges then stay on the stack
	ranges := space[:0]
	for _, v := range f.Values {
		within, err := value.Compare(x.def.Type, f.Relation, v)
		if err != nil {
			return nil, err
		}
		ranges = append(ranges, within)
	}
	return match.OfRanges(env, &x.scores, ranges), nil
}

func (x *scoreIndex) EachValue(_ *exec.Env, rows []uint32, visit func(row uint32, text string)) {
	for _, row := range rows {
		if score, found := x.scores.Score(row); found {
			visit(row, value.OfScore(x.def.Type, score).String())
		}
	}
}
