package plan

import "slices"

// The size of an intersection is a guess that takes its parts to be independent. Merging those parts
// that are cheap to find as words replaces some of the guess with fact, and several tests with one.

// cheap reports whether a part can be found as words for a price. A range stays as it is, since it
// may bound a route.
func cheap(part *node, price cost) bool {
	return part.scores == nil && (isWords(part) || !part.rough() && part.fill+2*passCost(part.first, part.last) < price)
}

// fusingCost is the cost of merging the parts of a node that are cheap at a price each. That is
// worthwhile if it is a small matter beside a whole plan.
func (x *Run) fusingCost(n *node, each, plan cost) (price cost, worthwhile bool) {
	pass := passCost(n.first, n.last)
	if n.kind != intersection || plan < 12*pass {
		return 0, false
	}
	merged, required := 0, false
	for part, want := range n.parts {
		if cheap(part, each) {
			price, merged, required = price+part.fill+pass, merged+1, required || want
		}
	}
	price += 2 * pass
	return price, required && merged > 1 && merged < len(n.all)+len(n.none) && price < plan/3
}

// fuse replaces the cheap parts of an intersection with one.
func (x *Run) fuse(n *node, each cost) {
	for part := range n.parts {
		if cheap(part, each) && !isWords(part) {
			x.densify(part)
		}
	}
	b, fused := x.borrow(), x.newNode(words)
	b.words.Intersect(x.denseParts(n))
	x.hold(fused, matches{dense: b.words.Dense(), own: b})
	merged := func(part *node) bool { return isWords(part) && part.scores == nil }
	n.all, n.none = append(slices.DeleteFunc(n.all, merged), fused), slices.DeleteFunc(n.none, merged)
	n.estimated = false
	x.estimate(n)
	x.note("merge the cheap conditions, which leaves %d candidates", fused.size)
}
