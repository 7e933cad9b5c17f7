//go:build !(amd64 || arm64) || purego

package index

// These kernels have assembly only for amd64 and arm64.

func intersect(dst *page, all, none []*page) int { return intersectGo(dst, all, none) }

func unite(dst, src *page) { uniteGo(dst, src) }

func compare(dst, src *page, stripes *[pageStripes]*stripe, number, width int, atLeast bool) int {
	return compareGo(dst, src, stripes, number, width, atLeast)
}

func nonzeroWords(mask *wordMask, p *page) { nonzeroWordsGo(mask, p) }
