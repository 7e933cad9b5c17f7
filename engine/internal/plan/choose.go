package plan

import "math/bits"

// expected is how many rows a walk would test if the matches were spread evenly.
func (x *Run) expected(n *node, r *route) cost {
	return cost(r.length-r.passed) * min(1, (cost(x.skip-r.seen)+cost(x.want))/max(1, r.matches(n)-cost(r.seen)))
}

// sortCost is the cost of keeping the best of some candidates, once they are scored.
func (x *Run) sortCost(candidates float64) cost {
	need := max(1, cost(x.skip)+cost(x.want))
	kept := min(candidates, need*cost(1+bits.Len(uint(candidates/need)))) // the bar rises ever more slowly
	return (kept + 2*min(candidates, cost(x.want))) * sortRow
}

func (x *Run) pickCost(n *node) cost { return x.pickShareCost(n, 1) }

// pickShareCost is the cost of a pick among a share of the matches.
func (x *Run) pickShareCost(n *node, share float64) cost {
	candidates := share * float64(n.size)
	picking := candidates*(listRow+pickRow) + x.sortCost(candidates)
	if share < 1 {
		picking += min(cost(n.size)*probeWords, 4*passCost(n.first, n.last))
	}
	if !x.lists(n) {
		picking += passCost(n.first, n.last)
	}
	return picking
}

// scanCost allows for the blocks that hold the page, which are tested row by row.
func (x *Run) scanCost(n *node, r *route) cost {
	rows := x.expected(n, r)
	tested := min(rows, cost(x.want)*min(siftRows, cost(r.length)/r.matches(n)))
	return seekOrder + r.passingCost(rows-tested) + tested*probeWords + x.densifyingCost(n)
}

func (x *Run) walkCost(n *node, r *route) cost {
	return x.expected(n, r) * x.testFor(n, r).probe
}

func (x *Run) densifyingCost(n *node) cost {
	if n.kind != listed {
		return 0
	}
	return cost(n.size)*listRow + 2*passCost(n.first, n.last)
}

// finishCost is the cost of finding the page once all matches are known.
func (x *Run) finishCost(n *node, r *route) cost {
	picking := x.pickShareCost(n, r.share)
	if picking < seekOrder+x.expected(n, r)*narrowRow {
		return picking
	}
	return min(x.scanCost(n, r), picking)
}

// alternatives returns the cost of a walk, and that of the better of the other plans.
func (x *Run) alternatives(n *node, r *route) (walking, otherwise cost) {
	return x.walkCost(n, r), n.fill + x.finishCost(n, r)
}

// total returns the exact number of matches, keeping them if the page is likely to need them.
func (x *Run) total(n *node, o ordering) int {
	if x.countList(n); n.exact {
		return n.size
	}
	storing := 2 * passCost(n.first, n.last)
	if r, found := x.route(n, o); x.want > 0 && (!found || x.walkCost(n, &r) >= storing+x.finishCost(n, &r)) {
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

// take adds to the page from the matches that have a place in a stored order.
func (x *Run) take(n *node, o ordering) {
	if n.size == 0 || x.stopped() {
		return
	}
	route, _ := x.route(n, o)
	switch r := &route; {
	case x.force == Pick:
	case x.force == Walk, x.force == Auto && x.isEverything(n):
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
		if x.takeHead(n, r, o, unlimited.alternative) {
			return
		}
	case n.fill+x.pickCost(n) < 4*seekOrder:
	case x.takeCheaply(n, r, o):
		return
	}
	if field := o.scoreField(); field != nil && field.Members().Len() < x.v.Live.Len() {
		x.settle(n)
		n = x.both(n, x.ofSet(field.Members()), true)
	}
	x.pick(n, o)
}

// takeCheaply tries the plans that may beat a pick, and reports whether one filled the page.
//
// It climbs a ladder on which each rung costs more and tells more about the matches: merging the
// cheap parts, measuring long lists, finding all matches, and last the pick. Estimates lie when the
// conditions go with each other or with the order, so a walk is tried from each rung, on a budget
// that the next one sets. That bounds the whole at a few times the best plan's cost.
func (x *Run) takeCheaply(n *node, r *route, o ordering) bool {
	walking, otherwise := x.alternatives(n, r)
	// learn climbs a rung, unless a walk fills the page first.
	learn := func(price cost, climb func(*node)) (filled bool) {
		b, worthwhile := r.budgetFor(seekOrder+walking, price)
		if b.trial = min(b.trial, price/4, 4*walking); worthwhile && x.walk(Walk, n, r, b) {
			return true
		}
		climb(n)
		r.remainder = nil
		walking, otherwise = x.alternatives(n, r)
		return n.size == 0
	}
	for _, each := range [...]cost{0, otherwise / 8} {
		if price, worthwhile := x.fusingCost(n, each, otherwise); worthwhile && learn(price, func(n *node) { x.fuse(n, each) }) {
			return true
		}
	}
	if n.rough() && n.opening <= otherwise && learn(n.opening, x.measure) || x.takeHead(n, r, o, min(seekOrder+walking, otherwise)) {
		return true
	}
	if !n.settled() {
		if b, worthwhile := r.budgetFor(seekOrder+walking, otherwise); worthwhile && x.walk(Walk, n, r, b) {
			return true
		}
		if x.settle(n); n.size == 0 || x.takeHead(n, r, o, x.finishCost(n, r)) {
			return true
		}
	}
	scanning, picking := x.scanCost(n, r), x.pickShareCost(n, r.share)
	b, worthwhile := r.budgetFor(scanning, picking)
	if r.failed {
		b.trial = min(b.trial, picking/4)
	}
	if !worthwhile || scanning >= picking && x.densifyingCost(n) > b.trial {
		return false
	}
	x.densify(n)
	return x.walk(Scan, n, r, b)
}
