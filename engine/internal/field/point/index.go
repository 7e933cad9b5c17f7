package point

import (
	"errors"
	"fmt"

	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/engine/internal/expr"
	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/field/score"
	"github.com/shortlist/shortlist/engine/internal/match"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

// A pointIndex keeps each row's point as a score, which is the point's code.
type pointIndex struct{ score.Storage }

func newIndex(_ *field.Def, codes sorted.Set) field.Index {
	return &pointIndex{score.Storage{Set: codes}}
}

func (x *pointIndex) Clone() field.Index { return new(*x) }

func (x *pointIndex) Members() index.Set { return x.Set.Members() }

func (x *pointIndex) EachValue(_ *exec.Env, rows []uint32, visit func(row uint32, text string)) {
	for _, row := range rows {
		if code, found := x.Set.Score(row); found {
			visit(row, decode(code).latLng().String())
		}
	}
}

// Condition offers circles, boxes, exact places, and the name alone, which asks for any place.
func (x *pointIndex) Condition(env *exec.Env, f *expr.Filter) (*match.Node, error) {
	var area shape
	var err error
	switch f.Op { //nolint:exhaustive // a point offers no other form
	case expr.OpWithin:
		area, err = newCircle(f.Area.Centre, f.Area.Metres)
	case expr.OpInBox:
		area, err = newBox(f.Area.SouthWest, f.Area.NorthEast)
	case expr.OpCompare:
		return x.atAny(env, f)
	case expr.OpName:
		return match.OfSet(env, x.Members()), nil
	default:
		return nil, field.ErrUnsupported
	}
	if err != nil {
		return nil, err
	}
	return newCondition(env, &x.Set, area), nil
}

// atAny returns the node for the rows at any of some places, which are written as EachValue writes them.
func (x *pointIndex) atAny(env *exec.Env, f *expr.Filter) (*match.Node, error) {
	if f.Relation != value.Equal {
		return nil, errors.New("places have no order; ask for those within a circle or a box")
	}
	var ranges []value.Range
	for _, v := range f.Values {
		place, ok := expr.ParseLatLng(v.String())
		if !ok {
			return nil, fmt.Errorf(`%s is no place; write one in quotes, as "48.85,2.35", or an area, as within(48.85,2.35,25km)`, fault.Quote(v.String()))
		}
		p, err := pointAt(place)
		if err != nil {
			return nil, err
		}
		ranges = append(ranges, value.Range{Low: p.code(), High: p.code()})
	}
	return match.OfRanges(env, &x.Set, ranges), nil
}
