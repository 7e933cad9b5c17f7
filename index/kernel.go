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

const (
	lowBitOfEachByte = 0x0101010101010101
	// Multiplying by gatherLowBits moves the low bit of each byte into the top byte.
	gatherLowBits = 0x0102040810204080
)

// The functions below are the kernels in portable Go. They define what each kernel does, and are the
// fallback where the assembly cannot run. Tests compare the assembly with them.

// intersectGo counts the bits that are in every page of all and in no page of none, and stores
// them in dst unless it is nil. all must not be empty. dst may be one of the operands.
func intersectGo(dst *page, all, none []*page) int {
	count := 0
	for i := 0; i <= pageWords-4; i += 4 {
		// a to d are four consecutive words, which stay in registers across all the operands.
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

// compareGo counts the rows of src whose number is at least the given one, or else those whose number is
// below it, and stores them in dst unless it is nil. dst may be src. Only so many low bits of
// the numbers are compared, and the given one must have a bit among them.
func compareGo(dst, src *page, stripes *[pageStripes]*stripe, number, width int, atLeast bool) int {
	var invert uint64
	if !atLeast {
		invert = math.MaxUint64
	}
	lowest := bits.TrailingZeros(uint(number))
	count := 0
	for i, sliced := range stripes {
		// reached has the rows whose bits so far make at least what the number's do.
		reached := sliced[lowest]
		for bit := lowest + 1; bit < width; bit++ {
			if number>>bit&1 == 1 {
				for j, slice := range &sliced[bit] {
					reached[j] &= slice
				}
			} else {
				for j, slice := range &sliced[bit] {
					reached[j] |= slice
				}
			}
		}
		for j, word := range &reached {
			w := i*stripeWords + j
			kept := src[w] & (word ^ invert)
			if dst != nil {
				dst[w] = kept
			}
			count += bits.OnesCount64(kept)
		}
	}
	return count
}

// nonzeroWordsGo sets mask to have a bit for each word of p that is not zero.
func nonzeroWordsGo(mask *wordMask, p *page) {
	for m := range mask {
		var marks uint64
		for _, word := range p[m*64:][:64] {
			nonzero := (word | -word) & (1 << 63) // the top bit, unless the word is 0
			marks = marks>>1 | nonzero
		}
		mask[m] = marks
	}
}

// probeGo returns a word in which bit i says whether the pages hold rows[i]. There are up to 64 rows.
func probeGo(pages []*page, rows []uint32) (hits uint64) {
	for i := len(rows) - 1; i >= 0; i-- {
		hits = 2*hits + uint64(bitAt(pages, rows[i]))
	}
	return hits
}

// countAscendingGo returns how many of some ascending rows the pages hold.
func countAscendingGo(pages []*page, rows []uint32) (count int) {
	for _, row := range rows {
		count += bitAt(pages, row)
	}
	return count
}

// expandSlack is how far expand may write beyond the rows that it finds.
const expandSlack = 8

// expandGo writes to dst the rows of a page that starts at row base, and returns how many. It reads
// only the words that mask selects. dst must have room for the rows and for expandSlack more.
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

// compressGo copies to dst each rows[i] whose bit i is set in hits, and returns how many. There are
// up to 64 rows, and hits has no bit beyond them. dst must have room for all the rows. It may overlap
// them, if it does not start after them.
func compressGo(dst, rows []uint32, hits uint64) (count int) {
	for ; hits != 0; hits &= hits - 1 {
		dst[count] = rows[bits.TrailingZeros64(hits)]
		count++
	}
	return count
}

// gatherGo sets dst[i] to the number of rows[i] in a column's frames.
func gatherGo(dst []uint64, frames *Array[frame], rows []uint32) {
	// Consecutive rows often share a frame, as when a sort order follows the rows, so the last frame
	// is remembered.
	f := &emptyFrame
	current := uint32(math.MaxUint32)
	for i, row := range rows {
		if row/frameRows != current {
			current = row / frameRows
			f = frames.at(current)
			if f == nil {
				f = &emptyFrame
			}
		}
		dst[i] = f.get(row % frameRows)
	}
}

// tallyGo adds one to counts[n] for each slot that words selects and whose offset in f is n.
// The frame's width must not be 0.
func tallyGo(counts []int32, f *frame, words *[frameWords]uint64) {
	width := uint(f.width)
	mask := f.mask()
	for w, word := range words {
		packed := f.packed[uint(w)*8*width:] // the 64 slots of a word take 8*width bytes
		for ; word != 0; word &= word - 1 {
			bit := uint(bits.TrailingZeros64(word)) * width
			counts[(binary.LittleEndian.Uint64(packed[bit/8:])>>(bit%8))&mask]++
		}
	}
}
