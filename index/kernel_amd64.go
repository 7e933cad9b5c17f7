//go:build !purego

package index

import (
	"math/bits"
	"strings"

	"golang.org/x/sys/cpu"
)

func intersect(dst *page, all, none []*page) int {
	if cpu.X86.HasAVX2 {
		return intersectAVX2(dst, all, none)
	}
	return intersectGo(dst, all, none)
}

func unite(dst, src *page) {
	if cpu.X86.HasAVX2 {
		uniteAVX2(dst, src)
		return
	}
	uniteGo(dst, src)
}

func occupied(mask *wordMask, p *page) {
	if cpu.X86.HasAVX2 {
		occupiedAVX2(mask, p)
		return
	}
	occupiedGo(mask, p)
}

// bitPlaces holds, for each byte, the places of its set bits, a byte each from the lowest.
//
//nolint:unused // The assembly reads it.
var bitPlaces = func() (table [256]uint64) {
	for b := 1; b < len(table); b++ {
		table[b] = table[b&(b-1)]<<8 | uint64(bits.TrailingZeros(uint(b)))
	}
	return table
}()

func expand(dst []uint32, p *page, mask *wordMask, base uint32) int {
	if cpu.X86.HasAVX2 && cpu.X86.HasBMI1 {
		return expandAVX2(dst, p, mask, base)
	}
	return expandGo(dst, p, mask, base)
}

func keep(dst, rows []uint32, hits uint64) int {
	if cpu.X86.HasAVX2 && cpu.X86.HasBMI1 {
		return keepAVX2(dst[:len(rows)], rows, hits)
	}
	return keepGo(dst, rows, hits)
}

func gather(dst []uint64, frames *Array[frame], rows []uint32) {
	if cpu.X86.HasBMI2 && len(frames.branches) > 0 {
		gatherBMI2(dst[:len(rows)], frames.branches, rows)
		return
	}
	gatherGo(dst, frames, rows)
}

func tally(counts []int32, f *frame, words *[frameWords]uint64) {
	// The twin takes over to report an offset that has no count.
	if !cpu.X86.HasAVX2 || !cpu.X86.HasBMI2 || !tallyAVX2(counts, f, words) {
		tallyGo(counts, f, words)
	}
}

// sheetContains is strings.Contains for a text in a sheet, whose header makes it safe to read up to
// 32 bytes before any text. The needle must not be empty.
func sheetContains(text, needle string) bool {
	if !cpu.X86.HasAVX2 {
		return strings.Contains(text, needle)
	}
	if len(text) < len(needle) {
		return false
	}
	at := lastLikelyAVX2(text, needle)
	return at >= 0 && (text[at:at+len(needle)] == needle || strings.Contains(text[:at+len(needle)-1], needle))
}

// lastLikelyAVX2 returns the last place at which a text has a needle's first, middle and last bytes,
// or a negative number.
//
//go:noescape
func lastLikelyAVX2(text, needle string) (at int)

//go:noescape
func tallyAVX2(counts []int32, f *frame, words *[frameWords]uint64) (fitted bool)

//go:noescape
func gatherBMI2(dst []uint64, branches []*branch[frame], rows []uint32)

//go:noescape
func expandAVX2(dst []uint32, p *page, mask *wordMask, base uint32) (count int)

//go:noescape
func keepAVX2(dst, rows []uint32, hits uint64) (count int)

//go:noescape
func intersectAVX2(dst *page, all, none []*page) int

//go:noescape
func uniteAVX2(dst, src *page)

//go:noescape
func occupiedAVX2(mask *wordMask, p *page)

//go:noescape
func mark(pages []*page, rows []uint32) (hits uint64)
