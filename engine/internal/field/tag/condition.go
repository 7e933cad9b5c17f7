package tag

import (
	"fmt"

	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/engine/internal/expr"
	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/match"
	"github.com/shortlist/shortlist/engine/internal/tuning"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/sorted"
)

// Condition offers equality with any of some values, a flag's name alone, and ranges of whole numbers.
func (x *tagIndex) Condition(env *exec.Env, f *expr.Filter) (*match.Node, error) {
	if values, ok := x.def.EqualTo(f); ok {
		return x.equalTo(env, values)
	}
	if f.Op == expr.OpCompare {
		return x.inRange(env, f.Relation, f.Values[0])
	}
	return nil, field.ErrUnsupported
}

func (x *tagIndex) equalTo(env *exec.Env, values []value.Value) (*match.Node, error) {
	if len(values) == 1 {
		return x.equalToOne(env, values[0])
	}
	list := exec.Alloc[keyList](env)
	list.dictionary = &x.postings.Values
	var err error
	list.keys, err = x.def.AppendTagKeys(env, list.keys, values)
	if err != nil {
		return nil, err
	}
	return x.AnyIn(env, list), nil
}

// equalToOne is equalTo for the commonest condition of all, which needs no lists.
func (x *tagIndex) equalToOne(env *exec.Env, v value.Value) (*match.Node, error) {
	key, present, err := value.Tag(x.def.Type, x.def.Fold, v)
	if err != nil {
		return nil, err
	}
	code, found := x.postings.Values.Row(key)
	if !present || !found {
		return match.Nothing(env), nil
	}
	if set := x.postings.Set(code); set.Dense() != nil {
		return match.OfSet(env, set), nil
	}
	return x.AnyOf(env, []uint32{code}), nil
}

func (x *tagIndex) inRange(env *exec.Env, relation value.Relation, bound value.Value) (*match.Node, error) {
	if err := x.checkWholeNumbers(); err != nil {
		return nil, err
	}
	within, err := value.IntegerTags(relation, bound)
	if err != nil {
		return nil, err
	}
	return x.between(env, within), nil
}

// checkWholeNumbers refuses a field that holds any other value, which a range would silently leave out.
func (x *tagIndex) checkWholeNumbers() error {
	if x.def.Type == value.Bool || x.def.Type == value.UUID {
		return fmt.Errorf("a range needs whole numbers, and its values are of type %s", x.def.Type)
	}
	var err error
	x.postings.Values.Order().Scan(value.TextTags(), false, func(b sorted.Block) bool {
		err = fmt.Errorf("a range needs whole numbers, and it holds %s", fault.Quote(x.text(b.Rows[0])))
		return false
	})
	return err
}

func (x *tagIndex) AnyOf(env *exec.Env, codes []uint32) *match.Node {
	c := x.newAnyOf(env)
	c.Codes = append(c.Codes, codes...)
	return c.Node(env, c)
}

func (x *tagIndex) AnyIn(env *exec.Env, values field.ValueSet) *match.Node {
	c := x.newAnyOf(env)
	if values.Len() >= tuning.LazyListFrom && !x.setsOnly {
		c.pending = values
		return match.New(env, c)
	}
	c.Codes = values.AppendCodes(env, c.Codes)
	return c.Node(env, c)
}

// guess estimates the rows of so many values without opening their sets. It takes each to be of average size.
func (x *tagIndex) guess(values int) match.Estimate {
	share := min(1, float64(values)/float64(x.postings.Values.Len()))
	e := match.Estimate{
		Size:       max(1, int(share*float64(x.members.Len()))),
		ProbeCost:  x.probeCost(),
		RefineCost: float64(values) * tuning.OpenSet,
	}
	e.First, e.Last = x.members.Bounds()
	e.FindCost = e.RefineCost + float64(e.Size)*tuning.ListRow
	return e
}
