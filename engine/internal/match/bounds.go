package match

import (
	"math"
	"slices"

	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

// This file answers what a filter implies about a stored order, so that a planner can walk less of it.
// A node keeps its condition when it is materialized, so the answers do not change then.

// scoreRange returns the node's condition if it is a range, and otherwise nil.
func (n *Node) scoreRange() *scoreRange {
	r, _ := n.condition.(*scoreRange)
	return r
}

// conjuncts returns the nodes that an And requires and excludes. Any other node has none.
func (n *Node) conjuncts() (required, excluded []*Node) {
	if and, ok := n.condition.(*And); ok {
		return and.required, and.excluded
	}
	return nil, nil
}

// RangeOn returns a range of some scores in which all the node's rows lie. That range's node is the node
// itself or one of its children. It is nil if there is no such range, or scores is nil.
func (n *Node) RangeOn(scores *sorted.Set) (*Node, value.Range) {
	if r := n.scoreRange(); r != nil && r.scores == scores {
		return n, r.within
	}
	required, _ := n.conjuncts()
	for _, child := range required {
		if r := child.scoreRange(); r != nil && r.scores == scores {
			return child, r.within
		}
	}
	return nil, value.Range{}
}

// TrimSpan cuts from a span of some scores either end that the node excludes. A feed, for example,
// excludes the posts that are dated in the future.
func (n *Node) TrimSpan(span sorted.Span, scores *sorted.Set) sorted.Span {
	_, excluded := n.conjuncts()
	for _, child := range excluded {
		r := child.scoreRange()
		if r == nil || r.scores != scores {
			continue
		}
		if r.within.High == math.MaxUint64 {
			span = span.Before(sorted.Position{Score: r.within.Low})
		} else if r.within.Low == 0 {
			span = span.From(sorted.Position{Score: r.within.High + 1})
		}
	}
	return span
}

// Residual returns what a row must still pass, once it is known to lie in the range that RangeOn gave.
// The node must not be materialized.
func (n *Node) Residual(bound *Node) *Node {
	residual := NewAnd(n.env)
	required, excluded := n.conjuncts()
	for _, child := range required {
		if child != bound {
			residual.Require(child)
		}
	}
	for _, child := range excluded {
		residual.Exclude(child)
	}
	return residual.Node().Prepare()
}

// SeemsToRequire reports whether the node is a stored set, or an And that requires it. It is only good
// for estimates, because it knows a sparse set by its size alone.
func (n *Node) SeemsToRequire(set index.Set) bool {
	required, _ := n.conjuncts()
	isSet := func(candidate *Node) bool {
		if candidate.isBitmap() {
			return candidate.Bitmap() == set.Dense()
		}
		sparse, ok := candidate.condition.(*sparseSet)
		return ok && set.Dense() == nil && sparse.set.Len() == set.Len()
	}
	return isSet(n) || slices.ContainsFunc(required, isSet)
}
