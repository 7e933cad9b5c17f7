//go:build !amd64 || purego

package index

func intersect(dst *page, all, none []*page) int { return intersectGo(dst, all, none) }

func unite(dst, src *page) { uniteGo(dst, src) }

func occupied(mask *wordMask, p *page) { occupiedGo(mask, p) }

func mark(pages []*page, rows []uint32) uint64 { return markGo(pages, rows) }
