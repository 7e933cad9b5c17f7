//go:build !purego

package index

import (
	"math/bits"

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
