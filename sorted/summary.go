package sorted

import "math"

// These estimates steer a planner. Only Summary.Rows and the bounds are exact; the rest may be tuned.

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
	*s = Summary{s.Rows + more.Rows, s.Scattered + more.Scattered, min(s.First, more.First), max(s.Last, more.Last)}
}

// Summarize describes a span without visiting most of its blocks.
func (o Order) Summarize(span Span) Summary {
	total := Summary{First: math.MaxUint32}
	o.chapters(span, false, func(c *chapter, within Span) bool {
		if within == (Span{}) {
			total.add(c.Summary)
			return true
		}
		return o.blocks(c, within, false, func(b Block) bool {
			total.add(b.summary())
			return true
		})
	})
	return total
}

// RowsNear returns about how many rows are in the blocks that reach into [first, last].
func (o Order) RowsNear(span Span, first, last uint32) (rows int) {
	o.chapters(span, false, func(c *chapter, within Span) bool {
		switch {
		case c.Last < first || c.First > last:
		case within == (Span{}) && c.Scattered > c.Rows/2: // its blocks reach about as far as it does
			rows += c.Rows
		default:
			o.blocks(c, within, false, func(b Block) bool {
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

// Head describes the first blocks that reach into [first, last]: enough to hold so many rows, or all.
// If there are any, edge is the last of their rows in the direction of the scan.
func (o Order) Head(span Span, descending bool, first, last uint32, rows int) (head Summary, edge uint32) {
	head.First = math.MaxUint32
	take := func(s Summary, outermost []uint32) bool {
		if s.Last >= first && s.First <= last {
			if head.add(s); descending {
				edge = outermost[0]
			} else {
				edge = outermost[len(outermost)-1]
			}
		}
		return head.Rows < rows
	}
	o.chapters(span, descending, func(c *chapter, within Span) bool {
		outermost := c.blocks[len(c.blocks)-1].Rows
		if descending {
			outermost = c.blocks[0].Rows
		}
		apart := c.Last < first || c.First > last
		if apart || within == (Span{}) && len(outermost) > 0 && head.Rows+c.Rows <= rows+rows/8 {
			return take(c.Summary, outermost)
		}
		return o.blocks(c, within, descending, func(b Block) bool { return take(b.summary(), b.Rows) })
	})
	return head, edge
}
