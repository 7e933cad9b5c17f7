package bulk

import (
	"cmp"
	"iter"
	"slices"

	"github.com/shortlist/shortlist/sorted"
)

// SortDistinct sorts keys in place and drops repeats. For each key that remains, it also returns the
// last index at which that key stood before.
func SortDistinct(keys []sorted.Key) (distinct []sorted.Key, origins []uint32) {
	origins = Sequence(len(keys))
	if !slices.IsSortedFunc(keys, sorted.Key.Compare) {
		sortWithOrigins(keys, origins)
	}
	kept := 0
	for i, key := range keys {
		isLastCopy := i+1 == len(keys) || key != keys[i+1]
		if isLastCopy {
			keys[kept] = key
			origins[kept] = origins[i]
			kept++
		}
	}
	return keys[:kept], origins[:kept]
}

// sortWithOrigins is a stable sort of keys that records where each came from.
func sortWithOrigins(keys []sorted.Key, origins []uint32) {
	type entry struct {
		key    sorted.Key
		origin uint32
	}
	entries := make([]entry, len(keys))
	for i, key := range keys {
		entries[i] = entry{key, uint32(i)}
	}
	slices.SortFunc(entries, func(a, b entry) int {
		return cmp.Or(a.key.Compare(b.key), cmp.Compare(a.origin, b.origin))
	})
	for i, e := range entries {
		keys[i] = e.key
		origins[i] = e.origin
	}
}

// InOrder yields the rows of some keys in ascending order of key.
func InOrder(keys *sorted.Keys) iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		keys.Order().Scan(sorted.Span{}, false, func(b sorted.Block) bool {
			for _, row := range b.Rows {
				if !yield(row) {
					return false
				}
			}
			return true
		})
	}
}
