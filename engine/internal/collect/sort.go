package collect

import (
	"math/bits"
	"slices"

	"github.com/shortlist/shortlist/engine/internal/order"
	"github.com/shortlist/shortlist/engine/internal/tuning"
)

// A candidate is a row that may belong on the page, with two abbreviations that decide most comparisons.
// first is that of the first sort key. second is that of the next one, or 0 if equal values of first
// do not prove a tie.
type candidate struct {
	first, second uint64
	row           uint32
}

// A sorter sorts candidates by an ordering.
type sorter struct {
	ordering *order.Ordering
}

func (s sorter) less(a, b *candidate) bool {
	return a.first < b.first || a.first == b.first && s.winsTie(a, b)
}

// winsTie is apart from less so that less can be inlined.
func (s sorter) winsTie(a, b *candidate) bool {
	if a.second != b.second {
		return a.second < b.second
	}
	return s.ordering.Compare(a.row, b.row) < 0
}

func (s sorter) compare(a, b candidate) int {
	switch {
	case a.row == b.row:
		return 0
	case s.less(&a, &b):
		return -1
	}
	return 1
}

// sortWindow puts in list[from:to] what a full sort would, with all the better candidates before them.
// It is a quicksort that leaves alone the partitions outside that window.
func (s sorter) sortWindow(list []candidate, from, to int) {
	depthLeft := 2 * bits.Len(uint(len(list)))
	for len(list) > tuning.InsertionSortRows {
		if depthLeft == 0 { // the pivots have been poor, so fall back on a sort that is never quadratic
			slices.SortFunc(list, s.compare)
			return
		}
		depthLeft--

		pivot := s.partition(list)
		if from < pivot && to <= pivot+1 {
			list = list[:pivot]
			continue
		}
		if from < pivot {
			s.sortWindow(list[:pivot], from, pivot)
		}
		if to <= pivot+1 {
			return
		}
		list = list[pivot+1:]
		from = max(0, from-pivot-1)
		to -= pivot + 1
	}
	s.insertionSort(list)
}

func (s sorter) insertionSort(list []candidate) {
	for i := 1; i < len(list); i++ {
		moving := list[i]
		j := i
		for ; j > 0 && s.less(&moving, &list[j-1]); j-- {
			list[j] = list[j-1]
		}
		list[j] = moving
	}
}

// partition puts the candidates that are better than a pivot before it, and returns the pivot's index.
func (s sorter) partition(list []candidate) int {
	last := len(list) - 1
	s.moveMedianToEnd(list)
	pivot := list[last]
	better := 0
	// Every candidate is moved, so that nothing branches on a comparison that cannot be predicted.
	for i, c := range list[:last] {
		// Subtracting the two abbreviations as one 128-bit number borrows exactly if c is less.
		_, less := bits.Sub64(c.second, pivot.second, 0)
		_, less = bits.Sub64(c.first, pivot.first, less)
		tied := (c.first^pivot.first)|(c.second^pivot.second) == 0
		if tied && s.ordering.Compare(c.row, pivot.row) < 0 {
			less = 1
		}
		list[i] = list[better]
		list[better] = c
		better += int(less)
	}
	list[better], list[last] = list[last], list[better]
	return better
}

// moveMedianToEnd chooses the pivot as the median of three. Rows often come in sorted runs, whose ends
// would make poor pivots, so the three are taken from uneven positions.
func (s sorter) moveMedianToEnd(list []candidate) {
	last := len(list) - 1
	list[last], list[last*5/7] = list[last*5/7], list[last]
	low, high, median := &list[last*2/7], &list[last*9/19], &list[last]
	if s.less(high, low) {
		*low, *high = *high, *low
	}
	if s.less(median, low) {
		*low, *median = *median, *low
	}
	if s.less(high, median) {
		*high, *median = *median, *high
	}
}
