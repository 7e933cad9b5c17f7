package index

import (
	"encoding/binary"
	"math"
	"math/bits"
)

const (
	pageWords = 256
	pageRows  = pageWords * 64
)

// A page holds one bit for each of 16,384 rows. At 2 KiB it is cheap for a writer to copy, and
// long enough to hide the cost of calling a kernel.
type page [pageWords]uint64

// A wordMask has one bit for each word of a page.
type wordMask [pageWords / 64]uint64

// The functions below define the kernels. Each has an assembly twin, which tests compare to it.

// intersectGo counts the bits that are in every page of all and in no page of none, and stores
// them in dst unless it is nil. all must not be empty. dst may be one of the operands.
func intersectGo(dst *page, all, none []*page) int {
	count := 0
	for i := 0; i <= pageWords-4; i += 4 {
		first := all[0]
		a, b, c, d := first[i], first[i+1], first[i+2], first[i+3]
		for _, p := range all[1:] {
			a, b, c, d = a&p[i], b&p[i+1], c&p[i+2], d&p[i+3]
		}
		for _, p := range none {
			a, b, c, d = a&^p[i], b&^p[i+1], c&^p[i+2], d&^p[i+3]
		}
		if dst != nil {
			dst[i], dst[i+1], dst[i+2], dst[i+3] = a, b, c, d
		}
		count += bits.OnesCount64(a) + bits.OnesCount64(b) + bits.OnesCount64(c) + bits.OnesCount64(d)
	}
	return count
}

// uniteGo adds the bits of src to dst.
func uniteGo(dst, src *page) {
	for i, word := range src {
		dst[i] |= word
	}
}

// occupiedGo marks the words of p that are not zero.
func occupiedGo(mask *wordMask, p *page) {
	for m := range mask {
		var marks uint64
		for _, word := range p[m*64:][:64] {
			marks = marks>>1 | (word|-word)&(1<<63)
		}
		mask[m] = marks
	}
}

// markGo returns a word in which bit i says whether the pages hold rows[i]. There are up to 64 rows.
func markGo(pages []*page, rows []uint32) (hits uint64) {
	for i := len(rows) - 1; i >= 0; i-- {
		hits = 2*hits + uint64(bit(pages, rows[i]))
	}
	return hits
}

// expandSlack is how far expand may write beyond the rows that it finds.
const expandSlack = 8

// expandGo writes the rows of a page that starts at row base, and returns how many. mask marks the
// words to read. dst must have room for them and for expandSlack more.
func expandGo(dst []uint32, p *page, mask *wordMask, base uint32) (count int) {
	for m, marks := range mask {
		for ; marks != 0; marks &= marks - 1 {
			w := (m*64 + bits.TrailingZeros64(marks)) % pageWords
			for word := p[w]; word != 0; word &= word - 1 {
				dst[count] = base + uint32(w*64+bits.TrailingZeros64(word))
				count++
			}
		}
	}
	return count
}

// keepGo copies to dst each rows[i] whose bit i is set in hits, and returns how many. There are up
// to 64 rows, and no bit beyond them. dst must have room for all, and may overlap them from below.
func keepGo(dst, rows []uint32, hits uint64) (count int) {
	for ; hits != 0; hits &= hits - 1 {
		dst[count] = rows[bits.TrailingZeros64(hits)]
		count++
	}
	return count
}

// gatherGo sets dst[i] to the number of rows[i] in a column's frames.
func gatherGo(dst []uint64, frames *Array[frame], rows []uint32) {
	// Rows often come in runs within a frame, as when an order follows them.
	f, at := &unused, uint32(math.MaxUint32)
	for i, row := range rows {
		if row/frameRows != at {
			if at, f = row/frameRows, frames.at(row/frameRows); f == nil {
				f = &unused
			}
		}
		dst[i] = f.get(row % frameRows)
	}
}

// tallyGo adds one to counts[n] for each marked slot of a frame, of some width, whose offset is n.
func tallyGo(counts []int32, f *frame, words *[frameWords]uint64) {
	width, mask := uint(f.width), f.mask()
	for w, word := range words {
		for packed := f.packed[uint(w)*8*width:]; word != 0; word &= word - 1 {
			bit := uint(bits.TrailingZeros64(word)) * width
			counts[binary.LittleEndian.Uint64(packed[bit/8:])>>(bit%8)&mask]++
		}
	}
}
