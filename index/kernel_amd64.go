//go:build !purego

package index

import (
	"math/bits"
	"strings"

	"golang.org/x/sys/cpu"
)

// Each kernel here runs its assembly if the processor allows, and otherwise the Go fallback in
// kernel.go, which also documents it. AVX-512 is used only where it has VPOPCNTDQ. The earlier processors
// that lack it also slow their clocks for wide vectors.

func intersect(dst *page, all, none []*page) int {
	if cpu.X86.HasAVX512F && cpu.X86.HasAVX512VPOPCNTDQ && cpu.X86.HasAVX2 {
		return intersectAVX512(dst, all, none)
	}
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

func compare(dst, src *page, stripes *[pageStripes]*stripe, number, width int, atLeast bool) int {
	if cpu.X86.HasAVX512F && cpu.X86.HasAVX512VPOPCNTDQ && cpu.X86.HasAVX2 {
		return compareAVX512(dst, src, stripes, number, width, atLeast)
	}
	if cpu.X86.HasAVX2 {
		return compareAVX2(dst, src, stripes, number, width, atLeast)
	}
	return compareGo(dst, src, stripes, number, width, atLeast)
}

func nonzeroWords(mask *wordMask, p *page) {
	if cpu.X86.HasAVX512F && cpu.X86.HasAVX512VPOPCNTDQ {
		nonzeroWordsAVX512(mask, p)
		return
	}
	if cpu.X86.HasAVX2 {
		nonzeroWordsAVX2(mask, p)
		return
	}
	nonzeroWordsGo(mask, p)
}

func countAscending(pages []*page, rows []uint32) int {
	if cpu.X86.HasBMI2 && len(rows) > 0 {
		return countAscendingBMI2(pages, rows)
	}
	return countAscendingGo(pages, rows)
}

// bitPositions[b] lists the positions of the set bits of b in ascending order, one in each byte,
// starting at the lowest byte.
//
//nolint:unused // The assembly reads it.
var bitPositions = func() (table [256]uint64) {
	for b := 1; b < len(table); b++ {
		lowest := uint64(bits.TrailingZeros(uint(b)))
		others := table[b&(b-1)] // b without its lowest bit
		table[b] = others<<8 | lowest
	}
	return table
}()

func expand(dst []uint32, p *page, mask *wordMask, base uint32) int {
	if cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasPOPCNT {
		return expandAVX2(dst, p, mask, base)
	}
	return expandGo(dst, p, mask, base)
}

func compress(dst, rows []uint32, hits uint64) int {
	if cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasPOPCNT {
		return compressAVX2(dst[:len(rows)], rows, hits)
	}
	return compressGo(dst, rows, hits)
}

func gather(dst []uint64, frames *Array[frame], rows []uint32) {
	if cpu.X86.HasBMI2 && len(frames.branches) > 0 {
		gatherBMI2(dst[:len(rows)], frames.branches, rows)
		return
	}
	gatherGo(dst, frames, rows)
}

func tally(counts []int32, f *frame, words *[frameWords]uint64) {
	if cpu.X86.HasAVX2 && cpu.X86.HasBMI2 && cpu.X86.HasPOPCNT {
		fitted := tallyAVX2(counts, f, words)
		if fitted {
			return
		}
		// An offset lies beyond counts. The Go fallback will panic on it, which assembly cannot.
	}
	tallyGo(counts, f, words)
}

// textContains is strings.Contains for a text that lies in a Texts. The assembly reads up to 32 bytes
// before the text, which a block's header or longPadding makes safe. The needle must not be empty.
func textContains(text, needle string) bool {
	if !cpu.X86.HasAVX2 {
		return strings.Contains(text, needle)
	}
	if len(text) < len(needle) {
		return false
	}
	at := lastCandidateAVX2(text, needle)
	if at < 0 {
		return false
	}
	end := at + len(needle)
	return text[at:end] == needle || strings.Contains(text[:end-1], needle)
}

// lastCandidateAVX2 returns the last index at which the text matches the needle's first, middle and
// last bytes, or a negative number if there is none.
//
//go:noescape
func lastCandidateAVX2(text, needle string) (at int)

//go:noescape
func tallyAVX2(counts []int32, f *frame, words *[frameWords]uint64) (fitted bool)

//go:noescape
func gatherBMI2(dst []uint64, branches []*branch[frame], rows []uint32)

//go:noescape
func expandAVX2(dst []uint32, p *page, mask *wordMask, base uint32) (count int)

//go:noescape
func compressAVX2(dst, rows []uint32, hits uint64) (count int)

//go:noescape
func intersectAVX2(dst *page, all, none []*page) int

//go:noescape
func compareAVX2(dst, src *page, stripes *[pageStripes]*stripe, number, width int, atLeast bool) int

//go:noescape
func countAscendingBMI2(pages []*page, rows []uint32) (count int)

//go:noescape
func uniteAVX2(dst, src *page)

//go:noescape
func nonzeroWordsAVX2(mask *wordMask, p *page)

//go:noescape
func probe(pages []*page, rows []uint32) (hits uint64)

//go:noescape
func intersectAVX512(dst *page, all, none []*page) int

//go:noescape
func compareAVX512(dst, src *page, stripes *[pageStripes]*stripe, number, width int, atLeast bool) int

//go:noescape
func nonzeroWordsAVX512(mask *wordMask, p *page)
