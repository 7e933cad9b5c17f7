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
// grows with the collection. While it is tiny it is a slice, since there may be one for each of
// thousands of measures.
type Array[T any] struct {
	branches []*branch[T]
	few      []T // the first items, while there are no branches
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
	} else if int(i) < len(a.few) {
		return &a.few[i]
	}
	return nil
}

// Edit returns item i for writing. The pointer is valid until the next call.
func (a *Array[T]) Edit(e *Edit, i uint32) *T {
	if a.owner != e {
		a.branches, a.few, a.owner = slices.Clone(a.branches), slices.Clone(a.few), e
	}
	if len(a.branches) == 0 {
		if i < leafItems {
			a.few = append(a.few, make([]T, max(0, int(i)+1-len(a.few)))...)
			return &a.few[i]
		}
		first := &leaf[T]{owner: e}
		copy(first.items[:], a.few)
		a.branches, a.few = []*branch[T]{{leaves: [branchLeaves]*leaf[T]{first}, owner: e}}, nil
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
	for i := range a.few {
		bytes += int(unsafe.Sizeof(a.few[i])) + held(&a.few[i])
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
