package index

import (
	"iter"
	"slices"
	"unsafe"
)

const (
	leafItems    = 32
	branchLeaves = 64
	branchItems  = leafItems * branchLeaves
)

// An Array is a persistent array that grows on demand. The zero Array holds the zero T everywhere.
//
// It is a radix tree of fixed height, because every transaction would have to copy a flat directory,
// which grows with the collection. An Array that fits in one leaf is a plain slice instead, because
// a collection may have one Array for each of thousands of measures.
type Array[T any] struct {
	branches []*branch[T]
	small    []T // the first items, while there are no branches
	owner    *Edit
}

type branch[T any] struct {
	leaves [branchLeaves]*leaf[T]
	owner  *Edit
}

type leaf[T any] struct {
	items [leafItems]T
	owner *Edit
}

// Get returns item i.
func (a *Array[T]) Get(i uint32) (item T) {
	if p := a.at(i); p != nil {
		return *p
	}
	return item
}

// at returns a pointer to item i, or nil if no memory was ever allocated for it. Other versions may
// share the item, so the caller must not change it.
func (a *Array[T]) at(i uint32) *T {
	if n := int(i / branchItems); n < len(a.branches) {
		if l := a.branches[n].leaves[i/leafItems%branchLeaves]; l != nil {
			return &l.items[i%leafItems]
		}
		return nil
	}
	if int(i) < len(a.small) {
		return &a.small[i]
	}
	return nil
}

// Edit returns item i for writing. The pointer is valid until the next call.
func (a *Array[T]) Edit(e *Edit, i uint32) *T {
	if e == nil {
		e = new(Edit)
	}
	if a.owner != e {
		a.branches = slices.Clone(a.branches)
		a.small = slices.Clone(a.small)
		a.owner = e
	}
	if len(a.branches) == 0 {
		if i < leafItems {
			missing := max(0, int(i)+1-len(a.small))
			a.small = append(a.small, make([]T, missing)...)
			return &a.small[i]
		}
		// The array has outgrown its slice, which becomes the first leaf of the tree.
		first := &leaf[T]{owner: e}
		copy(first.items[:], a.small)
		a.branches = []*branch[T]{{leaves: [branchLeaves]*leaf[T]{first}, owner: e}}
		a.small = nil
	}
	for int(i/branchItems) >= len(a.branches) {
		a.branches = append(a.branches, &branch[T]{owner: e})
	}

	// Copy the branch and the leaf on the way to the item, unless e owns them already.
	b := &a.branches[i/branchItems]
	if (*b).owner != e {
		*b = &branch[T]{leaves: (*b).leaves, owner: e}
	}
	l := &(*b).leaves[i/leafItems%branchLeaves]
	if *l == nil {
		*l = &leaf[T]{owner: e}
	} else if (*l).owner != e {
		*l = &leaf[T]{items: (*l).items, owner: e}
	}
	return &(*l).items[i%leafItems]
}

// Bytes estimates the heap held by the array, given what each item holds outside it.
func (a *Array[T]) Bytes(held func(*T) int) int {
	bytes := len(a.branches) * int(unsafe.Sizeof(branch[T]{}))
	for i := range a.small {
		bytes += int(unsafe.Sizeof(a.small[i])) + held(&a.small[i])
	}
	for l := range a.leaves() {
		bytes += int(unsafe.Sizeof(*l))
		for i := range l.items {
			bytes += held(&l.items[i])
		}
	}
	return bytes
}

func (a *Array[T]) leaves() iter.Seq[*leaf[T]] {
	return func(yield func(*leaf[T]) bool) {
		for _, b := range a.branches {
			for _, l := range &b.leaves {
				if l != nil && !yield(l) {
					return
				}
			}
		}
	}
}
