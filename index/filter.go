package index

import (
	"math/bits"
	"slices"
)

// batchRows is how many rows a filter tests at a time: one for each bit of a word.
//
// A filter collects the answers for a batch in a word, and then copies the rows that passed. That
// avoids a branch that cannot be predicted. It also avoids stores whose address waits on a load,
// which stall processors that guard against Spectre.
const batchRows = 64

// Sift filters rows by membership. It keeps those in the set if want is true, and otherwise those
// outside it. The rows kept are copied to dst in order, and the result is a prefix of dst.
// dst must have room for all the rows, and may be rows itself.
func (d *Dense) Sift(dst, rows []uint32, want bool) []uint32 { return d.SiftBy(dst, rows, rows, want) }

// SiftBy filters as [Dense.Sift] does, but decides on rows[i] by the membership of proxies[i].
func (d *Dense) SiftBy(dst, rows, proxies []uint32, want bool) []uint32 {
	dst = dst[:len(rows)]
	kept := 0
	for len(rows) > 0 {
		batch := rows[:min(batchRows, len(rows))]
		hits := probe(d.pages, proxies[:len(batch)])
		if !want {
			hits ^= lowBits(len(batch))
		}
		kept += compress(dst[kept:], batch, hits)
		rows = rows[len(batch):]
		proxies = proxies[len(batch):]
	}
	return dst[:kept]
}

// SiftWithin filters as [Dense.Sift] does, by whether values[i], which goes with rows[i], lies in
// [low, high].
func SiftWithin(dst, rows []uint32, values []uint64, low, high uint64, want bool) []uint32 {
	dst = dst[:len(rows)]
	kept := 0
	for start := 0; start < len(rows); start += batchRows {
		batch := rows[start:min(start+batchRows, len(rows))]
		var hits uint64
		for _, value := range slices.Backward(values[start:][:len(batch)]) {
			// The subtraction borrows exactly when the value is outside the range, and needs no branch.
			_, outside := bits.Sub64(high-low, value-low, 0)
			hits = 2*hits + outside
		}
		if want {
			hits ^= lowBits(len(batch))
		}
		kept += compress(dst[kept:], batch, hits)
	}
	return dst[:kept]
}

// lowBits returns a word whose lowest n bits are set.
func lowBits(n int) uint64 { return 1<<n - 1 }
