package index

import (
	"cmp"
	"encoding/binary"
	"math/bits"
)

// maxPairWidth is the widest frame whose pairs of numbers have a table that fits the first cache.
const (
	maxPairWidth = 6
	largestTable = 1 << (2 * maxPairWidth)
)

// A pairTally counts small numbers two neighbours at a time, which halves the writes that a tally
// is bound by. The table for a width of w bits starts at 1<<2w.
type pairTally struct {
	tables [2 * largestTable]int32
	widths uint // a bit for each table in use
}

// Tally adds one to counts[n] for each of the rows whose number is n. Counts must be long enough.
func (c *Column) Tally(counts []int32, rows *Dense) {
	var pairs pairTally
	for i, p := range rows.pages {
		for w := 0; w < pageWords && p != blank; w += frameWords {
			words := *(*[frameWords]uint64)(p[w:])
			if words[0]|words[1]|words[2]|words[3]|words[4]|words[5]|words[6]|words[7] == 0 {
				continue
			}
			f := cmp.Or(c.frames.at(uint32((i*pageWords+w)/frameWords)), &unused)
			if f.base == 0 && f.width > 0 && f.width <= maxPairWidth {
				pairs.takeRuns(f, &words)
			}
			f.tally(counts, &words)
		}
	}
	pairs.addTo(counts)
}

func (f *frame) tally(counts []int32, words *[frameWords]uint64) {
	if f.width > 0 {
		tally(counts[f.base:], f, words)
		return
	}
	for _, word := range words {
		counts[f.base] += int32(bits.OnesCount64(word))
	}
}

// takeRuns counts the rows of each full byte of words, and clears them.
func (t *pairTally) takeRuns(f *frame, words *[frameWords]uint64) {
	var fullBytes uint64
	for w, word := range words {
		full := word & (word >> 4)
		full &= full >> 2
		full &= full >> 1 & 0x0101010101010101
		words[w] = word &^ (full * 0xff)
		fullBytes = fullBytes>>8 | full*0x0102040810204080&(0xff<<56) // gathers the eight bits at the top
	}
	for width := uint(f.width); fullBytes != 0; {
		start := uint(bits.TrailingZeros64(fullBytes))
		beyond := fullBytes + 1<<start // the carry clears the run
		t.add(f.packed[start*width:uint(bits.TrailingZeros64(beyond))*width+8], width)
		fullBytes &= beyond
	}
}

// add counts packed numbers that end in 8 bytes of padding. Eight numbers are a whole number of
// bytes, and fit in one load.
func (t *pairTally) add(packed []byte, width uint) {
	shift := 2 * width % 64
	table, mask := (*[largestTable]int32)(t.tables[1<<shift:]), (uint64(1)<<shift-1)%largestTable
	for t.widths |= 1 << width; len(packed) > 8; packed = packed[width:] {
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
