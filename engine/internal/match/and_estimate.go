package match

import (
	"cmp"
	"math"
	"slices"

	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/engine/internal/tuning"
)

// Estimate implements [Condition]. It takes the children to be independent. It also decides how the
// matches would be found: the order of the children, and whether to start with a fused pass.
func (a *And) Estimate(env *exec.Env) Estimate {
	e := Estimate{Last: math.MaxUint32}
	for _, child := range a.required {
		child.Prepare()
		e.First = max(e.First, child.First)
		e.Last = min(e.Last, child.Last)
	}
	for _, child := range a.excluded {
		child.Prepare()
	}
	// The smallest child goes first, so that each leaves the least for the next. Subtraction comes
	// last, because it rarely removes as much as an intersection does.
	slices.SortFunc(a.required, func(x, y *Node) int { return cmp.Compare(x.Size, y.Size) })
	slices.SortFunc(a.excluded, func(x, y *Node) int { return cmp.Compare(y.Size, x.Size) })
	if a.required[0].Size == 0 || e.First > e.Last {
		return Estimate{Exact: true, Form: AsList}
	}

	left := 1.0 // the share of rows that have passed every child so far
	for child, want := range a.children {
		e.ProbeCost += left * child.ProbeCost
		e.RefineCost += child.RefineCost
		if !want && child.and() != nil {
			e.ProbeCost += left * tuning.InvertRow
		}
		left *= passingShare(child, want)
	}
	e.Size = sizeOfShare(env, left)
	a.words = e.Words()
	e.FindCost, a.fused = a.cheapestStart(e.PassCost())
	a.first, a.last = e.First, e.Last
	a.sought = nil
	for _, child := range a.required {
		if cost := a.seekCost(child); cost < e.FindCost {
			e.FindCost = cost
			a.sought = child
			a.fused = false
		}
	}
	a.listed = a.fused && a.bitmapsShare()*float64(tuning.ListAtOnceDensity) < 1
	return e
}

// Refine implements [Refiner].
func (a *And) Refine(*exec.Env) {
	for child := range a.children {
		child.Refine()
	}
}

// cheapestStart returns the cost of finding all the matches, and whether that is by a fused pass.
// pass is the cost of reading one bitmap.
func (a *And) cheapestStart(pass tuning.Cost) (cost tuning.Cost, fused bool) {
	smallest := a.required[0]
	if smallest.isBitmap() {
		return a.fusedCost(pass), true
	}
	isSmallest := func(child *Node) bool { return child == smallest }
	fromSmallest := smallest.FindCost + a.applyCost(smallest.Share(), !smallest.FindsAsList(), isSmallest)
	if fromSmallest <= tuning.FuseAbovePasses*pass || !slices.ContainsFunc(a.required, (*Node).isBitmap) {
		return fromSmallest, false
	}
	fromBitmaps := a.fusedCost(pass)
	return min(fromBitmaps, fromSmallest), fromBitmaps < fromSmallest
}

// seekCost is the cost of starting from a child's rows within the And's bounds. That pays where another
// child narrows the bounds, as "newer than a time" does for the posts of many authors.
func (a *And) seekCost(child *Node) tuning.Cost {
	if child.materialized || a.last-a.first >= (child.Last-child.First)/uint32(tuning.SeekSparseRatio) || !child.seeks() {
		return math.Inf(1)
	}
	share := float64(a.last-a.first) / float64(child.Last-child.First)
	cost := child.SeekCost(share) + share*float64(child.Size)*tuning.ListRow
	return cost + a.applyCost(share*child.Share(), false, func(other *Node) bool { return other == child })
}

// fusedCost is the cost of one pass over all the children that are bitmaps, and of applying the others.
func (a *And) fusedCost(pass tuning.Cost) tuning.Cost {
	cost := tuning.StorePasses * pass
	for child := range a.children {
		if child.isBitmap() {
			cost += pass
		}
	}
	return cost + a.applyCost(a.bitmapsShare(), true, (*Node).isBitmap)
}

// bitmapsShare estimates the share of all items that pass the children that are bitmaps.
func (a *And) bitmapsShare() float64 {
	share := 1.0
	for child, want := range a.children {
		if child.isBitmap() {
			share *= passingShare(child, want)
		}
	}
	return share
}

// applyCost is the cost of applying the children that are not yet done to some candidates. Those are a
// share of all items, and start as a bitmap or as a list.
func (a *And) applyCost(share float64, inBitmap bool, done func(*Node) bool) tuning.Cost {
	total := 0.0
	for child, want := range a.children {
		if done(child) {
			continue
		}
		probing, finding := waysToApply(child, sizeOfShare(a.env, share), inBitmap)
		total += min(probing, finding)
		inBitmap = inBitmap && finding < probing // probing leaves a list
		share *= passingShare(child, want)
	}
	return total
}

// waysToApply returns the costs of the two ways to apply a child to some candidates: testing each of
// them, and finding all of the child's rows as a bitmap.
func waysToApply(child *Node, candidates int, inBitmap bool) (probing, finding tuning.Cost) {
	rows := float64(candidates)
	probing = rows * child.ProbeCost
	finding = child.FindCost
	if !child.isBitmap() {
		finding += child.StoreCost()
	}
	if inBitmap {
		return probing + rows*tuning.ListRow + child.StoreCost(), finding + tuning.CombinePasses*child.PassCost()
	}
	return probing, finding + rows*tuning.ProbeDense
}

// passingShare estimates the share of candidates whose membership of a child equals want.
func passingShare(child *Node, want bool) float64 {
	switch {
	case !want:
		return 1 - child.Share()
	case child.correlated:
		return max(child.Share(), tuning.CorrelatedShare)
	}
	return child.Share()
}
