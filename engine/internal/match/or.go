package match

import (
	"math"
	"slices"

	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/engine/internal/tuning"
	"github.com/shortlist/shortlist/index"
)

// An Or is the condition for the rows that match any of its children. Make one with [NewOr], add the
// children, and then call [Or.Node].
type Or struct {
	env      *exec.Env
	children []*Node
}

// NewOr returns an Or with no children.
func NewOr(env *exec.Env) *Or {
	o := exec.Alloc[Or](env)
	o.env = env
	return o
}

// Reset implements [exec.Reusable].
func (o *Or) Reset() { *o = Or{children: o.children[:0]} }

// Add adds a child. The children of a nested Or are added in its place.
func (o *Or) Add(child *Node) {
	if nested, ok := child.Condition().(*Or); ok {
		o.children = append(o.children, nested.children...)
	} else if !child.isNothing() {
		o.children = append(o.children, child)
	}
}

// Node returns the simplest node for the children that were added.
func (o *Or) Node() *Node {
	o.env.Reserve(childBytes * len(o.children))
	if slices.ContainsFunc(o.children, (*Node).IsEverything) {
		return Everything(o.env)
	}
	o.mergeNeighbours()
	switch len(o.children) {
	case 0:
		return Nothing(o.env)
	case 1:
		return o.children[0]
	}
	return New(o.env, o)
}

// mergeNeighbours replaces each run of children that can be merged with one. Several values of one
// field thus become one list, against which a row is tested with a single look-up.
func (o *Or) mergeNeighbours() {
	rest := o.children
	o.children = o.children[:0]
	for len(rest) > 0 {
		child := rest[0]
		run := 1
		if merger, ok := child.Condition().(Merger); ok {
			for run < len(rest) && merger.CanMerge(rest[run].Condition()) {
				run++
			}
			if run > 1 {
				child = merger.Merge(o.env, rest[:run])
			}
		}
		rest = rest[run:]
		o.children = append(o.children, child)
	}
}

// Estimate implements [Condition]. It takes the children to be independent.
func (o *Or) Estimate(env *exec.Env) Estimate {
	e := Estimate{First: math.MaxUint32, Repeats: true}
	unmatched := 1.0 // the share of rows that no child so far has matched
	for _, child := range o.children {
		if env.Stopped() {
			return e
		}
		child.Prepare()
		e.First = min(e.First, child.First)
		e.Last = max(e.Last, child.Last)
		e.ProbeCost += unmatched * child.ProbeCost
		e.RefineCost += child.RefineCost
		e.FindCost += child.FindCost + min(float64(child.Size)*tuning.ListRow, child.StoreCost())
		unmatched *= 1 - child.Share()
	}
	e.Size = sizeOfShare(env, 1-unmatched)
	e.ProbeCost += tuning.InvertRow
	return e
}

// Refine implements [Refiner].
func (o *Or) Refine(*exec.Env) {
	for _, child := range o.children {
		child.Refine()
	}
}

// Filter implements [Condition].
func (o *Or) Filter(env *exec.Env, dst, rows []uint32, want bool) []uint32 {
	if want {
		return filterInverse(env, dst, rows, o.keepUnmatched)
	}
	return o.keepUnmatched(dst, rows)
}

// keepUnmatched gives each child the rows that no earlier child matched, and returns what is left.
func (o *Or) keepUnmatched(dst, rows []uint32) []uint32 {
	for _, child := range o.children {
		rows = child.FilterBatch(dst, rows, false)
		if len(rows) == 0 {
			break
		}
	}
	return rows
}

// AppendRows implements [Condition].
func (o *Or) AppendRows(env *exec.Env, dst []uint32) []uint32 {
	return o.appendEach(env, dst, (*Node).appendRows)
}

// AppendBetween implements [Seeker], as for the merged feeds of a home page.
func (o *Or) AppendBetween(env *exec.Env, dst []uint32, first, last uint32) []uint32 {
	b := env.Borrow()
	defer env.Release(b)
	return o.appendEach(env, dst, func(child *Node, dst []uint32) []uint32 {
		b.Rows = child.listBetween(b.Rows, first, last)
		return append(dst, b.Rows...)
	})
}

// Sets implements [Seeker].
func (o *Or) Sets() (sets int) {
	for _, child := range o.children {
		sets += child.condition.(Seeker).Sets()
	}
	return sets
}

// appendEach appends some rows of each child. Thousands of children may each match most rows, whatever their
// estimates said, so it drops the repeats whenever they outnumber the rows.
func (o *Or) appendEach(env *exec.Env, dst []uint32, appendChild func(*Node, []uint32) []uint32) []uint32 {
	start := len(dst)
	for _, child := range o.children {
		if env.Err() != nil {
			break
		}
		dst = appendChild(child, dst)
		if rows := env.IDs.Rows(); len(dst)-start > 2*rows && !env.Stopped() {
			distinct := deduplicate(env, dst[start:], 0, uint32(rows))
			dst = dst[:start+len(distinct)]
		}
	}
	return dst
}

// AddTo implements [Condition].
func (o *Or) AddTo(_ *exec.Env, dst *index.Scratch) {
	for _, child := range o.children {
		child.addTo(dst)
	}
}
