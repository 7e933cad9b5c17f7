package plan

import (
	"math"

	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/sorted"
)

// A route is the stretch of a stored order in which all the matches lie.
type route struct {
	order      sorted.Order
	span       sorted.Span
	length     int // rows in the span
	descending bool
}

// route returns where to walk. Only an order by id or by one score has a route.
func (x *Run) route(n *node, o ordering) (r route, found bool) {
	var start sorted.Position
	switch field := o.scoreField(); {
	case len(o.keys) == 0:
		r = route{order: x.v.IDs.Order(), length: x.v.Live.Len(), descending: o.descending}
	case field == nil:
		return r, false
	default:
		r = route{order: field.Scores.Order(&x.v.IDs), length: field.Members().Len(), descending: o.descending}
		if bound := boundOn(n, field); bound != nil {
			r.span, r.length = bound.span(), bound.size
		}
		r.trim(n, field)
		if o.after != nil {
			start.Score = o.after[0].N
		}
	}
	if o.after == nil {
		return r, true
	}
	if start.Key = o.after[len(o.keys)].Key; o.descending {
		r.span = r.span.Before(start)
	} else {
		r.span = r.span.After(start)
	}
	return r, true
}

// trim cuts from the route an end that the node excludes, as a feed does the posts dated in the future.
func (r *route) trim(n *node, field *state.Field) {
	for _, part := range n.none {
		switch {
		case part.scores != &field.Scores:
		case part.within.High == math.MaxUint64:
			r.span = r.span.Before(sorted.Position{Score: part.within.Low})
		case part.within.Low == 0:
			r.span = r.span.From(sorted.Position{Score: part.within.High + 1})
		}
	}
}

// boundOn returns the range of a field's scores that all of a node's rows lie in, if it has one.
// A settled node still holds the range or the parts that it was made from.
func boundOn(n *node, field *state.Field) *node {
	switch {
	case field == nil:
	case n.scores == &field.Scores:
		return n
	case n.conjunctive:
		for _, part := range n.all {
			if part.scores == &field.Scores {
				return part
			}
		}
	}
	return nil
}

// expected is how many rows a walk would test if the matches were spread evenly.
func (x *Run) expected(n *node, r route) cost {
	return cost(r.length) * min(1, (cost(x.skip)+cost(x.want))/cost(max(1, n.size)))
}

// sortCost is the cost of keeping the best of some candidates, once they are scored.
func (x *Run) sortCost(candidates float64) cost {
	return min(candidates, 4*(cost(x.skip)+cost(x.want))) * sortRow
}

func (x *Run) pickCost(n *node) cost {
	picking := cost(n.size)*(listRow+pickRow) + x.sortCost(float64(n.size))
	if !x.lists(n) {
		picking += passCost(n.first, n.last)
	}
	return picking
}

func (x *Run) scanCost(n *node, r route) cost {
	scan := seekOrder + x.expected(n, r)*probeWords
	if n.kind == listed {
		scan += cost(n.size)*listRow + 2*passCost(n.first, n.last)
	}
	return scan
}

// alternatives returns the cost of a walk, and that of the better of the other plans.
func (x *Run) alternatives(n *node, r route) (walking, otherwise cost) {
	return x.expected(n, r) * n.probe, n.fill + min(x.scanCost(n, r), x.pickCost(n))
}

// total returns the exact number of matches, keeping them if the page is likely to need them.
func (x *Run) total(n *node, o ordering) int {
	if x.countList(n); n.exact {
		return n.size
	}
	storing := 2 * passCost(n.first, n.last)
	if r, found := x.route(n, o); x.want > 0 && (!found || x.expected(n, r)*n.probe >= storing+min(x.scanCost(n, r), x.pickCost(n))) {
		x.settle(n)
	}
	return x.count(n)
}

// count returns the exact number of matches, without storing them if one fused pass can tell.
func (x *Run) count(n *node) int {
	x.countList(n)
	countable := n.kind == intersection && n.fused
	for part := range n.parts {
		countable = countable && isWords(part)
	}
	if !n.exact && !countable {
		x.settle(n)
	}
	if n.exact {
		return n.size
	}
	b := x.borrow()
	n.size, n.exact = b.words.Count(x.denseParts(n)), true
	x.giveBack(b)
	x.note("count %d matches in one fused pass", n.size)
	return n.size
}

// take adds to the page from the matches that have a place in a stored order, by the plan that looks
// cheapest. Estimates lie when the matches sit at the far end of the order, so a walk may only
// spend what the next plan would. That bounds the whole at a few times the best plan's cost.
func (x *Run) take(n *node, o ordering) {
	if n.size == 0 || x.stopped() {
		return
	}
	r, _ := x.route(n, o)
	switch unlimited := math.Inf(1); {
	case x.force == Pick:
	case x.force == Walk:
		x.walk(Walk, n, r, unlimited)
		return
	case x.force == Scan:
		x.densify(n)
		x.walk(Scan, n, r, unlimited)
		return
	case x.force == Head:
		if x.measure(n); banded(n) == nil {
			x.settle(n)
		}
		if x.takeHead(n, r, o, unlimited) {
			return
		}
	case x.isEverything(n):
		x.walk(Walk, n, r, unlimited)
		return
	default:
		if n.rough() {
			// Try the guess, but give up long before a pick's cost: the authors may all be dormant.
			walking, otherwise := x.alternatives(n, r)
			if seekOrder+walking < min(otherwise, n.opening) && x.walk(Walk, n, r, min(4*walking+siftRows*n.probe, otherwise)) {
				return
			}
			x.measure(n)
		}
		walking, otherwise := x.alternatives(n, r)
		if x.takeHead(n, r, o, min(seekOrder+walking, otherwise)) {
			return
		}
		if !n.settled() {
			if seekOrder+walking < otherwise && x.walk(Walk, n, r, walking+otherwise) {
				return
			}
			x.settle(n)
		}
		if picking := x.pickCost(n); x.scanCost(n, r) < picking {
			if x.densify(n); x.walk(Scan, n, r, picking) {
				return
			}
		}
	}
	if field := o.scoreField(); field != nil && field.Members().Len() < x.v.Live.Len() {
		x.settle(n)
		n = x.both(n, x.ofSet(field.Members()), true)
	}
	x.pick(n, o)
}
