package match

import (
	"slices"

	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/engine/internal/tuning"
)

// Filter copies to dst, in order, the rows whose membership of the node equals want, and returns them.
// The rows are live and distinct. dst must have room for all of them, and may be rows itself.
func (n *Node) Filter(dst, rows []uint32, want bool) []uint32 {
	dst = dst[:len(rows)]
	kept := 0
	for start := 0; start < len(rows); start += tuning.BatchRows {
		if start > 0 && n.env.Stopped() {
			break
		}
		batch := rows[start:min(start+tuning.BatchRows, len(rows))]
		kept += len(n.FilterBatch(dst[kept:], batch, want))
	}
	return dst[:kept]
}

// FilterBatch is Filter for at most tuning.BatchRows rows.
func (n *Node) FilterBatch(dst, rows []uint32, want bool) []uint32 {
	env := n.env
	condition := n.Condition()
	switch condition.(type) {
	case *And, *Or: // their children count the work
	default:
		env.Work.RowsProbed += len(rows)
		env.ProbeCost += float64(len(rows)) * n.ProbeCost
	}
	if condition == nil {
		return n.MaterializeBitmap().Sift(dst, rows, want)
	}
	return condition.Filter(env, dst, rows, want)
}

// filterInverse keeps the rows that a filter drops. It is for conditions that can filter only one way.
func filterInverse(env *exec.Env, dst, rows []uint32, filter func(dst, rows []uint32) []uint32) []uint32 {
	b := env.Borrow()
	defer env.Release(b)
	b.Rows = slices.Grow(b.Rows, len(rows))
	dropped := filter(b.Rows, rows)
	env.ProbeCost += float64(len(rows)) * tuning.InvertRow
	return without(dst, rows, dropped)
}

// without copies to dst the rows that are not in dropped, which is a subsequence of them.
func without(dst, rows, dropped []uint32) []uint32 {
	dst = dst[:0]
	for i, row := range rows {
		if len(dropped) == 0 {
			return append(dst, rows[i:]...)
		}
		if dropped[0] == row {
			dropped = dropped[1:]
		} else {
			dst = append(dst, row)
		}
	}
	return dst
}
