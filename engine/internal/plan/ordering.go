package plan

import (
	"cmp"
	"slices"

	"github.com/shortlist/shortlist/engine/internal/expr"
	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/engine/internal/value"
)

// An ordering is an order resolved against a version: by one score, by a sum of several, or else
// by id alone. Ties are in order of id, in the same direction.
type ordering struct {
	field      *state.Field
	terms      []term // in order of name
	descending bool
}

type term struct {
	field  *state.Field
	weight float64
}

func (x *Run) ordering(order expr.Order) ordering {
	if len(order) == 0 {
		return ordering{}
	}
	key := order[0]
	if key.Kind == expr.BySetNames {
		return x.bySetNames(key.Terms)
	}
	field, err := x.v.Field(key.Field)
	if x.fail(err); err == nil && !field.Kind.Scored() {
		x.fail(fault.Query("cannot order by %q, a %s field", key.Field, field.Kind))
	}
	return ordering{field: field, descending: key.Descending}
}

func (x *Run) bySetNames(names []expr.Term) (o ordering) {
	scores := 0
	for _, name := range names {
		field, err := x.v.Field(name.Field)
		switch descending := name.Weight < 0; {
		case err != nil:
			x.fail(err)
		case !field.Kind.Scored() && descending:
			x.fail(fault.Query("%q is a %s field, and only a score's name can follow a minus", name.Field, field.Kind))
		case !field.Kind.Scored():
		case scores > 0 && descending != o.descending:
			x.fail(fault.Query("%q and %q add up, so write both with a minus or neither", o.field.Name, name.Field))
		default:
			if scores++; scores == 2 {
				o.terms = append(o.terms, term{o.field, 1})
			}
			if scores >= 2 {
				o.terms = append(o.terms, term{field, 1})
			}
			o.field, o.descending = field, descending
		}
	}
	if scores >= 2 {
		o.field = nil
		slices.SortFunc(o.terms, func(a, b term) int { return cmp.Compare(a.field.Name, b.field.Name) })
	}
	return o
}

// sortKeys returns a number for each row that orders them, ties aside. The rows must have a score
// if the ordering is by one.
func (x *Run) sortKeys(o ordering, rows []uint32) []uint64 {
	if o.field != nil {
		x.gathered = o.field.Scores.Gather(x.gathered, rows)
		return x.gathered
	}
	if o.terms == nil {
		x.gathered = slices.Grow(x.gathered[:0], len(rows))[:len(rows)]
		for i, row := range rows {
			x.gathered[i] = x.v.IDs.Rank(row)
		}
		return x.gathered
	}
	x.sums = slices.Grow(x.sums[:0], len(rows))[:len(rows)]
	clear(x.sums)
	for _, t := range o.terms {
		x.gathered = t.field.Scores.Gather(x.gathered, rows)
		members := t.field.Members()
		for i, score := range x.gathered {
			if members.Contains(rows[i]) {
				// The conversion forbids a fused multiply-add, which would round differently by processor.
				x.sums[i] += float64(t.weight * value.Approximate(t.field.Type, score))
			}
		}
	}
	for i, sum := range x.sums {
		x.gathered[i] = value.SumScore(sum)
	}
	return x.gathered
}
