package engine

import (
	"cmp"

	"github.com/shortlist/shortlist/engine/internal/expr"
	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/plan"
)

// A Query asks for one page of ids. The zero Query asks for the first 20 of all, in order of id.
type Query struct {
	Where Filter
	Order Order
	// Offset is how many matches to pass over. No offset is too deep.
	Offset int
	// Limit is the most ids to return. Zero means 20.
	Limit int
	// SkipTotal saves counting all the matches when only the page is needed.
	SkipTotal bool
}

// A Page is the answer to a [Query].
type Page[K ID] struct {
	// IDs is never nil, and belongs to the caller.
	IDs []K
	// Total is the exact number of matches on all pages, or -1 with SkipTotal.
	Total int
}

// An Order says which items come first. The zero Order is by ascending id.
//
// Every order is total, and the same after a restart or a rebuild: ties are in order of id, in the
// direction of the key. Ordering never filters: items without the score come last in both directions.
type Order struct {
	keys expr.Order
}

// Asc orders by a number or a time, lowest first.
func Asc(field string) Order { return Order{expr.Order{{Field: field}}} }

// Desc orders by a number or a time, highest first.
func Desc(field string) Order { return Order{expr.Order{{Field: field, Descending: true}}} }

// Intersect returns the query for set names in the style of Redis's ZINTERSTORE:
//
//	Intersect("-weekly", "locale:fr-FR", "active")
//
// "field:value" keeps the items with that value, which runs to the end of the name, and a flag's
// name keeps those that have it set. A score's name keeps the items that have it and orders by it,
// descending after a minus. Several scores, which must agree in direction, add up as floats.
func Intersect(names ...string) Query {
	where, order := expr.Intersect(names)
	return Query{Where: Filter{where}, Order: Order{order}}
}

const defaultLimit = 20

func (q *Query) plan(force plan.Plan) (plan.Query, error) {
	if q.Offset < 0 {
		return plan.Query{}, fault.Query("the offset %d is negative", q.Offset)
	}
	if q.Limit < 0 {
		return plan.Query{}, fault.Query("the limit %d is negative", q.Limit)
	}
	return plan.Query{
		Where: q.Where.expr, Order: q.Order.keys,
		Offset: q.Offset, Limit: cmp.Or(q.Limit, defaultLimit), SkipTotal: q.SkipTotal, Force: force,
	}, nil
}
