//go:build !purego

package index

import "golang.org/x/sys/cpu"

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

//go:noescape
func intersectAVX2(dst *page, all, none []*page) int

//go:noescape
func uniteAVX2(dst, src *page)

//go:noescape
func occupiedAVX2(mask *wordMask, p *page)

//go:noescape
func mark(pages []*page, rows []uint32) (hits uint64)
