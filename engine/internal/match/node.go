package match

import (
	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/index"
)

// A Node is a condition, and all that a query has learnt of it. It is valid until the query ends.
//
// A node may be materialized, which means that its rows are found and kept. That changes its estimate
// and never its rows, so several trees can share a node.
type Node struct {
	// Estimate gives the node its Size, its First and Last row, and its costs. It is valid after Prepare.
	Estimate

	env       *exec.Env
	condition Condition // nil if the node was materialized from the start
	rows      Rows      // valid if materialized

	prepared     bool
	materialized bool
	everything   bool // it is known to match every item
	// correlated marks a child of an And that mostly holds the rows of an earlier child, so that the And
	// does not expect it to narrow the matches.
	correlated bool
	// shared marks a child of one And that another has taken over too. Both(And(x, y), Everything) may
	// reduce to x itself, and discarding that result must not free the rows that the first And still needs.
	shared bool
}

// New returns the node for a condition.
func New(env *exec.Env, c Condition) *Node {
	n := exec.Alloc[Node](env)
	n.env = env
	n.condition = c
	return n
}

// Nothing returns a node that matches no item.
func Nothing(env *exec.Env) *Node {
	n := New(env, nil)
	n.materialized = true
	return n
}

// Everything returns a node that matches every item.
func Everything(env *exec.Env) *Node { return OfSet(env, env.Live) }

// Reset implements [exec.Reusable].
func (n *Node) Reset() { *n = Node{} }

// Env returns the environment of the node's query.
func (n *Node) Env() *exec.Env { return n.env }

// Condition returns the node's condition, or nil once its rows have taken its place.
func (n *Node) Condition() Condition {
	if n.materialized {
		return nil
	}
	return n.condition
}

// Materialized reports whether the node's rows are at hand.
func (n *Node) Materialized() bool { return n.materialized }

// Bitmap returns the node's rows if they are at hand as a bitmap, and otherwise nil.
func (n *Node) Bitmap() *index.Dense { return n.rows.Bitmap }

// IsEverything reports whether the node is known to match every item.
func (n *Node) IsEverything() bool { return n.everything }

func (n *Node) isBitmap() bool { return n.rows.Bitmap != nil }

// IsList reports whether the node's rows are at hand as a list.
func (n *Node) IsList() bool { return n.materialized && !n.isBitmap() }

func (n *Node) isNothing() bool { return n.IsList() && len(n.rows.List) == 0 }

// Share returns the node's size as a fraction of all items.
func (n *Node) Share() float64 { return n.env.Share(n.Size) }

// Prepare estimates the node, if that has not been done, and returns it ready for use.
func (n *Node) Prepare() *Node {
	if !n.prepared {
		n.estimate()
	}
	return n
}

func (n *Node) estimate() {
	n.prepared = true
	if n.materialized {
		n.Estimate = n.rows.estimate()
		if n.everything {
			n.ProbeCost = 0
		}
		return
	}
	n.Estimate = n.condition.Estimate(n.env)
	// An And estimates 0 only if it has proof, such as children whose rows do not overlap. None need be read.
	if n.Size == 0 && n.and() != nil {
		n.materialized = true
	}
}

// Refine improves a rough estimate, which is one that guessed at the sizes and bounds of sets to avoid
// opening them. A materialized node's estimate is exact, so it is left alone.
func (n *Node) Refine() {
	if !n.Rough() {
		return
	}
	if refiner, ok := n.condition.(Refiner); ok {
		refiner.Refine(n.env)
		n.estimate()
	}
}

// MayHold reports whether any of the node's rows could lie in [first, last].
func (n *Node) MayHold(first, last uint32) bool {
	first = max(first, n.First)
	last = min(last, n.Last)
	if first > last {
		return false
	}
	bitmap := n.smallest().Bitmap()
	return bitmap == nil || bitmap.MayHold(first, last)
}

// and returns the node's condition if it is an And that has not been materialized, and otherwise nil.
func (n *Node) and() *And {
	and, _ := n.Condition().(*And)
	return and
}

// smallest returns the smallest of an And's children that are not negated, which estimating it has put
// first. Any other node stands for itself.
func (n *Node) smallest() *Node {
	if and := n.and(); and != nil {
		return and.required[0]
	}
	return n
}

// Discard frees the memory of a node that its caller made and will not use again. A node that is marked
// as shared still has another parent, so it is left alone.
func (n *Node) Discard() {
	if n.shared {
		return
	}
	n.env.Release(n.rows.buffer)
	n.rows.buffer = nil
}
