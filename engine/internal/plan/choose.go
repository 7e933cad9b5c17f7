package plan

import (
	"math"

	"github.com/shortlist/shortlist/sorted"
)

// A route is the stretch of a stored order in which all the matches lie.
type route struct {
	order      sorted.Order
	span       sorted.Span
	length     int // rows in the span
	descending bool
	narrowed   bool // the filter bounds the score, so no unscored row matches
}

// route returns where to walk. An order by a sum is stored nowhere and has no route.
func (x *Run) route(n *node, o ordering) (r route, found bool) {
	if o.terms != nil {
		return r, false
	}
	if o.field == nil {
		return route{order: x.v.IDs.Order(), length: x.v.Live.Len(), descending: o.descending}, true
	}
	scores := &o.field.Scores
	r = route{order: scores.Order(&x.v.IDs), length: scores.Members().Len(), descending: o.descending}
	narrow := func(part *node) {
		// A settled node still holds the range or parts that it was made from.
		if part.scores == scores {
			r.span, r.length, r.narrowed = part.span(), part.size, true
		}
	}
	if narrow(n); n.conjunctive {
		for _, part := range n.all {
			narrow(part)
		}
	}
	return r, true
}

// expected is how many rows a walk would test if the matches were spread evenly.
func (x *Run) expected(n *node, r route) cost {
	return cost(r.length) * min(1, (cost(x.skip)+cost(x.want))/cost(max(1, n.size)))
}

func (x *Run) pickCost(n *node) cost {
	kept := min(cost(n.size), 4*(cost(x.skip)+cost(x.want)))
	return cost(n.size)*(listRow+pickRow) + kept*sortRow + passCost(n.first, n.last)
}

func (x *Run) scanCost(n *node, r route) cost {
	scan := seekOrder + x.expected(n, r)*probeWords
	if n.kind == listed {
		scan += cost(n.size)*listRow + 2*passCost(n.first, n.last)
	}
	return scan
}

// total returns the exact number of matches, keeping them if the page is likely to need them.
func (x *Run) total(n *node, o ordering) int {
	if n.exact {
		return n.size
	}
	countable := n.kind == intersection && n.fused
	for part := range n.parts {
		countable = countable && isWords(part)
	}
	if r, found := x.route(n, o); countable && x.want > 0 {
		storing := 2 * passCost(n.first, n.last)
		countable = found && x.expected(n, r)*n.probe < storing+min(x.scanCost(n, r), x.pickCost(n))
	}
	if !countable {
		x.settle(n)
		return n.size
	}
	b := x.borrow()
	n.size, n.exact = b.words.Count(x.denseParts(n)), true
	x.giveBack(b)
	x.note("count %d matches in one fused pass", n.size)
	return n.size
}

// emit adds the node's part of the page. Items without the score come last, in order of id.
func (x *Run) emit(n *node, o ordering) {
	x.take(n, o)
	if o.field == nil || x.want == 0 || o.field.Members().Len() == x.v.Live.Len() {
		return
	}
	if r, _ := x.route(n, o); !r.narrowed {
		x.take(x.both(n, x.ofSet(o.field.Members()), false), ordering{descending: o.descending})
	}
}

// take adds to the page from the matches that the ordering gives a place, by the plan that looks
// cheapest. Estimates lie when the matches sit at the far end of the order, so a walk may only
// spend what the next plan would. That bounds the whole at a few times the best plan's cost.
func (x *Run) take(n *node, o ordering) {
	if n.size == 0 || x.stopped() {
		return
	}
	r, found := x.route(n, o)
	switch unlimited := math.Inf(1); {
	case !found || x.force == Pick:
	case x.force == Walk:
		x.walk(Walk, n, r, unlimited)
		return
	case x.force == Scan:
		x.densify(n)
		x.walk(Scan, n, r, unlimited)
		return
	case x.isEverything(n):
		x.walk(Walk, n, r, unlimited)
		return
	default:
		if !n.settled() {
			walking, otherwise := x.expected(n, r)*n.probe, n.fill+min(x.scanCost(n, r), x.pickCost(n))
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
	x.settle(n)
	x.pick(n, o)
}
