package plan

import (
	"cmp"
	"math"
	"slices"

	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/index"
)

// A cost is roughly nanoseconds on a 2 GHz core. Only ratios matter.
type cost = float64

const (
	probeWords  cost = 1.3   // test a row against dense words
	probeColumn cost = 4.5   // read a row's score or value
	invertRow   cost = 2     // keep the rows that a test drops
	tallyRow    cost = 1.2   // count a row's value, in a pass over a column
	probeList   cost = 35    // read a row's several values
	probeSparse cost = 40    // search a slice or a Roaring bitmap for a row
	probeText   cost = 100   // search a row's text
	splitCost   cost = 2000  // plan for one group of an order
	listRow     cost = 1.8   // read a row out of a set, or set its bit
	openSet     cost = 30    // find one value's set
	findValue   cost = 100   // look a value up in a dictionary
	seekOrder   cost = 300   // find the ends of a span
	stepBlock   cost = 30    // visit a block of an order
	distantRow  cost = 1.7   // pass over a row of an order, so far along that it is not in the cache
	narrowRow   cost = 0.1   // pass over a row of an order, in a block that a few words cover
	summedRow   cost = 0.003 // pass over a row of an order, a chapter at a time
	pickRow     cost = 2.5   // fetch a row's score and compare it
	sortRow     cost = 12    // keep a row among the best
	readWord    cost = 0.1   // load, store or count a word in a kernel
)

// estimates are what the planner knows of a node.
type estimates struct {
	estimated    bool
	size         int
	exact        bool   // whether size is
	first, last  uint32 // no row lies outside; this is no estimate
	probe        cost   // of testing one row
	fill         cost   // of finding all rows
	opening      cost   // of measuring the long lists of values in it that are only guessed at
	byComplement bool   // a range is found from the rows outside it
	fused        bool   // an intersection starts with a pass over its dense parts, not with its smallest
}

func (e *estimates) rough() bool { return e.opening > 0 }

// estimate fills in a node's estimates, and orders the parts of an intersection by size.
func (x *Run) estimate(n *node) {
	if n.estimated {
		return
	}
	n.estimates = estimates{estimated: true, exact: true}
	switch n.kind {
	case listed:
		n.size, n.probe = len(n.rows), probeWords
		if n.size > 0 {
			n.first, n.last = slices.Min(n.rows), slices.Max(n.rows)
		}
	case words:
		n.size, n.probe = n.dense.Len(), probeWords*cost(oneIf(!x.isEverything(n)))
		n.first, n.last = n.dense.Bounds()
	case stored:
		n.first, n.probe = math.MaxUint32, probeSparse
		n.include(n.set)
	case tagged:
		x.estimateTagged(n)
	case verified:
		n.size, n.exact, n.last = x.v.Live.Len(), false, uint32(x.v.IDs.Rows())
		n.probe, n.fill = probeText, cost(n.size)*probeText
	case ranged:
		x.estimateRanged(n)
	case union:
		x.estimateUnion(n)
	case intersection:
		x.estimateIntersection(n)
	}
}

// include counts a stored set as part of the node.
func (n *node) include(set index.Set) {
	first, last := set.Bounds()
	n.size, n.first, n.last = n.size+set.Len(), min(n.first, first), max(n.last, last)
	if set.Dense() != nil {
		n.fill += openSet + 2*passCost(first, last)
	} else {
		n.fill += openSet + cost(set.Len())*listRow
	}
}

// probeOf is the cost of reading a row's tags, or with none its text.
func probeOf(tags *state.Tags) cost {
	switch {
	case tags == nil:
		return probeText
	case tags.Bare():
		return probeSparse
	case tags.Many():
		return probeList
	}
	return probeColumn
}

func (x *Run) estimateRanged(n *node) {
	all := n.scores.Order(&x.v.IDs).Summarize(n.span())
	n.size, n.first, n.last, n.probe = all.Rows, all.First, all.Last, probeColumn
	n.fill = seekOrder + cost(all.Rows)*listRow
	if members := n.scores.Members(); members.Len() < x.v.Live.Len() {
		n.probe += probeCost(members) * x.share(n)
	}
	complement := 4*seekOrder + 8*passCost(n.first, n.last)
	if n.scores.Members().Dense() == nil || complement >= n.fill {
		return
	}
	outsiders := n.scores.Members().Len() - n.size
	if first, last := n.scores.Members().Bounds(); n.last-n.first < (last-first)/32*31 {
		outsiders = 0
		for span := range n.outside {
			outsiders += n.scores.Order(&x.v.IDs).RowsNear(span, n.first, n.last)
		}
	}
	if complement += cost(outsiders) * listRow; complement < n.fill {
		n.fill, n.byComplement = complement, true
	}
}

func (x *Run) estimateUnion(n *node) {
	n.first, n.exact = math.MaxUint32, false
	missed := 1.0
	for _, part := range n.all {
		if x.stopped() {
			return
		}
		x.estimate(part)
		n.first, n.last = min(n.first, part.first), max(n.last, part.last)
		n.probe, n.opening = n.probe+missed*part.probe, n.opening+part.opening
		n.fill += part.fill + min(cost(part.size)*listRow, 2*passCost(part.first, part.last))
		missed *= 1 - x.share(part)
	}
	n.size, n.probe = x.sizeOf(1-missed), n.probe+invertRow
}

// estimateIntersection takes the parts to be independent.
func (x *Run) estimateIntersection(n *node) {
	n.last, n.exact = math.MaxUint32, false
	for _, part := range n.all {
		x.estimate(part)
		n.first, n.last = max(n.first, part.first), min(n.last, part.last)
	}
	for _, part := range n.none {
		x.estimate(part)
	}
	// Smallest first, so that each part leaves the least for the next. Subtraction comes last
	// because it cannot shrink a set below what it does not cover.
	slices.SortFunc(n.all, func(a, b *node) int { return cmp.Compare(a.size, b.size) })
	slices.SortFunc(n.none, func(a, b *node) int { return cmp.Compare(b.size, a.size) })
	if n.all[0].size == 0 || n.first > n.last {
		n.kind, n.estimates = listed, estimates{estimated: true, exact: true}
		return
	}

	left := 1.0
	for part, want := range n.parts {
		n.probe, n.opening = n.probe+left*part.probe, n.opening+part.opening
		if !want && part.kind == intersection {
			n.probe += left * invertRow
		}
		left *= x.passing(part, want)
	}
	n.size = x.sizeOf(left)

	smallest := n.all[0]
	n.fill = smallest.fill + x.narrowingCost(n, x.share(smallest), !x.lists(smallest), func(part *node) bool { return part == smallest })
	if pass := passCost(n.first, n.last); isWords(smallest) || n.fill > 3*pass && slices.ContainsFunc(n.all, isWords) {
		fill, share := 2*pass, 1.0
		for part, want := range n.parts {
			if isWords(part) {
				fill, share = fill+pass, share*x.passing(part, want)
			}
		}
		if fill += x.narrowingCost(n, share, true, isWords); fill < n.fill || isWords(smallest) {
			n.fill, n.fused = fill, true
		}
	}
}

func isWords(n *node) bool { return n.kind == words }

// parts yields an intersection's parts in the order of use, with whether a row must be in each.
func (n *node) parts(yield func(part *node, want bool) bool) {
	for _, part := range n.all {
		if !yield(part, true) {
			return
		}
	}
	for _, part := range n.none {
		if !yield(part, false) {
			return
		}
	}
}

// narrowingCost is the cost of applying to a share of the rows the parts that are not done.
func (x *Run) narrowingCost(n *node, share float64, dense bool, done func(*node) bool) (total cost) {
	for part, want := range n.parts {
		if !done(part) {
			probing, filling := x.narrowingCosts(x.sizeOf(share), dense, part)
			total, dense, share = total+min(probing, filling), dense && filling < probing, share*x.passing(part, want)
		}
	}
	return total
}

// narrowingCosts compares testing some rows against a part with finding all of the part's rows.
func (x *Run) narrowingCosts(rows int, dense bool, part *node) (probing, filling cost) {
	pass := passCost(part.first, part.last)
	probing, filling = cost(rows)*part.probe, part.fill
	if !isWords(part) {
		filling += 2 * pass
	}
	if dense {
		return probing + cost(rows)*listRow + 2*pass, filling + 4*pass
	}
	return probing, filling + cost(rows)*probeWords
}

// lists reports whether a node's rows are cheaper to find as a list than as words.
func (x *Run) lists(n *node) bool {
	switch {
	case n.kind == words || n.byComplement:
		return false
	case n.kind == listed || n.kind == stored || n.kind == verified:
		return true
	case n.kind == ranged || n.kind == tagged && !n.overlaps():
		return n.size <= x.v.IDs.Rows()/32
	}
	return cost(n.size)*3*sortRow < 4*passCost(n.first, n.last) // repeats must be sorted out
}

// passCost is the cost of reading one set's words between two rows.
func passCost(first, last uint32) cost { return cost(wordsBetween(first, last)) * readWord }

func wordsBetween(first, last uint32) int {
	const partPage = 256
	return int(last-min(first, last))/64 + partPage
}

func probeCost(set index.Set) cost {
	if set.Dense() != nil {
		return probeWords
	}
	return probeSparse
}

func (x *Run) share(n *node) float64 { return float64(n.size) / float64(max(1, x.v.Live.Len())) }

func (x *Run) passing(n *node, want bool) float64 {
	switch {
	case want && n.correlated:
		return max(x.share(n), 0.7)
	case want:
		return x.share(n)
	}
	return 1 - x.share(n)
}

// sizeOf is never 0, which only an exact size may be.
func (x *Run) sizeOf(share float64) int { return max(1, int(share*float64(x.v.Live.Len()))) }
