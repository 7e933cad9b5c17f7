//go:build !amd64 || purego

package index

import "strings"

// These kernels have assembly only for amd64.

func probe(pages []*page, rows []uint32) uint64 { return probeGo(pages, rows) }

func countAscending(pages []*page, rows []uint32) int { return countAscendingGo(pages, rows) }

func expand(dst []uint32, p *page, mask *wordMask, base uint32) int {
	return expandGo(dst, p, mask, base)
}

func compress(dst, rows []uint32, hits uint64) int { return compressGo(dst, rows, hits) }

func gather(dst []uint64, frames *Array[frame], rows []uint32) { gatherGo(dst, frames, rows) }

func tally(counts []int32, f *frame, words *[frameWords]uint64) { tallyGo(counts, f, words) }

func textContains(text, needle string) bool { return strings.Contains(text, needle) }
