package sorted

import (
	"github.com/shortlist/shortlist/index"
)

// A Block is a stretch of rows that are consecutive in an order.
type Block struct {
	// Rows are in ascending order of position. They belong to the set and must not be changed.
	Rows []uint32
	// No row lies outside [First, Last].
	First, Last uint32
}

// Narrow reports whether the block holds about two thirds or more of the rows from First to Last.
// Blocks are narrow where an order is close to the order of the row numbers.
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

// ScanRows is [Order.Scan], but skips the blocks for whose First and Last wanted returns false. It may
// also ask about the range of several blocks at once. It returns how many blocks it skipped.
func (o Order) ScanRows(span Span, descending bool, wanted func(first, last uint32) bool, visit func(Block) bool) (skipped int) {
	o.visitGroups(span, descending, func(g *group, within Span) bool {
		if !wanted(g.First, g.Last) {
			skipped += len(g.blocks)
			return true
		}
		return o.visitBlocks(g, within, descending, func(b Block) bool {
			if !wanted(b.First, b.Last) {
				skipped++
				return true
			}
			return visit(b)
		})
	})
	return skipped
}

// visitGroups visits the groups of a span until visit returns false. The span that comes with a group
// has only those ends that fall in the group, so it is the zero Span for a group that is wholly inside.
func (o Order) visitGroups(span Span, descending bool, visit func(g *group, within Span) bool) {
	t := o.tree
	emptySpan := span.bounded && !span.from.before(span.to)
	if t.groups == nil || emptySpan {
		return
	}
	low, high := t.last, t.last
	if span.from != (Position{}) {
		low = t.findGroup(span.from)
	} else if t.groups.Len() > 1 {
		lowest, _ := t.groups.Min()
		low = lowest.group
	}
	if span.bounded {
		high = t.findGroup(span.to)
	}
	start, end := low, high
	if descending {
		start, end = high, low
	}
	step := func(g *group) bool {
		var within Span
		if g == low {
			within.from = span.from
		}
		if g == high {
			within.to = span.to
			within.bounded = span.bounded
		}
		return visit(g, within) && g != end
	}

	// Most scans end in their first group, which is therefore visited without a search of the B-tree.
	more := step(start)
	if !more {
		return
	}
	rest := func(at item) bool { return at.group == start || step(at.group) }
	if descending {
		t.groups.DescendLessOrEqual(start.item(), rest)
	} else {
		t.groups.AscendGreaterOrEqual(start.item(), rest)
	}
}

// visitBlocks visits the blocks of a group, trimmed to a span. It returns false if visit did.
func (o Order) visitBlocks(g *group, span Span, descending bool, visit func(Block) bool) bool {
	low, high := 0, len(g.blocks)-1
	trimLow := span.from != Position{}
	if trimLow {
		low = g.findBlock(span.from)
	}
	if span.bounded {
		high = g.findBlock(span.to)
	}
	i := low
	step := 1
	if descending {
		i = high
		step = -1
	}
	for ; low <= i && i <= high; i += step {
		b := g.blocks[i].Block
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
		middle := int(uint(low+high) / 2)
		if o.rowBefore(rows[middle], p) {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low
}

// rowBefore equals o.Position(row).before(p), but reads only the columns that it needs.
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

// Position returns the position of one of the order's rows.
func (o Order) Position(row uint32) Position {
	return Position{Score: o.score(row), Key: o.keys.Key(row)}
}
