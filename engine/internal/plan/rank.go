package plan

import (
	"math"

	"github.com/shortlist/shortlist/engine/internal/collect"
	"github.com/shortlist/shortlist/engine/internal/compile"
	"github.com/shortlist/shortlist/engine/internal/match"
	"github.com/shortlist/shortlist/engine/internal/order"
	"github.com/shortlist/shortlist/engine/internal/tuning"
)

// Rank returns a row's position, from 0, among the rows of a prepared node that pass a cap. The cap may
// be nil. found is false if the row is not one of them.
func Rank(n *match.Node, o order.Ordering, c *compile.Cap, row uint32) (position int, found bool) {
	env := n.Env()
	b := env.Borrow()
	defer env.Release(b)
	b.Rows = append(b.Rows, row)
	if len(n.Filter(b.Rows, b.Rows, true)) == 0 {
		return 0, false
	}
	fromRow := o
	fromRow.After = o.AppendPosition(nil, row)
	if c != nil {
		return rankCapped(n, fromRow, c, row)
	}

	// An offset that is larger than any collection passes over every match after the row, by the cheapest
	// plan. What is left of it then tells how many those were.
	const endless = math.MaxInt32
	total := n.Count()
	out := collect.New(env, endless, 1)
	Collect(out, n, fromRow)
	after := endless - out.Offset()
	return total - 1 - after, true
}

// rankCapped counts the rows that pass, up to the one that the ordering starts after.
func rankCapped(n *match.Node, fromRow order.Ordering, c *compile.Cap, row uint32) (position int, found bool) {
	eachCapped(n, fromRow.FromStart(), c, tuning.CapRankBatch, func(next uint32) bool {
		if next == row {
			found = true
			return false
		}
		position++
		return !fromRow.IsAfter(next)
	})
	if !found {
		return 0, false
	}
	return position, true
}
