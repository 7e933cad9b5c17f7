package plan

import (
	"math/bits"
	"slices"
)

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
	// The rows often come in sorted runs, whose ends would make poor pivots.
	entries[last], entries[last*5/7] = entries[last*5/7], entries[last]
	a, b, pivot := &entries[last*2/7], &entries[last*9/19], &entries[last]
	if r.less(b, a) {
		*a, *b = *b, *a
	}
	if r.less(pivot, a) {
		*a, *pivot = *pivot, *a
	}
	if r.less(b, pivot) {
		*b, *pivot = *pivot, *b
	}
	// Every entry is moved, so that nothing branches on a comparison that cannot be predicted.
	middle, p := 0, *pivot
	for i, e := range entries[:last] {
		_, less := bits.Sub64(e.rank, p.rank, 0)
		_, less = bits.Sub64(e.lead, p.lead, less)
		if e.lead^p.lead|(e.rank^p.rank) == 0 {
			less = uint64(oneIf(r.x.compareRows(*r.o, e.row, p.row) < 0))
		}
		entries[i], entries[middle] = entries[middle], e
		middle += int(less)
	}
	entries[middle], *pivot = *pivot, entries[middle]
	return middle
}
