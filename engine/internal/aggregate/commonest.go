package aggregate

import (
	"slices"

	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/sorted"
)

// commonest sorts counts in place, largest first and ties by value. It returns the first limit of them,
// or all of them if limit is 0.
func commonest(counts []codeCount, dictionary *sorted.Keys, limit int) []codeCount {
	compare := func(a, b codeCount) int {
		if a.count != b.count {
			return b.count - a.count
		}
		return dictionary.Compare(a.code, b.code)
	}
	if limit == 0 || limit >= len(counts) {
		if dictionary.RanksDiffer() { // the codes are then in the order of their values
			sortByCountThenCode(counts)
		} else {
			slices.SortFunc(counts, compare)
		}
		return counts
	}

	// Only the counts that beat the worst one kept so far are sorted, and only when they have doubled.
	kept := counts[:limit]
	slices.SortFunc(kept, compare)
	for _, next := range counts[limit:] {
		if compare(next, kept[limit-1]) >= 0 {
			continue
		}
		kept = append(kept, next)
		if len(kept) >= 2*limit {
			slices.SortFunc(kept, compare)
			kept = kept[:limit]
		}
	}
	slices.SortFunc(kept, compare)
	return kept[:limit]
}

// sortByCountThenCode puts the largest counts first. Packing each with its code into one number makes that
// three times as fast.
func sortByCountThenCode(counts []codeCount) {
	packed := make([]uint64, len(counts))
	for i, c := range counts {
		packed[i] = uint64(^uint32(c.count))<<32 | uint64(c.code)
	}
	slices.Sort(packed)
	for i, p := range packed {
		counts[i] = codeCount{code: uint32(p), count: int(^uint32(p >> 32))}
	}
}

// withText returns counts with their values as text.
func withText(counts []codeCount, dictionary *sorted.Keys) []ValueCount {
	named := make([]ValueCount, len(counts))
	for i, c := range counts {
		named[i] = ValueCount{Value: textOf(dictionary.Key(c.code)), Count: c.count}
	}
	return named
}

func textOf(tag sorted.Key) string { return value.OfTag(tag).String() }
