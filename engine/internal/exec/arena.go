package exec

import (
	"unsafe"

	"github.com/shortlist/shortlist/index"
)

// An Arena owns the memory of one query at a time. It keeps that memory for the next query, so a
// query allocates nothing once the arena is warm. The zero Arena is ready to use.
type Arena struct {
	slabs   []resetter // one for each type that has been allocated
	buffers []*Buffer  // all that exist
	idle    []*Buffer

	// slabBytes bounds what the slabs hold. Their values keep the capacity of their slices, so it is the
	// sum of what all queries have reserved for them.
	slabBytes int
}

// A Buffer holds one intermediate result, as a bitmap or as a list.
type Buffer struct {
	Bitmap index.Scratch
	Rows   []uint32

	counted int // how many of its bytes count against the query's budget
}

func (b *Buffer) bytes() int {
	const rowBytes = 4
	return b.Bitmap.Bytes() + rowBytes*cap(b.Rows)
}

// Borrow returns an empty buffer. Whatever is not released is taken back when the query ends.
func (a *Arena) Borrow() *Buffer {
	if len(a.idle) == 0 {
		b := new(Buffer)
		a.buffers = append(a.buffers, b)
		return b
	}
	last := len(a.idle) - 1
	b := a.idle[last]
	a.idle = a.idle[:last]
	b.Bitmap.Reset()
	b.Rows = b.Rows[:0]
	return b
}

// Release gives back a buffer, which may be nil.
func (a *Arena) Release(b *Buffer) {
	if b != nil {
		a.idle = append(a.idle, b)
	}
}

// recycle readies the arena for the next query, given what the last one held in all. It returns a bound
// on the arena's size.
func (a *Arena) recycle(held int) (bytes int) {
	for _, s := range a.slabs {
		s.Reset()
	}
	a.idle = append(a.idle[:0], a.buffers...)
	for _, b := range a.buffers {
		bytes += b.bytes()
		held -= b.counted
		b.counted = 0
	}
	a.slabBytes += held
	return bytes + a.slabBytes
}

// Reusable is a pointer to a value that an arena can hand out again. Reset must return the value to
// its zero state and drop its references, but may keep the capacity of its slices.
type Reusable[T any] interface {
	*T
	Reset()
}

// Alloc returns a zero T that is valid until the query ends, and counts it against the budget.
func Alloc[T any, P Reusable[T]](env *Env) *T {
	env.held += int(unsafe.Sizeof(*new(T))) // the next Reserve checks the sum
	for _, candidate := range env.slabs {
		if s, ok := candidate.(*slab[T, P]); ok {
			return s.next()
		}
	}
	s := new(slab[T, P])
	env.slabs = append(env.slabs, s)
	return s.next()
}

type resetter interface{ Reset() }

// A slab holds an arena's values of one type.
type slab[T any, P Reusable[T]] struct {
	values []*T
	used   int
}

func (s *slab[T, P]) next() *T {
	if s.used == len(s.values) {
		s.values = append(s.values, new(T))
	}
	s.used++
	return s.values[s.used-1]
}

func (s *slab[T, P]) Reset() {
	for _, v := range s.values[:s.used] {
		P(v).Reset()
	}
	s.used = 0
}
