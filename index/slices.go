package index

import (
	"encoding/binary"
	"math/bits"
	"unsafe"
)

// SliceBits is how many bits the numbers in a [BitSlices] have.
const SliceBits = 6

const (
	stripeWords = 32
	stripeRows  = stripeWords * 64
	pageStripes = pageWords / stripeWords
)

// A BitSlices maps rows to small numbers, as a bit-sliced index: one bitmap for each bit of the number.
// A set can then be counted or cut by number in one pass over words, without looking at its rows.
//
// As with a [Column], a row that was never set has an arbitrary number. The zero BitSlices is ready to use.
type BitSlices struct {
	pages Array[*slicedPage]
}

// A stripe holds all the slices of 2,048 rows. With a page for each slice, a write would copy up to six pages.
type stripe [SliceBits][stripeWords]uint64

// A slicedPage holds the numbers of the rows of one page.
type slicedPage struct {
	stripes [pageStripes]*stripe
	owner   *Edit
	copied  [pageStripes]bool // the stripes that owner may change in place
}

// zeroSlices stands in for every page that was never written. Neither it nor its stripe may be changed.
var zeroSlices = func() *slicedPage {
	p := new(slicedPage)
	zero := new(stripe)
	for i := range p.stripes {
		p.stripes[i] = zero
	}
	return p
}()

// BitSlicesOf returns the BitSlices in which row i has numbers[i].
func BitSlicesOf(numbers []uint8) BitSlices {
	var s BitSlices
	e := new(Edit)
	// Where the numbers follow the rows, most stripes are equal to the one before, and can share its memory.
	previous := zeroSlices.stripes[0]
	for start := 0; start < len(numbers); start += stripeRows {
		var part [stripeRows]uint8
		copy(part[:], numbers[start:])
		if sliced := transpose(&part); sliced != *previous {
			previous = new(sliced)
		}
		s.editPage(e, uint32(start)).stripes[start/stripeRows%pageStripes] = previous
	}
	return s
}

// transpose turns the numbers of a stripe's rows into its slices, eight rows at a time.
func transpose(numbers *[stripeRows]uint8) (sliced stripe) {
	for row := 0; row < stripeRows; row += 8 {
		eight := binary.LittleEndian.Uint64(numbers[row:])
		for bit := range SliceBits {
			packed := (eight >> bit & lowBitOfEachByte) * gatherLowBits >> 56
			sliced[bit][row/64] |= packed << (row % 64)
		}
	}
	return sliced
}

// Set gives a row a number.
func (s *BitSlices) Set(e *Edit, row uint32, number uint8) {
	if s.get(row) == number {
		return
	}
	if e == nil {
		e = new(Edit)
	}
	p := s.editPage(e, row)
	i := row / stripeRows % pageStripes
	if !p.copied[i] {
		p.stripes[i] = new(*p.stripes[i])
		p.copied[i] = true
	}
	for bit := range SliceBits {
		word := &p.stripes[i][bit][row/64%stripeWords]
		*word &^= 1 << (row % 64)
		*word |= uint64(number>>bit&1) << (row % 64)
	}
}

func (s *BitSlices) get(row uint32) (number uint8) {
	sliced := s.page(int(row / pageRows)).stripes[row/stripeRows%pageStripes]
	for bit := range SliceBits {
		number |= uint8(sliced[bit][row/64%stripeWords]>>(row%64)&1) << bit
	}
	return number
}

// page returns page i for reading.
func (s *BitSlices) page(i int) *slicedPage {
	if p := s.pages.Get(uint32(i)); p != nil {
		return p
	}
	return zeroSlices
}

// editPage returns the page of a row, in a copy that e may change.
func (s *BitSlices) editPage(e *Edit, row uint32) *slicedPage {
	p := s.page(int(row / pageRows))
	if p.owner != e {
		p = &slicedPage{stripes: p.stripes, owner: e}
		*s.pages.Edit(e, row/pageRows) = p
	}
	return p
}

// CountBelow returns how many rows of a set have a number below the given one. All their numbers must lie
// in [lowest, highest], and so must the given one, which must be above lowest.
//
// It reads only the slices from the number's lowest bit to the highest in which the two bounds differ.
func (s *BitSlices) CountBelow(rows *Dense, number, lowest, highest uint8) int {
	width := bits.Len8(lowest ^ highest)
	count := 0
	for i, p := range rows.pages {
		if p != emptyPage {
			count += compare(nil, p, &s.page(i).stripes, int(number), width, false)
		}
	}
	return count
}

// Between puts in dst the rows of a set whose numbers lie in [low, high]. It reads only the pages that
// hold the rows from first to last, and so may leave out any row beyond those.
func (s *BitSlices) Between(dst *Scratch, rows *Dense, low, high uint8, first, last uint32) {
	dst.Reset()
	count := 0
	for i := int(first / pageRows); i <= int(last/pageRows); i++ {
		p := rows.page(i)
		if p == emptyPage {
			continue
		}
		found := keepBetween(dst.writablePage(i), p, &s.page(i).stripes, low, high)
		if found == 0 {
			dst.dropPage(i)
		}
		count += found
	}
	dst.finish(len(dst.result.pages), count)
}

// keepBetween stores in dst the rows of src whose numbers lie in [low, high], and returns how many.
func keepBetween(dst, src *page, stripes *[pageStripes]*stripe, low, high uint8) int {
	const highest = 1<<SliceBits - 1
	switch {
	case low == 0 && high == highest:
		return intersect(dst, []*page{src}, nil)
	case high == highest:
		return compare(dst, src, stripes, int(low), SliceBits, true)
	case low > 0:
		compare(dst, src, stripes, int(low), SliceBits, true)
		src = dst
	}
	return compare(dst, src, stripes, int(high)+1, SliceBits, false)
}

// Bytes estimates the heap held by the slices.
func (s *BitSlices) Bytes() int {
	var previous *stripe
	return s.pages.Bytes(func(p **slicedPage) (bytes int) {
		if *p == nil {
			return 0
		}
		for _, sliced := range (*p).stripes {
			if sliced != previous {
				bytes += int(unsafe.Sizeof(*sliced))
			}
			previous = sliced
		}
		return bytes + int(unsafe.Sizeof(**p))
	})
}
