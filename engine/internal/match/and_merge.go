package match

import (
	"slices"

	"github.com/shortlist/shortlist/engine/internal/tuning"
)

// The size of an And is a guess that takes its children to be independent. Merging the cheap children
// into one bitmap replaces part of that guess with a true count, and several tests of a row with one.

// MergeCost returns the cost of [Node.MergeCheap] with the same limit. Merging is worthwhile if it
// costs little beside the plan that would run without it.
func (n *Node) MergeCost(limit, planCost tuning.Cost) (cost tuning.Cost, worthwhile bool) {
	and := n.and()
	pass := n.PassCost()
	if and == nil || planCost < tuning.MergeMinPasses*pass {
		return 0, false
	}
	merged := 0
	unfound := 0 // how many of those need a new bitmap
	anyRequired := false
	for child, want := range and.children {
		if isCheap(child, limit) {
			cost += child.FindCost
			cost += pass
			merged++
			if !child.isBitmap() {
				unfound++
			}
			anyRequired = anyRequired || want
		}
	}
	cost += tuning.StorePasses * pass
	const rowsPerByte = 8
	affordable := n.env.Affords(unfound * n.env.IDs.Rows() / rowsPerByte)
	// Merging every child would be the same as materializing the node.
	someButNotAll := merged > 1 && merged < len(and.required)+len(and.excluded)
	return cost, affordable && anyRequired && someButNotAll && cost < planCost*tuning.MergeMaxShare
}

// MergeCheap replaces with one bitmap those children of an And that are bitmaps, or can be found as one
// for less than a limit. MergeCost must have said that this is worthwhile, and the node must not have
// changed since.
func (n *Node) MergeCheap(limit tuning.Cost) {
	and := n.and()
	for child := range and.children {
		if isCheap(child, limit) {
			child.MaterializeBitmap()
		}
	}
	merged := New(n.env, nil)
	merged.keep(and.intersectBitmaps())

	wasMerged := func(child *Node) bool { return child.isBitmap() && child.scoreRange() == nil }
	and.required = append(slices.DeleteFunc(and.required, wasMerged), merged)
	and.excluded = slices.DeleteFunc(and.excluded, wasMerged)
	n.estimate()
	n.env.Note("merge the cheap conditions, which leaves %d candidates", merged.Size)
}

// isCheap reports whether a child should be merged. A range never is, because it may bound a walk.
func isCheap(child *Node, limit tuning.Cost) bool {
	if child.scoreRange() != nil {
		return false
	}
	return child.isBitmap() || !child.Rough() && child.FindCost+child.StoreCost() < limit
}
