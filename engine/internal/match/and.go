package match

import (
	"slices"

	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/index"
)

// An And is the condition for the rows that match all of its required children and none of its
// excluded ones. Make one with [NewAnd], add the children, and then call [And.Node].
//
// There is no separate NOT: it is an And that requires every item.
type And struct {
	env      *exec.Env
	required []*Node // never empty once there is a node; smallest first once estimated
	excluded []*Node // largest first once estimated

	ranges []int // the indexes in required of the Intersecters, until there is a node

	// Estimate sets these.
	words int // in one pass over a bitmap, within the bounds
	// fused is set if the matches are found by starting with one pass over all the children that are
	// bitmaps. Otherwise they are found by starting from the smallest child.
	fused bool
	// sought, unless nil, is the child to start from instead. Only its rows from first to last are read.
	sought      *Node
	first, last uint32
	// listed is set if the fused pass should leave so few rows that it lists them at once.
	listed bool

	operands []*index.Dense // working space
}

// childBytes is the memory that an And or an Or needs for each child.
const childBytes = 16

// NewAnd returns an And with no children.
func NewAnd(env *exec.Env) *And {
	a := exec.Alloc[And](env)
	a.env = env
	return a
}

// Both returns the prepared node for the rows that are in both of two nodes. It may be one of them.
func Both(n, other *Node) *Node {
	a := NewAnd(n.env)
	a.Require(n)
	a.Require(other)
	return a.Node().Prepare()
}

// Except returns the prepared node for the rows of one node that are not in another. It may be the first.
func Except(n, other *Node) *Node {
	a := NewAnd(n.env)
	a.Require(n)
	a.Exclude(other)
	return a.Node().Prepare()
}

// Reset implements [exec.Reusable].
func (a *And) Reset() {
	clear(a.operands[:cap(a.operands)])
	*a = And{required: a.required[:0], excluded: a.excluded[:0], ranges: a.ranges[:0], operands: a.operands[:0]}
}

// Require adds a child that a row must match. The children of a nested And are added in its place.
func (a *And) Require(child *Node) {
	if nested := child.and(); nested != nil {
		for _, inner := range nested.required {
			inner.shared = true
			a.Require(inner)
		}
		a.excluded = append(a.excluded, nested.excluded...)
		return
	}
	if child.everything {
		return
	}
	if added, ok := child.Condition().(Intersecter); ok {
		if a.intersect(added) {
			return
		}
		a.ranges = append(a.ranges, len(a.required))
	}
	a.required = append(a.required, child)
}

// RequireCorrelated is Require for a new node that mostly holds the rows of an earlier child, as the
// trigrams of one word do. The estimate then does not take the two to be independent.
func (a *And) RequireCorrelated(child *Node) {
	child.correlated = true
	a.Require(child)
}

// intersect makes a condition one with an earlier child, and reports whether it could.
func (a *And) intersect(added Intersecter) bool {
	for _, i := range a.ranges {
		if both := added.Intersect(a.env, a.required[i].Condition()); both != nil {
			a.required[i] = both
			return true
		}
	}
	return false
}

// Exclude adds a child that a row must not match.
func (a *And) Exclude(child *Node) {
	if or, ok := child.Condition().(*Or); ok {
		for _, inner := range or.children {
			a.Exclude(inner)
		}
		return
	}
	if nested := child.and(); nested != nil && nested.isNegation() {
		// NOT (NOT x AND NOT y) is x OR y.
		either := NewOr(a.env)
		for _, inner := range nested.excluded {
			inner.shared = true
			either.Add(inner)
		}
		a.Require(either.Node())
		return
	}
	switch {
	case child.everything:
		a.required = append(a.required, Nothing(a.env))
	case !child.isNothing():
		a.excluded = append(a.excluded, child)
	}
}

// isNegation reports whether the And only subtracts from all items.
func (a *And) isNegation() bool {
	return len(a.required) == 1 && a.required[0].everything && len(a.excluded) > 0
}

// Node returns the simplest node for the children that were added.
func (a *And) Node() *Node {
	a.env.Reserve(childBytes * (len(a.required) + len(a.excluded)))
	if len(a.required) == 0 {
		a.required = append(a.required, Everything(a.env))
	}
	if slices.ContainsFunc(a.required, (*Node).isNothing) {
		return Nothing(a.env)
	}
	if len(a.required) == 1 && len(a.excluded) == 0 {
		return a.required[0]
	}
	return New(a.env, a)
}

// children yields each child in the order of use, with true if it is required and false if excluded.
func (a *And) children(yield func(child *Node, want bool) bool) {
	for _, child := range a.required {
		if !yield(child, true) {
			return
		}
	}
	for _, child := range a.excluded {
		if !yield(child, false) {
			return
		}
	}
}
