package state

const pileChunk = 1 << 13

// A pile is a list that only grows, in chunks. Growing one slice to millions of elements would
// copy each several times, and need up to three times their memory while it does.
type pile[T any] struct {
	chunks [][]T
	len    int
}

func (p *pile[T]) push(element T) {
	if p.len == len(p.chunks)*pileChunk {
		p.chunks = append(p.chunks, make([]T, 0, min(p.len, pileChunk))) // the first starts small
	}
	last := &p.chunks[len(p.chunks)-1]
	*last = append(*last, element)
	p.len++
}

func (p *pile[T]) at(i int) T { return p.chunks[uint(i)/pileChunk][uint(i)%pileChunk] }
