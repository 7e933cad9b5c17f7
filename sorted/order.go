package sorted

import (
	"github.com/shortlist/shortlist/index"
)

// A Block is a run of neighbours in an order.
type Block struct {
	// Rows are in ascending order of position. They belong to the set and must not be changed.
	Rows []uint32
	// No row lies outside [First, Last].
	First, Last uint32
}

// Narrow reports whether the block holds two thirds of the rows from First to Last, as it does
// where an order follows the rows.
func (b Block) Narrow() bool { return 2*int(b.Last-b.First) < 3*len(b.Rows) }

// An Order is a read-only view of the sequence of a [Set] or of [Keys].
type Order struct {
	tree   *tree
	scores *index.Column // nil in the order of keys
	keys   *Keys
}

// Scan visits the blocks of a span from the lowest up, or from the highest down, until visit
// returns false. Blocks are never empty, and the rows within one ascend in either direction.
func (o Order) Scan(span Span, descending bool, visit func(Block) bool) {
	o.ScanRows(span, descending, func(uint32, uint32) bool { return true }, visit)
}

// ScanRows is Scan, but passes over the blocks between whose First and Last no row is wanted. It
// returns how many.
func (o Order) ScanRows(span Span, descending bool, wanted func(first, last uint32) bool, visit func(Block) bool) (skipped int) {
	o.chapters(span, descending, func(c *chapter, within Span) bool {
		if !wanted(c.First, c.Last) {
			skipped += len(c.blocks)
			return true
		}
		return o.blocks(c, within, descending, func(b Block) bool {
			if !wanted(b.First, b.Last) {
				skipped++
				return true
			}
			return visit(b)
		})
	})
	return skipped
}

// chapters visits the chapters of a span, each with those ends of the span that fall within it.
func (o Order) chapters(span Span, descending bool, visit func(c *chapter, within Span) bool) {
	t := o.tree
	if t.chapters == nil || span.bounded && !span.from.before(span.to) {
		return
	}
	low, high := t.last, t.last
	if span.from != (Position{}) {
		low = t.holder(span.from)
	} else if t.chapters.Len() > 1 {
		lowest, _ := t.chapters.Min()
		low = lowest.chapter
	}
	if span.bounded {
		high = t.holder(span.to)
	}
	start, end := low, high
	if descending {
		start, end = high, low
	}
	step := func(c *chapter) bool {
		var within Span
		if c == low {
			within.from = span.from
		}
		if c == high {
			within.to, within.bounded = span.to, span.bounded
		}
		return visit(c, within) && c != end
	}
	rest := func(at item) bool { return at.chapter == start || step(at.chapter) }
	switch {
	case !step(start): // most walks end here, without a search of the B-tree
	case descending:
		t.chapters.DescendLessOrEqual(start.item(), rest)
	default:
		t.chapters.AscendGreaterOrEqual(start.item(), rest)
	}
}

// blocks visits the blocks of a chapter that lie within a span, and reports whether to go on.
func (o Order) blocks(c *chapter, span Span, descending bool, visit func(Block) bool) bool {
	low, high, trimLow := 0, len(c.blocks)-1, span.from != Position{}
	if trimLow {
		low = c.holder(span.from)
	}
	if span.bounded {
		high = c.holder(span.to)
	}
	i, step := low, 1
	if descending {
		i, step = high, -1
	}
	for ; low <= i && i <= high; i += step {
		b := c.blocks[i].Block
		if i == high && span.bounded {
			b.Rows = b.Rows[:o.search(b.Rows, span.to)]
		}
		if i == low && trimLow {
			b.Rows = b.Rows[o.search(b.Rows, span.from):]
		}
		if len(b.Rows) > 0 && !visit(b) {
			return false
		}
	}
	return true
}

// search returns how many of a block's rows come before p.
func (o Order) search(rows []uint32, p Position) int {
	low, high := 0, len(rows)
	if high > 0 && o.rowBefore(rows[high-1], p) {
		return high // new ids and times mostly come last
	}
	for low < high {
		if middle := int(uint(low+high) / 2); o.rowBefore(rows[middle], p) {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low
}

// rowBefore is position(row).before(p), reading only the columns that it needs.
func (o Order) rowBefore(row uint32, p Position) bool {
	if score := o.score(row); score != p.Score {
		return score < p.Score
	}
	if n := o.keys.numbers.Get(row); n != p.Key.N {
		return n < p.Key.N
	}
	return o.keys.texts.Get(row) < p.Key.S
}

func (o Order) score(row uint32) uint64 {
	if o.scores == nil {
		return 0
	}
	return o.scores.Get(row)
}

// Position returns the place of one of the rows.
func (o Order) Position(row uint32) Position {
	return Position{Score: o.score(row), Key: o.keys.Key(row)}
}
