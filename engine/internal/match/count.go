package match

import (
	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/engine/internal/tuning"
	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

// Count returns the exact number of matches. It materializes the node only if nothing cheaper can tell.
func (n *Node) Count() int {
	if n.TryCount() {
		return n.Size
	}
	if !n.CountsInOnePass() {
		n.Materialize()
		return n.Size
	}
	b := n.env.Borrow()
	n.Size = b.Bitmap.Count(n.and().bitmaps())
	n.Exact = true
	n.env.Release(b)
	n.env.Note("count %d matches in one fused pass", n.Size)
	return n.Size
}

// CountsInOnePass reports whether Count can count the matches without finding them.
func (n *Node) CountsInOnePass() bool {
	and := n.and()
	return and != nil && and.allBitmaps()
}

// TryCount makes the node's size exact if that needs no rows to be read, and reports whether it is.
func (n *Node) TryCount() bool {
	if n.Exact || !n.Rough() {
		return n.Exact
	}
	if counter, ok := n.condition.(Counter); ok {
		n.Estimate = counter.Count(n.env, n.Estimate)
	}
	return n.Exact
}

// CountBoth returns how many rows are in both of two nodes.
func CountBoth(n, other *Node) int {
	both := Both(n, other)
	count := both.Count()
	if both != n {
		both.Discard()
	}
	return count
}

// CountIn returns how many of the node's rows are in a set. It uses the buffer as working space.
func (n *Node) CountIn(set index.Set, b *exec.Buffer) int {
	if n.everything {
		return set.Len()
	}
	bitmap := n.MaterializeBitmap()
	if dense := set.Dense(); dense != nil {
		n.env.Work.WordsRead += 2 * n.Words()
		return b.Bitmap.Count([]*index.Dense{bitmap, dense}, nil)
	}
	if n.seeksIn(set) {
		b.Rows = set.AppendBetween(b.Rows[:0], n.First, n.Last)
	} else {
		b.Rows = set.AppendRows(b.Rows[:0])
	}
	n.env.Work.RowsProbed += len(b.Rows)
	return bitmap.CountAscending(b.Rows)
}

// seeksIn reports whether CountIn reads only the part of a sparse set within the node's bounds. Seeking
// costs more for each row than listing all of it.
func (n *Node) seeksIn(set index.Set) bool {
	first, last := set.Bounds()
	return n.Last-n.First < (last-first)/uint32(tuning.SeekSparseRatio)
}

// CountInCost returns the cost of CountIn.
func (n *Node) CountInCost(set index.Set) tuning.Cost {
	if set.Dense() != nil {
		return tuning.CountPasses * n.PassCost()
	}
	cost := float64(set.Len()) * tuning.CountSparseRow
	if n.seeksIn(set) {
		first, last := set.Bounds()
		cost *= float64(tuning.SeekSparseRatio) * float64(n.Last-n.First) / float64(last-first)
	}
	return cost
}

// IsContiguous reports whether a block of an order holds every item from its first row to its last.
// The matches in such a block can be counted from a bitmap's words, without looking at its rows.
func IsContiguous(env *exec.Env, b sorted.Block) bool {
	if hasNoGaps(b) {
		return true
	}
	live := env.Live.Dense()
	return live != nil && b.Narrow() && live.CountBetween(b.First, b.Last) == len(b.Rows)
}

// hasNoGaps reports whether a block holds every row from its first to its last.
func hasNoGaps(b sorted.Block) bool { return int(b.Last-b.First) == len(b.Rows)-1 }
