package plan

import (
	"math"
	"slices"

	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

// A walk for 10,000 authors ends sooner than looking each of them up would. So a long list of values
// is worked out in stages, each only when a plan needs it:
//
//	unlisted   the values are as given, and each walked row's value is looked for among them
//	rough      their numbers are known, and their sets' sizes and bounds are guessed
//	measured   those are known too
const (
	unlistedFrom = 512
	roughFrom    = 48
)

// unlisted holds the values of a tagged node whose numbers are not filled in: keys, or else follows.
type unlisted struct {
	keys    []sorted.Key
	hashed  *keySet // keys as a set, made at the first probe
	links   *state.Links
	follows index.Set // nodes of links
}

func (u *unlisted) isUnlisted() bool { return len(u.keys) > 0 || u.links != nil }

// finishList simplifies a tagged node whose values have been given.
func (x *Run) finishList(n *node) *node {
	if len(n.keys)+n.follows.Len() >= unlistedFrom && !n.tags.Many() && !n.tags.Bare() {
		return n
	}
	x.list(n)
	return x.finishTagged(n)
}

// list fills in the numbers of an unlisted node, in any order.
func (x *Run) list(n *node) {
	for i, key := range n.keys {
		if i%checkEvery == checkEvery-1 && x.stopped() {
			break
		}
		if number, found := n.tags.Values.Row(key); found {
			n.numbers = append(n.numbers, number)
		}
	}
	if n.links != nil {
		nodes := n.follows.AppendRows(n.numbers[:0])
		n.numbers = nodes[:0]
		for _, followed := range nodes {
			if number, found := n.links.NumberOf(followed); found {
				n.numbers = append(n.numbers, number)
			}
		}
	}
	clear(n.keys)
	n.unlisted, n.chosen = unlisted{keys: n.keys[:0]}, nil
}

// sortNumbers orders a tagged node's numbers and drops repeats.
func (x *Run) sortNumbers(n *node) {
	if len(n.numbers) < roughFrom {
		slices.Sort(n.numbers)
		n.numbers = slices.Compact(n.numbers)
		return
	}
	n.numbers = x.chosen(n).AppendRows(n.numbers[:0])
}

// chosen returns as a set a tagged node's numbers, or its follows while it is unlisted.
func (x *Run) chosen(n *node) *index.Dense {
	if n.chosen == nil {
		n.chosen = n.follows.Dense()
	}
	if n.chosen == nil {
		chosen := &x.borrow().words
		chosen.AddRows(n.numbers)
		chosen.Add(n.follows)
		n.chosen = chosen.Dense()
	}
	return n.chosen
}

func (x *Run) estimateTagged(n *node) {
	values := len(n.numbers) + len(n.keys) + n.follows.Len()
	if values < roughFrom || n.tags == nil || n.tags.Bare() || n.tags.Values.Len() == 0 {
		x.measureTagged(n)
		return
	}
	members := n.tags.Members()
	n.size = max(1, int(min(1, float64(values)/float64(n.tags.Values.Len()))*float64(members.Len())))
	n.first, n.last = members.Bounds()
	n.exact, n.probe, n.opening = false, probeOf(n.tags), cost(len(n.keys))*findValue+cost(values)*openSet
	n.fill = n.opening + cost(n.size)*listRow
	if len(n.keys) > 0 {
		n.probe = probeSparse
	}
}

func (x *Run) listInOrder(n *node) {
	if n.isUnlisted() {
		x.list(n)
		x.sortNumbers(n)
	}
}

func (x *Run) measureTagged(n *node) {
	x.listInOrder(n)
	n.estimates = estimates{estimated: true, first: math.MaxUint32, probe: probeOf(n.tags)}
	for batch := range slices.Chunk(n.numbers, 64) {
		// Each set is a miss of the cache. Short loops let the processor wait for many at once.
		var sets [64]index.Set
		for i, number := range batch {
			sets[i] = n.postings.Set(number)
		}
		for _, set := range sets[:len(batch)] {
			first, last := set.Bounds()
			n.first, n.last = min(n.first, first), max(n.last, last)
		}
		for _, set := range sets[:len(batch)] {
			n.include(set)
		}
	}
	x.work.SetsOpened += len(n.numbers)
	n.exact, n.size = !n.overlaps(), min(n.size, x.v.Live.Len())
}

// measure replaces the guesses about long lists in a node with the sizes and bounds of their sets.
func (x *Run) measure(n *node) {
	switch {
	case !n.rough():
	case n.kind == tagged:
		x.measureTagged(n)
	default:
		for part := range n.parts {
			x.measure(part)
		}
		n.estimated = false
		x.estimate(n)
	}
}

// countList makes exact the size of a node that is just a long list of values that no row shares.
// It leaves the sets' bounds unread, each of which would cost another miss of the cache.
func (x *Run) countList(n *node) {
	if n.kind != tagged || n.exact || !n.rough() || n.tags.Many() {
		return
	}
	x.listInOrder(n)
	n.size, n.exact, n.probe = 0, true, probeColumn
	for _, number := range n.numbers {
		n.size += n.postings.Set(number).Len()
	}
	n.fill = cost(len(n.numbers))*openSet + cost(n.size)*listRow
	x.work.SetsOpened += len(n.numbers)
}

func (x *Run) siftTagged(dst, rows []uint32, n *node, want bool) []uint32 {
	if n.tags.Bare() {
		return x.siftBySets(dst, rows, n, want)
	}
	if n.tags.Many() {
		chosen := x.chosen(n)
		dst = dst[:0]
		for _, row := range rows {
			if x.numbers = n.tags.AppendNumbers(x.numbers[:0], row); slices.ContainsFunc(x.numbers, chosen.Contains) == want {
				dst = append(dst, row)
			}
		}
		return dst
	}
	x.gathered = n.tags.Gather(x.gathered, rows)
	if len(n.keys) > 0 {
		return x.siftByKeys(dst, rows, n, want)
	}
	if last := len(n.numbers) - 1; last >= 0 && int(n.numbers[last]-n.numbers[0]) == last {
		return index.SiftWithin(dst, rows, x.gathered, uint64(n.numbers[0])+1, uint64(n.numbers[last])+1, want)
	}
	// "No value" wraps around to the largest number, which no value or node has.
	x.numbers = slices.Grow(x.numbers[:0], len(rows))[:len(rows)]
	for i, numberPlusOne := range x.gathered {
		x.numbers[i] = uint32(numberPlusOne - 1)
	}
	if n.links != nil {
		for i, number := range x.numbers {
			x.numbers[i] = n.links.NodeOf(number)
		}
	}
	return x.chosen(n).SiftBy(dst, rows, x.numbers, want)
}

// siftByKeys is siftTagged for a node with keys, once the rows' numbers are gathered.
func (x *Run) siftByKeys(dst, rows []uint32, n *node, want bool) []uint32 {
	if n.hashed == nil {
		n.hashed = &x.borrow().keys
		n.hashed.fill(n.keys)
	}
	for i, numberPlusOne := range x.gathered {
		x.gathered[i] = uint64(oneIf(numberPlusOne > 0 && n.hashed.contains(n.keys, n.tags.Values.Key(uint32(numberPlusOne-1)))))
	}
	return index.SiftWithin(dst, rows, x.gathered, 1, 1, want)
}

// siftBySets is siftTagged for rows that cannot be asked for their values.
func (x *Run) siftBySets(dst, rows []uint32, n *node, want bool) []uint32 {
	if len(n.numbers) == 1 {
		return n.postings.Set(n.numbers[0]).Sift(dst, rows, want)
	}
	if n.united == nil {
		b := x.borrow()
		x.addTo(&b.words, n)
		n.united = b.words.Dense()
	}
	return n.united.Sift(dst, rows, want)
}
