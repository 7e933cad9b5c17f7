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
// It is a radix tree of fixed height: a flat directory would cost every transaction a copy that
// grows with the collection.
type Array[T any] struct {
	branches []*branch[T]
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

// at returns item i for reading, or nil if nothing near it was ever written.
func (a *Array[T]) at(i uint32) *T {
	if n := int(i / branchItems); n < len(a.branches) {
		if l := a.branches[n].leaves[i/leafItems%branchLeaves]; l != nil {
			return &l.items[i%leafItems]
		}
	}
	return nil
}

// Edit returns item i for writing. The pointer is valid until e is done.
func (a *Array[T]) Edit(e *Edit, i uint32) *T {
	if a.owner != e {
		a.branches, a.owner = slices.Clone(a.branches), e
	}
	for int(i/branchItems) >= len(a.branches) {
		a.branches = append(a.branches, &branch[T]{owner: e})
	}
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
