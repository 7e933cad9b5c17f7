package plan

import (
	"math"
	"slices"

	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/sorted"
)

// A route is the stretch of a stored order in which all the matches lie.
type route struct {
	order      sorted.Order
	span       sorted.Span
	length     int     // rows in the span
	share      float64 // of the matches that are expected in it
	descending bool
	bound      *node // the range of scores that the span stands for, if any

	// What is learnt of it along the way.
	progress        // of the walks that were given up, as far as the next need not repeat it
	failed    bool  // whether the last of them was given up for lack of matches
	wasted    cost  // by all of them
	headless  bool  // the page has proved not to lie in its head
	rowCost   cost  // of passing a row with the matches at hand as words; 0 until needed
	remainder *node // the filter less the bound; nil until needed
}

// A progress is a stretch from the start of a route whose matches all lie before the page.
type progress struct {
	passed, seen int    // rows, and matches among them
	edge         uint32 // its last row, if any
}

// ahead returns the span that no walk has passed.
func (r *route) ahead() sorted.Span {
	switch {
	case r.passed == 0:
		return r.span
	case r.descending:
		return r.span.Before(r.order.Position(r.edge))
	}
	return r.span.After(r.order.Position(r.edge))
}

// route returns where to walk. Only an order by id or by one score has a route.
func (x *Run) route(n *node, o ordering) (r route, found bool) {
	var start sorted.Position
	switch field := o.scoreField(); {
	case len(o.keys) == 0:
		r = route{order: x.v.IDs.Order(), length: x.v.Live.Len(), share: 1, descending: o.descending}
	case field == nil:
		return r, false
	default:
		r = route{order: field.Scores.Order(&x.v.IDs), length: field.Members().Len(), share: x.shareWith(n, field), descending: o.descending}
		if r.bound = boundOn(n, field); r.bound != nil {
			r.span, r.length = r.bound.span(), r.bound.size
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

// shareWith returns the share of a node's rows that are expected to have a value in a field.
func (x *Run) shareWith(n *node, field *state.Field) float64 {
	members := field.Members()
	isMembers := func(part *node) bool { return part.set.Len() == members.Len() && part.dense == members.Dense() }
	if members.Len() == x.v.Live.Len() || boundOn(n, field) != nil || isMembers(n) || n.conjunctive && slices.ContainsFunc(n.all, isMembers) {
		return 1
	}
	return float64(members.Len()) / float64(x.v.Live.Len())
}

// matches is how many of a node's rows are expected on the route.
func (r *route) matches(n *node) float64 { return max(1, r.share*float64(n.size)) }

// passingCost is the cost of passing some of the route's rows with the matches at hand as words.
func (r *route) passingCost(rows float64) cost {
	if rows*probeWords < 16*seekOrder {
		return rows * probeWords // too little to be worth a look at the blocks
	}
	if r.rowCost == 0 {
		sample, _ := r.order.Head(r.span, r.descending, 0, math.MaxUint32, min(int(rows), 32*siftRows))
		scattered := float64(sample.Scattered) / float64(max(1, sample.Rows))
		r.rowCost = scattered*distantRow + (1-scattered)*narrowRow
	}
	return rows * r.rowCost
}

// testFor returns what a row on the route must pass to be one of a node's.
func (x *Run) testFor(n *node, r *route) *node {
	if r.bound == nil || n.settled() {
		return n
	}
	if r.remainder == nil {
		rest := x.newNode(intersection)
		for part, want := range n.parts {
			if !want {
				x.exclude(rest, part)
			} else if part != r.bound {
				x.require(rest, part)
			}
		}
		r.remainder = x.finishIntersection(rest)
		x.estimate(r.remainder)
	}
	return r.remainder
}

// scoreSpan returns the span of the scores in [lowest, highest].
func scoreSpan(lowest, highest uint64) sorted.Span {
	span := sorted.Span{}.From(sorted.Position{Score: lowest})
	if highest == math.MaxUint64 {
		return span
	}
	return span.Before(sorted.Position{Score: highest + 1})
}

// full reports whether a block holds every row from its first to its last.
func full(b sorted.Block) bool { return int(b.Last-b.First) == len(b.Rows)-1 }
