package sorted

import "math"

// This file has the estimates that a query planner uses. Callers may rely on Summary.Rows and on the
// bounds. The other figures are approximate, and may be tuned.

func (b Block) summary() Summary {
	s := Summary{Rows: len(b.Rows), First: b.First, Last: b.Last}
	if !b.Narrow() {
		s.Scattered = s.Rows
	}
	return s
}

// A Summary describes the rows of a span.
type Summary struct {
	Rows int
	// Scattered counts the rows that are not in a [Block.Narrow] block.
	Scattered int
	// No row lies outside [First, Last].
	First, Last uint32
}

func (s *Summary) add(more Summary) {
	s.Rows += more.Rows
	s.Scattered += more.Scattered
	s.First, s.Last = min(s.First, more.First), max(s.Last, more.Last)
}

// Summarize describes a span without visiting most of its blocks.
func (o Order) Summarize(span Span) Summary {
	total := Summary{First: math.MaxUint32}
	o.visitGroups(span, false, func(g *group, within Span) bool {
		if within == (Span{}) {
			total.add(g.Summary)
			return true
		}
		return o.visitBlocks(g, within, false, func(b Block) bool {
			total.add(b.summary())
			return true
		})
	})
	return total
}

// RowsNear returns about how many rows are in the blocks whose range overlaps [first, last].
func (o Order) RowsNear(span Span, first, last uint32) (rows int) {
	o.visitGroups(span, false, func(g *group, within Span) bool {
		switch {
		case g.Last < first || g.First > last:
			// No block of the group overlaps the range.
		case within == (Span{}) && g.Scattered > g.Rows/2:
			// Scattered blocks have about the range of their whole group, so count them all.
			rows += g.Rows
		default:
			o.visitBlocks(g, within, false, func(b Block) bool {
				if b.Last >= first && b.First <= last {
					rows += len(b.Rows)
				}
				return true
			})
		}
		return true
	})
	return rows
}

// Head describes the start of a scan of the span. It counts only the blocks whose range overlaps
// [first, last], and stops once they hold the given number of rows. If there are any such blocks, edge
// is the last of their rows in the direction of the scan.
func (o Order) Head(span Span, descending bool, first, last uint32, rows int) (head Summary, edge uint32) {
	head.First = math.MaxUint32
	// take adds a block or a group, given the rows of its last block, and reports whether more are needed.
	take := func(s Summary, outermost []uint32) bool {
		if s.Last >= first && s.First <= last {
			head.add(s)
			if descending {
				edge = outermost[0]
			} else {
				edge = outermost[len(outermost)-1]
			}
		}
		return head.Rows < rows
	}
	// Taking a group whole saves visiting its blocks, and is allowed to overshoot by an eighth.
	maxRows := rows + rows/8
	o.visitGroups(span, descending, func(g *group, within Span) bool {
		outermost := g.blocks[len(g.blocks)-1].Rows
		if descending {
			outermost = g.blocks[0].Rows
		}
		disjoint := g.Last < first || g.First > last
		takeWhole := within == (Span{}) && len(outermost) > 0 && head.Rows+g.Rows <= maxRows
		if disjoint || takeWhole {
			return take(g.Summary, outermost)
		}
		return o.visitBlocks(g, within, descending, func(b Block) bool { return take(b.summary(), b.Rows) })
	})
	return head, edge
}
