package plan

import (
	"math"
	"math/bits"
	"slices"

	"github.com/shortlist/shortlist/sorted"
)

// An entry is a candidate for the page. Its numbers are flipped when descending, so less is better.
type entry struct {
	key, rank uint64
	row       uint32
}

// A ranking compares entries.
type ranking struct {
	ids  *sorted.Keys
	flip uint64 // all ones when descending
}

func (r ranking) less(a, b *entry) bool {
	if a.key != b.key {
		return a.key < b.key
	}
	if a.rank != b.rank {
		return a.rank < b.rank
	}
	return r.lessByID(a.row, b.row)
}

func (r ranking) lessByID(a, b uint32) bool {
	if r.flip != 0 {
		a, b = b, a
	}
	return r.ids.Compare(a, b) < 0
}

// pick adds to the page the best of a settled node's rows.
//
// It keeps up to twice as many candidates as it needs and then drops the worse half, whose best
// becomes the bar for the rest. That is linear for any input, where a heap is not.
func (x *Run) pick(n *node, o ordering) {
	m := x.evaluate(n)
	if o.field != nil && o.field.Members().Len() < x.v.Live.Len() {
		members := x.ofSet(o.field.Members())
		x.estimate(members)
		m = x.narrow(m, members, true)
	}
	m = x.asList(m)
	defer x.giveBack(m.own)
	x.note("pick the best of %d matches", len(m.rows))
	x.finished(Pick)
	if len(m.rows) <= x.skip {
		x.skip -= len(m.rows)
		return
	}

	r := ranking{ids: &x.v.IDs}
	if o.descending {
		r.flip = math.MaxUint64
	}
	need := min(x.skip+x.want, len(m.rows))
	best, bar := x.entries[:0], uint64(math.MaxUint64)
	for rest := m.rows; len(rest) > 0 && !x.stopped(); {
		// Later rows tend to have higher scores and ids. Meeting the best early raises the bar sooner.
		var batch []uint32
		if size := min(siftRows, len(rest)); o.descending {
			rest, batch = rest[:len(rest)-size], rest[len(rest)-size:]
		} else {
			batch, rest = rest[:size], rest[size:]
		}
		for i, key := range x.sortKeys(o, batch) {
			if key ^= r.flip; key > bar {
				continue
			}
			e := entry{key: key, rank: r.ids.Rank(batch[i]) ^ r.flip, row: batch[i]}
			if key == bar && bar != math.MaxUint64 && !r.less(&e, &best[need-1]) {
				continue
			}
			if best = append(best, e); len(best) == 2*need+16 {
				r.arrange(best, need-1, need)
				best, bar = best[:need], best[need-1].key
			}
		}
		x.work.RowsScored += len(batch)
	}
	if x.entries = best; x.stopped() {
		return
	}
	r.arrange(best, x.skip, need)
	for _, e := range best[x.skip:need] {
		x.page = append(x.page, e.row)
	}
	x.skip, x.want = 0, x.want-(need-x.skip)
}

// arrange puts in entries[from:to] what a full sort would, with all better entries before them.
// It is a quicksort that leaves alone the partitions outside that window.
func (r ranking) arrange(entries []entry, from, to int) {
	for patience := 2 * bits.Len(uint(len(entries))); len(entries) > 12; patience-- {
		if patience == 0 {
			slices.SortFunc(entries, func(a, b entry) int { return oneIf(r.less(&b, &a)) - oneIf(r.less(&a, &b)) })
			return
		}
		middle := r.partition(entries)
		if to <= middle+1 {
			if entries = entries[:middle]; from >= middle {
				return
			}
			continue
		}
		if from < middle {
			r.arrange(entries[:middle], from, middle)
		}
		entries, from, to = entries[middle+1:], max(0, from-middle-1), to-middle-1
	}
	for i := 1; i < len(entries); i++ {
		e, j := entries[i], i
		for ; j > 0 && r.less(&e, &entries[j-1]); j-- {
			entries[j] = entries[j-1]
		}
		entries[j] = e
	}
}

// partition splits entries around the median of three, and returns where that ends up.
func (r ranking) partition(entries []entry) int {
	last := len(entries) - 1
	a, b, pivot := &entries[0], &entries[last/2], &entries[last]
	if r.less(b, a) {
		*a, *b = *b, *a
	}
	if r.less(pivot, a) {
		*a, *pivot = *pivot, *a
	}
	if r.less(b, pivot) {
		*b, *pivot = *pivot, *b
	}
	middle := 0
	for i := range entries[:last] {
		// Swapping always and advancing by the comparison avoids a branch that could not be predicted.
		e := entries[i]
		entries[i], entries[middle] = entries[middle], e
		middle += oneIf(r.less(&entries[middle], pivot))
	}
	entries[middle], *pivot = *pivot, entries[middle]
	return middle
}
