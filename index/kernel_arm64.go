//go:build !purego

package index

import "golang.org/x/sys/cpu"

// Each kernel here runs its assembly if the processor has NEON, and otherwise the Go fallback in kernel.go,
// which also documents it.

func intersect(dst *page, all, none []*page) int {
	if cpu.ARM64.HasASIMD {
		return intersectNEON(dst, all, none)
	}
	return intersectGo(dst, all, none)
}

func unite(dst, src *page) {
	if cpu.ARM64.HasASIMD {
		uniteNEON(dst, src)
		return
	}
	uniteGo(dst, src)
}

func compare(dst, src *page, stripes *[pageStripes]*stripe, number, width int, atLeast bool) int {
	if cpu.ARM64.HasASIMD {
		return compareNEON(dst, src, stripes, number, width, atLeast)
	}
	return compareGo(dst, src, stripes, number, width, atLeast)
}

func nonzeroWords(mask *wordMask, p *page) {
	if cpu.ARM64.HasASIMD {
		nonzeroWordsNEON(mask, p)
		return
	}
	nonzeroWordsGo(mask, p)
}

//go:noescape
func intersectNEON(dst *page, all, none []*page) int

//go:noescape
func uniteNEON(dst, src *page)

//go:noescape
func compareNEON(dst, src *page, stripes *[pageStripes]*stripe, number, width int, atLeast bool) int

//go:noescape
func nonzeroWordsNEON(mask *wordMask, p *page)
