package index

import (
	"encoding/binary"
	"math/bits"
)

const (
	// maxPairWidth is the width of the widest frame whose table of pairs fits in the L1 cache.
	maxPairWidth = 6
	maxTableSize = 1 << (2 * maxPairWidth)
)

// A pairTally counts small numbers two neighbours at a time. Writes to the counts limit the speed of
// a tally, and pairs halve them.
//
// Each width has a table with a count for every pair of numbers. The table for a width of w bits has
// 1<<(2*w) counts, and starts at that same index.
type pairTally struct {
	tables [2 * maxTableSize]int32
	widths uint // bit w is set if the table for width w is in use
}

// Tally adds one to counts[n] for each of the rows whose number is n. Counts must be long enough.
func (c *Column) Tally(counts []int32, rows *Dense) {
	var pairs pairTally
	for i, p := range rows.pages {
		if p == emptyPage {
			continue
		}
		for w := 0; w < pageWords; w += frameWords {
			words := *(*[frameWords]uint64)(p[w:])
			if words[0]|words[1]|words[2]|words[3]|words[4]|words[5]|words[6]|words[7] == 0 {
				continue
			}
			f := c.frames.at(uint32((i*pageWords + w) / frameWords))
			if f == nil {
				f = &emptyFrame
			}
			if f.base == 0 && f.width > 0 && f.width <= maxPairWidth {
				pairs.takeFullBytes(f, &words)
			}
			f.tally(counts, &words)
		}
	}
	pairs.addTo(counts)
}

// tally adds one to counts[n] for each slot that words selects and whose number is n.
func (f *frame) tally(counts []int32, words *[frameWords]uint64) {
	if f.width > 0 {
		tally(counts[f.base:], f, words)
		return
	}
	for _, word := range words {
		counts[f.base] += int32(bits.OnesCount64(word))
	}
}

// takeFullBytes counts the slots of each byte of words that has all eight bits set, and clears those
// bytes. The caller counts the slots that remain.
func (t *pairTally) takeFullBytes(f *frame, words *[frameWords]uint64) {
	const topByte = 0xff << 56
	var fullBytes uint64 // a bit for each of the 64 bytes of words
	for w, word := range words {
		// AND the eight bits of each byte together, into its low bit.
		full := word & (word >> 4)
		full &= full >> 2
		full &= (full >> 1) & lowBitOfEachByte
		words[w] = word &^ (full * 0xff)
		fullBytes = fullBytes>>8 | (full*gatherLowBits)&topByte
	}

	// Count each stretch of consecutive full bytes at once. A byte's eight slots take width bytes.
	width := uint(f.width)
	for fullBytes != 0 {
		start := uint(bits.TrailingZeros64(fullBytes))
		carried := fullBytes + 1<<start // the carry clears the stretch, and sets the bit after it
		end := uint(bits.TrailingZeros64(carried))
		t.add(f.packed[start*width:end*width+loadBytes], width)
		fullBytes &= carried
	}
}

// add counts the numbers in packed, whose last loadBytes bytes are padding. It takes eight numbers
// at a time, because they fill a whole number of bytes and fit in one load.
func (t *pairTally) add(packed []byte, width uint) {
	// Neither remainder changes its value. They let the compiler drop its checks on shifts and indexes.
	shift := 2 * width % 64
	mask := (uint64(1)<<shift - 1) % maxTableSize
	table := (*[maxTableSize]int32)(t.tables[1<<shift:])
	t.widths |= 1 << width
	for ; len(packed) > loadBytes; packed = packed[width:] {
		eight := binary.LittleEndian.Uint64(packed)
		table[eight&mask]++
		eight >>= shift
		table[eight&mask]++
		eight >>= shift
		table[eight&mask]++
		eight >>= shift
		table[eight&mask]++
	}
}

// addTo adds the count of each pair to the counts of both its numbers.
func (t *pairTally) addTo(counts []int32) {
	for widths := t.widths; widths != 0; widths &= widths - 1 {
		width := bits.TrailingZeros(widths)
		for pair, count := range t.tables[1<<(2*width) : 2<<(2*width)] {
			if count > 0 {
				counts[pair>>width] += count
				counts[pair&(1<<width-1)] += count
			}
		}
	}
}
