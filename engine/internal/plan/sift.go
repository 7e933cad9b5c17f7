package plan

import (
	"slices"

	"github.com/shortlist/shortlist/index"
)

// siftRows is how many rows are tested at a time, so that their gathered values stay in the first cache.
const siftRows = 512

// sift copies to dst, in order, the rows whose membership of n equals want, and returns them.
// The rows are live and distinct. dst must have room for all of them, and may be rows itself.
//
// Testing a batch against one condition at a time keeps the inner loops free of calls.
func (x *Run) sift(dst, rows []uint32, n *node, want bool) []uint32 {
	dst = dst[:len(rows)]
	kept := 0
	for start := 0; start < len(rows); start += siftRows {
		if start > 0 && x.stopped() {
			break
		}
		kept += len(x.siftBatch(dst[kept:], rows[start:min(start+siftRows, len(rows))], n, want))
	}
	return dst[:kept]
}

func (x *Run) siftBatch(dst, rows []uint32, n *node, want bool) []uint32 {
	if n.kind == intersection || n.kind == union {
		return x.siftParts(dst, rows, n, want)
	}
	x.work.RowsProbed, x.probing = x.work.RowsProbed+len(rows), x.probing+cost(len(rows))*n.probe
	if n.text != nil && !n.settled() {
		return n.text.Sift(dst, rows, n.needle, want)
	}
	switch n.kind {
	case stored:
		return n.set.Sift(dst, rows, want)
	case tagged:
		return x.siftTagged(dst, rows, n, want)
	case ranged:
		return x.siftRanged(dst, rows, n, want)
	}
	x.densify(n)
	return n.dense.Sift(dst, rows, want)
}

// siftParts passes rows from part to part. What comes out is in an intersection, or outside a union.
func (x *Run) siftParts(dst, rows []uint32, n *node, want bool) []uint32 {
	inside := n.kind == intersection
	through := dst
	if want != inside {
		b := x.borrow()
		defer x.giveBack(b)
		b.rows = slices.Grow(b.rows, len(rows))
		through = b.rows
	}
	left := rows
	for part, required := range n.parts {
		if required && inside && x.isEverything(part) {
			continue // it stands beside a NOT
		}
		if left = x.siftBatch(through, left, part, required == inside); len(left) == 0 {
			break
		}
	}
	if want == inside {
		return left
	}
	x.probing += cost(len(rows)) * invertRow
	return without(dst, rows, left)
}

// without copies to dst the rows that are not in some, which is a subsequence of them.
func without(dst, rows, some []uint32) []uint32 {
	dst = dst[:0]
	for i, row := range rows {
		if len(some) == 0 {
			return append(dst, rows[i:]...)
		}
		if some[0] == row {
			some = some[1:]
		} else {
			dst = append(dst, row)
		}
	}
	return dst
}

func (x *Run) siftRanged(dst, rows []uint32, n *node, want bool) []uint32 {
	x.gathered = n.scores.Gather(x.gathered, rows)
	members := n.scores.Members()
	if members.Len() == x.v.Live.Len() {
		return index.SiftWithin(dst, rows, x.gathered, n.within.Low, n.within.High, want)
	}
	// A row with no score reads as any, so it may seem to lie within.
	if want {
		return members.Sift(dst, index.SiftWithin(dst, rows, x.gathered, n.within.Low, n.within.High, true), true)
	}
	x.numbers = slices.Grow(x.numbers[:0], len(rows))
	inside := index.SiftWithin(x.numbers, rows, x.gathered, n.within.Low, n.within.High, true)
	return without(dst, rows, members.Sift(inside, inside, true))
}

func oneIf(b bool) int {
	if b {
		return 1
	}
	return 0
}
