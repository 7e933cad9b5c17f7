package point

import (
	"math"
	"unsafe"

	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/engine/internal/match"
	"github.com/shortlist/shortlist/engine/internal/tuning"
	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

// A condition stands for the rows whose points lie in a shape.
//
// Its first estimate counts the rows of a few cells around the shape. Refining it descends from those cells to
// the shape's edge. Only the rows of small cells on the edge are tested, so that costs about the square
// root of the matches, and gives their exact number.
type condition struct {
	points *sorted.Set
	order  sorted.Order
	area   shape

	// Refine sets the rest. The matches are the rows of the cells, and the edge rows.
	refined  bool
	cells    []cell
	edgeRows []uint32
	exact    match.Estimate
}

func newCondition(env *exec.Env, points *sorted.Set, area shape) *match.Node {
	c := exec.Alloc[condition](env)
	c.points = points
	c.order = points.Order(env.IDs)
	c.area = area
	return match.New(env, c)
}

func (c *condition) Reset() { *c = condition{cells: c.cells[:0], edgeRows: c.edgeRows[:0]} }

// eachCover visits cells that together hold the shape. They are about half as wide as it, and so are few.
func (c *condition) eachCover(within cell, visit func(cell)) {
	bounds := c.area.bounds()
	if bounds.overlap(within.rect()) == outside {
		return
	}
	if within.side <= bounds.longerSide() {
		visit(within)
		return
	}
	for child := range within.children {
		c.eachCover(child, visit)
	}
}

func (c *condition) Estimate(*exec.Env) match.Estimate {
	if c.refined {
		return c.exact
	}
	e := c.emptyEstimate()
	c.eachCover(world, func(cover cell) { include(&e, c.order.Summarize(cover.span())) })
	if e.Size == 0 {
		return e
	}
	// Points crowd where people ask, so the shape holds much of what its cover does.
	e.Size = (e.Size + 1) / 2
	e.Exact = false
	edgeRows := min(2*float64(e.Size), tuning.EdgeRowsPerRoot*math.Sqrt(float64(e.Size)))
	e.RefineCost = tuning.SeekOrder + edgeRows*e.ProbeCost
	e.FindCost = e.RefineCost + float64(e.Size)*tuning.ListRow
	return e
}

func (c *condition) emptyEstimate() match.Estimate {
	return match.Estimate{Exact: true, First: math.MaxUint32, ProbeCost: tuning.ProbeColumn + c.area.cost()}
}

func include(e *match.Estimate, rows sorted.Summary) {
	e.Size += rows.Rows
	e.First = min(e.First, rows.First)
	e.Last = max(e.Last, rows.Last)
}

// Refine implements [match.Refiner].
func (c *condition) Refine(env *exec.Env) {
	if c.refined {
		return
	}
	c.refined = true
	c.exact = c.emptyEstimate()
	c.eachCover(world, func(cover cell) { c.descend(env, cover) })
	for _, row := range c.edgeRows {
		include(&c.exact, sorted.Summary{Rows: 1, First: row, Last: row})
	}
	c.exact.FindCost = float64(len(c.cells))*tuning.SeekOrder + float64(c.exact.Size)*tuning.ListRow
	env.Reserve(len(c.cells)*int(unsafe.Sizeof(cell{})) + len(c.edgeRows)*int(unsafe.Sizeof(uint32(0))))
}

// descend finds the matches in a cell.
func (c *condition) descend(env *exec.Env, at cell) {
	overlap := c.area.overlap(at.rect())
	if overlap == outside || env.Stopped() {
		return
	}
	rows := c.order.Summarize(at.span())
	switch {
	case rows.Rows == 0:
	case overlap == inside:
		c.cells = append(c.cells, at)
		include(&c.exact, rows)
	case rows.Rows <= tuning.LeafRows || at.side == 1:
		c.testRows(env, at)
	default:
		for child := range at.children {
			c.descend(env, child)
		}
	}
}

func (c *condition) testRows(env *exec.Env, at cell) {
	c.order.Scan(at.span(), false, func(b sorted.Block) bool {
		env.Values = c.points.Gather(env.Values, b.Rows)
		for i, code := range env.Values {
			if c.area.contains(decode(code)) {
				c.edgeRows = append(c.edgeRows, b.Rows[i])
			}
		}
		env.Work.RowsProbed += len(b.Rows)
		return true
	})
}

// Count implements [match.Counter].
func (c *condition) Count(env *exec.Env, _ match.Estimate) match.Estimate {
	c.Refine(env)
	return c.exact
}

func (c *condition) Filter(env *exec.Env, dst, rows []uint32, want bool) []uint32 {
	members := c.points.Members()
	env.Values = c.points.Gather(env.Values, rows)
	dst = dst[:0]
	for i, row := range rows {
		// A row with no point reads as an arbitrary one.
		matches := c.area.contains(decode(env.Values[i])) && members.Contains(row)
		if matches == want {
			dst = append(dst, row)
		}
	}
	return dst
}

func (c *condition) AppendRows(env *exec.Env, dst []uint32) []uint32 {
	c.Refine(env)
	for _, whole := range c.cells {
		dst = match.AppendSpan(dst, c.order, whole.span())
	}
	return append(dst, c.edgeRows...)
}

func (c *condition) AddTo(env *exec.Env, dst *index.Scratch) {
	c.Refine(env)
	for _, whole := range c.cells {
		c.order.Scan(whole.span(), false, func(b sorted.Block) bool {
			dst.AddRows(b.Rows)
			return true
		})
	}
	dst.AddRows(c.edgeRows)
	env.Work.RowsListed += c.exact.Size
}
