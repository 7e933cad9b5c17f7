package plan

import (
	"math"
	"slices"

	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

type kind uint8

const (
	listed       kind = iota // rows, in any order; with none, the empty set
	words                    // dense
	stored                   // set, which is sparse
	tagged                   // the rows that have any of numbers in postings: those of tags, or else of text
	verified                 // the rows of text that contain needle, found only by reading each
	ranged                   // the rows of scores that lie within
	intersection             // in every one of all, and in none of none
	union                    // in any of all
)

// A node stands for a set of live rows. Once made it may change its form, but never its rows, so
// several trees can share it.
type node struct {
	kind     kind
	rows     []uint32
	dense    *index.Dense
	set      index.Set
	own      *buffer // holds rows or dense, if they were worked out
	postings *state.Postings
	tags     *state.Tags
	text     *state.Text
	needle   string
	numbers  []uint32     // ascending
	chosen   *index.Dense // numbers as a set, made at the first probe
	united   *index.Dense // their rows, made instead if tags is bare
	unlisted
	scores    *sorted.Set
	within    value.Range
	all, none []*node
	// conjunctive is set for an intersection, and stays set when it changes form.
	conjunctive bool
	// correlated marks a part that mostly holds the rows of an earlier one, as trigrams of one word do.
	correlated bool

	estimates
}

// reset forgets everything but the node's own space.
func (n *node) reset() {
	clear(n.keys)
	*n = node{unlisted: unlisted{keys: n.keys[:0]}, numbers: n.numbers[:0], all: n.all[:0], none: n.none[:0]}
}

// settled reports whether the node's rows are at hand, with no more to work out.
func (n *node) settled() bool { return n.kind == listed || n.kind == words }

func (n *node) empty() bool { return n.kind == listed && len(n.rows) == 0 }

// mayHold reports whether any of the node's rows could lie in [first, last].
func (n *node) mayHold(first, last uint32) bool {
	first, last = max(first, n.first), min(last, n.last)
	if n.kind == intersection {
		n = n.all[0]
	}
	return first <= last && (n.kind != words || n.dense.MayHold(first, last))
}

func (n *node) span() sorted.Span { return scoreSpan(n.within.Low, n.within.High) }

// outside yields the spans on either side of a ranged node's.
func (n *node) outside(yield func(sorted.Span) bool) {
	if n.within.Low > 0 && !yield(scoreSpan(0, n.within.Low-1)) {
		return
	}
	if n.within.High < math.MaxUint64 {
		yield(scoreSpan(n.within.High+1, math.MaxUint64))
	}
}

func (x *Run) newNode(k kind) *node {
	if x.used == len(x.nodes) {
		x.nodes = append(x.nodes, new(node))
	}
	n := x.nodes[x.used]
	x.used++
	n.kind, n.conjunctive = k, k == intersection
	return n
}

func (x *Run) nothing() *node { return x.newNode(listed) }

func (x *Run) everything() *node { return x.ofSet(x.v.Live) }

// isEverything reports whether a node is known to match every item.
func (x *Run) isEverything(n *node) bool {
	return n.kind == words && n.dense.Len() == x.v.Live.Len() || n.kind == stored && n.set.Len() == x.v.Live.Len()
}

func (x *Run) ofSet(set index.Set) *node {
	if set.Len() == 0 {
		return x.nothing()
	}
	n := x.newNode(stored)
	if n.set, n.dense = set, set.Dense(); n.dense != nil {
		n.kind = words
	}
	return n
}

func (x *Run) ofRange(scores *sorted.Set, within value.Range) *node {
	if within.Empty() {
		return x.nothing()
	}
	n := x.newNode(ranged)
	n.scores, n.within = scores, within
	return n
}

func (x *Run) newTagged(tags *state.Tags) *node {
	n := x.newNode(tagged)
	n.postings, n.tags = &tags.Postings, tags
	return n
}

func (x *Run) ofValue(tags *state.Tags, number uint32) *node {
	n := x.newTagged(tags)
	n.numbers = append(n.numbers, number)
	return x.finishTagged(n)
}

// overlaps reports whether a row may be in several of a tagged node's sets.
func (n *node) overlaps() bool { return len(n.numbers) > 1 && (n.tags == nil || n.tags.Many()) }

// discard frees the memory of a node that nothing will use again.
func (x *Run) discard(n *node) {
	x.giveBack(n.own)
	n.own = nil
}

// finishTagged simplifies a tagged node whose numbers have been added in any order.
func (x *Run) finishTagged(n *node) *node {
	x.sortNumbers(n)
	switch {
	case len(n.numbers) == 0:
		return x.nothing()
	case len(n.numbers) == 1 && n.postings.Set(n.numbers[0]).Dense() != nil:
		return x.ofSet(n.postings.Set(n.numbers[0]))
	}
	return n
}

// require adds a part to an intersection under construction.
func (x *Run) require(n, part *node) {
	switch {
	case part.kind == intersection:
		for _, inner := range part.all {
			x.require(n, inner)
		}
		n.none = append(n.none, part.none...)
	case x.isEverything(part):
	case part.kind == ranged:
		// Two bounds on one score are one range, which may be tiny although each half is huge.
		for i, other := range n.all {
			if other.kind == ranged && other.scores == part.scores {
				n.all[i] = x.ofRange(part.scores, part.within.Intersect(other.within))
				return
			}
		}
		fallthrough
	default:
		n.all = append(n.all, part)
	}
}

// exclude subtracts a part from an intersection under construction.
func (x *Run) exclude(n, part *node) {
	switch {
	case part.kind == union:
		for _, inner := range part.all {
			x.exclude(n, inner)
		}
	case x.isEverything(part):
		n.all = append(n.all, x.nothing())
	case part.kind == intersection && len(part.all) == 1 && len(part.none) > 0 && x.isEverything(part.all[0]): // two NOTs
		either := x.newNode(union)
		for _, inner := range part.none {
			x.allow(either, inner)
		}
		x.require(n, x.finishUnion(either))
	case !part.empty():
		n.none = append(n.none, part)
	}
}

func (x *Run) finishIntersection(n *node) *node {
	if len(n.all) == 0 {
		n.all = append(n.all, x.everything())
	}
	if slices.ContainsFunc(n.all, (*node).empty) {
		return x.nothing()
	}
	if len(n.all) == 1 && len(n.none) == 0 {
		return n.all[0]
	}
	return n
}

// allow adds a part to a union under construction.
func (x *Run) allow(n, part *node) {
	switch {
	case part.empty():
	case part.kind == union:
		n.all = append(n.all, part.all...)
	default:
		n.all = append(n.all, part)
	}
}

func (n *node) listsValues() bool { return n.kind == tagged && n.tags != nil && !n.isUnlisted() }

func (x *Run) finishUnion(n *node) *node {
	if slices.ContainsFunc(n.all, x.isEverything) {
		return x.everything()
	}
	// Neighbouring values of one field become one list, which a single look-up probes.
	parts := n.all[:0]
	for start, end := 0, 1; start < len(n.all); start, end = end, end+1 {
		part := n.all[start]
		for part.listsValues() && end < len(n.all) && n.all[end].listsValues() && n.all[end].tags == part.tags {
			end++
		}
		if end > start+1 {
			merged := x.newTagged(part.tags)
			for _, other := range n.all[start:end] {
				merged.numbers = append(merged.numbers, other.numbers...)
			}
			part = x.finishTagged(merged)
		}
		parts = append(parts, part)
	}
	switch n.all = parts; len(parts) {
	case 0:
		return x.nothing()
	case 1:
		return parts[0]
	}
	return n
}

// both returns the node for the rows of a whose membership of b equals want, ready for use.
func (x *Run) both(a, b *node, want bool) *node {
	n := x.newNode(intersection)
	x.require(n, a)
	if want {
		x.require(n, b)
	} else {
		x.exclude(n, b)
	}
	n = x.finishIntersection(n)
	x.estimate(n)
	return n
}
