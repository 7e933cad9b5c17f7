package plan

import (
	"math"

	"github.com/shortlist/shortlist/engine/internal/expr"
	"github.com/shortlist/shortlist/engine/internal/value"
)

// A Query asks for one page.
type Query struct {
	Where         *expr.Filter
	Order         expr.Order
	After         string
	Offset, Limit int // not negative; a Limit of 0 asks for no rows
	SkipTotal     bool
	Facets        []Facet
	OnlyRows      bool // Facets narrow but are not counted, and no cursor is made
	Cap           Cap
}

// A Result is valid until its Run is closed.
type Result struct {
	Rows   []uint32
	Total  int // -1 with SkipTotal
	Next   string
	Facets [][]ValueCount // in the query's order
}

// A prepared is a query resolved against a version.
type prepared struct {
	where   *node
	matches *node // where, narrowed by the facets' choices
	order   ordering
	facets  []facet
	cap     *capper
}

func (x *Run) prepare(q *Query) (p prepared) {
	p.where = x.filter(q.Where)
	p.order = x.resume(q, x.ordering(q.Order))
	p.cap, p.matches = x.capper(q.Cap, p.order), p.where
	if p.facets = x.facets(q.Facets); p.facets != nil && x.err == nil {
		p.matches = x.narrowed(p.where, p.facets, nil)
	}
	return p
}

// Find returns a page of rows, and whatever else the query asks for.
func (x *Run) Find(q Query) (Result, error) {
	p := x.prepare(&q)
	if x.err != nil {
		return Result{}, x.err
	}
	r := Result{Total: -1}
	if p.facets != nil && !q.OnlyRows {
		r.Facets = x.countFacets(p.where, p.matches, p.facets)
	}
	// One row more than the page tells whether there is another.
	items := x.v.Live.Len()
	x.page, x.skip, x.want = x.page[:0], min(q.Offset, items), min(q.Limit, items-1)+oneIf(q.Limit > 0)
	switch {
	case q.SkipTotal:
	case p.cap != nil:
		r.Total = x.cappedTotal(p.matches, p.cap)
	default:
		r.Total = x.total(p.matches, p.order)
	}
	// Knowing that no more can come lets a plan stop early.
	if p.matches.exact {
		items = p.matches.size
	}
	switch x.want = min(x.want, items-x.skip); {
	case x.want <= 0:
	case p.cap != nil:
		x.emitCapped(p.matches, p.order, p.cap)
	default:
		x.emit(p.matches, p.order)
	}
	if x.err != nil {
		return Result{}, x.err
	}
	if r.Rows = x.page[:min(q.Limit, len(x.page))]; len(x.page) > q.Limit && !q.OnlyRows {
		r.Next = x.cursorAt(&q, p.order, r.Rows[q.Limit-1])
	}
	return r, nil
}

// Rank returns an item's position among the matches, from 0. The query's paging has no part in it.
func (x *Run) Rank(q Query, id value.Value) (position int, found bool, err error) {
	q.After = ""
	p := x.prepare(&q)
	rows, err := x.rowsOf([]value.Value{id})
	if x.fail(err); x.err != nil || len(rows) == 0 {
		return 0, false, x.err
	}
	row := rows[0]
	if one := []uint32{row}; len(x.sift(one, one, p.matches, true)) == 0 {
		return 0, false, x.err
	}
	if p.cap != nil {
		p.order.after = x.appendPosition(nil, p.order, row)
		upTo := p.order
		x.eachCapped(p.matches, p.order.fromTheTop(), p.cap, 64, func(next uint32) bool {
			found = next == row
			position += oneIf(!found)
			return !found && !x.follows(upTo, next)
		})
		return position * oneIf(found), found && x.err == nil, x.err
	}
	// Pass over everything after the item: what is left of the offset tells how much that was.
	const endless = math.MaxInt32
	total := x.count(p.matches)
	p.order.after = x.appendPosition(nil, p.order, row)
	x.page, x.skip, x.want = x.page[:0], endless, 1
	if x.emit(p.matches, p.order); x.err != nil {
		return 0, false, x.err
	}
	return total - 1 - (endless - x.skip), true, nil
}
