package point

import (
	"github.com/shortlist/shortlist/engine/internal/match"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/sorted"
)

// A cell is a node of the quadtree. It is a square of the grid, whose side is a power of two and whose corner
// is a multiple of that. The codes of its points are therefore consecutive.
type cell struct {
	corner point // the south-western
	side   int64
}

// world is the root. It reaches beyond the grid, to the north and the east.
var world = cell{side: 1 << 32}

// children yields the quarters of the cell that have a part on the grid, in order of code.
func (c cell) children(yield func(cell) bool) {
	half := c.side / 2
	for _, offset := range [...]point{{0, 0}, {half, 0}, {0, half}, {half, half}} {
		corner := point{x: c.corner.x + offset.x, y: c.corner.y + offset.y}
		onGrid := corner.x < fullTurn && corner.y <= northPole
		if onGrid && !yield(cell{corner: corner, side: half}) {
			return
		}
	}
}

// rect returns the part of the cell that is on the grid.
func (c cell) rect() rect {
	return rect{
		west:  c.corner.x,
		south: c.corner.y,
		east:  min(c.corner.x+c.side, fullTurn) - 1,
		north: min(c.corner.y+c.side-1, northPole),
	}
}

// codes returns the range of the codes of the cell's points.
func (c cell) codes() value.Range {
	farCorner := point{x: c.corner.x + c.side - 1, y: c.corner.y + c.side - 1}
	return value.Range{Low: c.corner.code(), High: farCorner.code()}
}

// span returns where the cell's rows are in the order of codes.
func (c cell) span() sorted.Span { return match.SpanOf(c.codes()) }
