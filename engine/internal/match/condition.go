// Package match works out which rows pass a filter.
//
// A filter is a tree of nodes. Each [Node] wraps a [Condition] and remembers what is known of it: first
// an estimate, and later perhaps all its rows. This package has the conditions that any field can use:
// a stored set, a range of scores, [And] and [Or]. A kind of field adds its own by implementing
// Condition, and by implementing those of the other interfaces in this file that it can do cheaply.
package match

import (
	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/index"
)

// A Condition stands for a set of live rows. Its methods take whole batches, so that calling them
// through the interface costs nothing for each row. Estimate is always called first.
type Condition interface {
	// Estimate says how many rows might match, and what finding them would cost.
	Estimate(env *exec.Env) Estimate
	// Filter copies to dst, in order, the rows whose membership equals want. The rows are live and
	// distinct, and there are at most tuning.BatchRows. dst has room for them all, and may be rows itself.
	Filter(env *exec.Env, dst, rows []uint32, want bool) []uint32
	// AppendRows appends all the matches in any order. A row appears twice only if the estimate says so.
	AppendRows(env *exec.Env, dst []uint32) []uint32
	// AddTo adds all the matches to a bitmap.
	AddTo(env *exec.Env, dst *index.Scratch)
}

// A Refiner is a condition whose first estimate may be a guess, because a true one is costly.
// It says so by a RefineCost above zero.
type Refiner interface {
	// Refine makes the next Estimate a true one.
	Refine(env *exec.Env)
}

// A Counter is a Refiner that can count its rows for less than it costs to refine the estimate.
type Counter interface {
	// Count returns the estimate with an exact size, or as it was if it cannot count cheaply.
	Count(env *exec.Env, guess Estimate) Estimate
}

// A Seeker is a condition that can list its matches within a range of rows, without reading the rest.
type Seeker interface {
	// AppendBetween is AppendRows for the rows in [first, last].
	AppendBetween(env *exec.Env, dst []uint32, first, last uint32) []uint32
	// Sets returns how many sets of values it must open to do that.
	Sets() int
}

// An Intersecter is a condition that can become one with others in an [And]. Two bounds make one range,
// which may be tiny although each half is huge.
type Intersecter interface {
	// Intersect returns one node for the rows that match both conditions, or nil if it cannot make one.
	// other may be nil.
	Intersect(env *exec.Env, other Condition) *Node
}

// A Merger is a condition that can become one with its neighbours in an [Or].
type Merger interface {
	// CanMerge reports whether the condition and another can be merged.
	CanMerge(other Condition) bool
	// Merge returns one node for the union of some nodes. The first is the condition's own, and
	// CanMerge has accepted the others.
	Merge(env *exec.Env, nodes []*Node) *Node
}
