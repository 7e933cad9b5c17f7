// Package bulk has the lists and dictionaries that bulk loads are made with.
package bulk

import "slices"

// A list's first chunk starts small and grows, since a collection may have thousands of short lists.
const (
	chunkLength   = 1 << 13
	firstCapacity = 16
)

// A List only grows, and does so in chunks. Growing one slice to millions of elements would copy each
// of them several times, and need up to three times their memory meanwhile. The zero List is empty.
type List[T any] struct {
	chunks [][]T
	length int
}

// Append adds an element.
func (l *List[T]) Append(element T) {
	if l.length == len(l.chunks)*chunkLength {
		capacity := chunkLength
		if l.length == 0 {
			capacity = firstCapacity
		}
		l.chunks = append(l.chunks, make([]T, 0, capacity))
	}
	last := &l.chunks[len(l.chunks)-1]
	*last = append(*last, element)
	l.length++
}

// Len returns the number of elements.
func (l *List[T]) Len() int { return l.length }

// At returns element i.
func (l *List[T]) At(i int) T { return l.chunks[uint(i)/chunkLength][uint(i)%chunkLength] }

// Slice returns a copy of all the elements.
func (l *List[T]) Slice() []T { return slices.Concat(l.chunks...) }

// EmptyLists returns empty lists with the given capacities, in one allocation.
func EmptyLists(capacities []int) [][]uint32 {
	total := 0
	for _, capacity := range capacities {
		total += capacity
	}
	space := make([]uint32, total)
	lists := make([][]uint32, len(capacities))
	for i, capacity := range capacities {
		lists[i] = space[:0:capacity]
		space = space[capacity:]
	}
	return lists
}

// Sequence returns the numbers from 0 up to, but not including, n.
func Sequence(n int) []uint32 {
	numbers := make([]uint32, n)
	for i := range numbers {
		numbers[i] = uint32(i)
	}
	return numbers
}
