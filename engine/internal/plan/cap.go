package plan

import (
	"slices"

	"github.com/shortlist/shortlist/engine/internal/collect"
	"github.com/shortlist/shortlist/engine/internal/compile"
	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/engine/internal/match"
	"github.com/shortlist/shortlist/engine/internal/order"
	"github.com/shortlist/shortlist/engine/internal/tuning"
)

// CollectCapped is [Collect] for the rows that pass a cap.
func CollectCapped(out *collect.Collector, n *match.Node, o order.Ordering, c *compile.Cap) {
	batchRows := tuning.CapReadAhead * min(out.Offset()+out.Limit(), tuning.CapFirstRows)
	eachCapped(n, o, c, batchRows, func(row uint32) bool {
		out.Add([]uint32{row})
		return !out.Full()
	})
}

// eachCapped visits in order the rows of a node that pass a cap, until visit returns false. It reads the
// matches ahead in growing batches, the first of the given size.
func eachCapped(n *match.Node, o order.Ordering, c *compile.Cap, batchRows int, visit func(row uint32) bool) {
	env := n.Env()
	capper := newCapper(n, o, c)
	batch := collect.New(env, 0, batchRows)
	remaining := n
	from := o
	for !env.Stopped() {
		Collect(batch, remaining, from)
		rows := batch.Rows()
		for _, row := range rows {
			if capper.admit(row) && !visit(row) {
				return
			}
		}
		if len(rows) < batchRows {
			return
		}

		last := rows[len(rows)-1]
		from.After = o.AppendPosition(nil, last)
		if narrowed := capper.withoutFullGroups(last); narrowed != nil {
			remaining = narrowed
		}
		batchRows = min(tuning.CapGrowth*batchRows, tuning.CapMaxBatch)
		batch.Restart(0, batchRows)
	}
}

// A capper takes the matches in order, and counts those of each group.
type capper struct {
	cap     *compile.Cap
	matches *match.Node
	order   order.Ordering

	counts map[compile.Group]int // from the start of the order, for each group that has been met
	full   []compile.Group       // the groups that have had all that they may

	first *collect.Collector // working space; nil until it is needed
}

func newCapper(n *match.Node, o order.Ordering, limit *compile.Cap) *capper {
	c := exec.Alloc[capper](n.Env())
	c.cap = limit
	c.matches = n
	c.order = o
	if c.counts == nil {
		c.counts = map[compile.Group]int{}
	}
	return c
}

// Reset keeps only a small map for the next query, since clearing a map costs as much as its largest size.
func (c *capper) Reset() {
	counts := c.counts
	if len(counts) > tuning.BatchRows {
		counts = nil
	}
	clear(counts)
	*c = capper{counts: counts, full: c.full[:0]}
}

// admit counts the next match, and reports whether it passes the cap.
func (c *capper) admit(row uint32) bool {
	group, capped := c.cap.GroupOf(row)
	if !capped {
		return true
	}
	earlier, met := c.counts[group]
	if !met && c.order.After != nil {
		earlier = c.countBeforeStart(group)
	}
	c.counts[group] = earlier + 1
	if earlier+1 == c.cap.Max || !met && earlier >= c.cap.Max {
		c.full = append(c.full, group)
	}
	return earlier < c.cap.Max
}

// withoutFullGroups returns the matches that can still pass after a row, which keeps one prolific value
// from being read to its end. It returns nil if it cannot tell.
func (c *capper) withoutFullGroups(lastRow uint32) *match.Node {
	last, capped := c.cap.GroupOf(lastRow)
	if c.cap.Times != nil && !capped {
		return nil
	}
	// The groups of earlier periods will not be met again.
	c.full = slices.DeleteFunc(c.full, func(g compile.Group) bool { return g.Period != last.Period })
	full := c.cap.Rows(c.matches.Env(), c.full)
	return match.Except(c.matches, c.cap.InPeriod(full, last.Period))
}

// countBeforeStart counts a group's matches up to the cursor. It may stop at the cap. It reads only that
// group's rows, so a deep page need not read all the pages before it.
func (c *capper) countBeforeStart(group compile.Group) int {
	start := c.order.After[0]
	if c.cap.Times != nil && (start.Missing || c.cap.PeriodOf(start.N) != group.Period) {
		return 0
	}
	env := c.matches.Env()
	b := env.Borrow()
	defer env.Release(b)
	count := 0
	for _, row := range c.earliestRows(group, b) {
		other, capped := c.cap.GroupOf(row)
		if capped && other == group && !c.order.IsAfter(row) {
			count++
		}
	}
	return count
}

// earliestRows returns some matches with a group's value, among which are all those of the group that
// pass the cap. It may use the buffer for them.
func (c *capper) earliestRows(group compile.Group, b *exec.Buffer) []uint32 {
	env := c.matches.Env()
	var few bool
	b.Rows, few = c.cap.AppendFewRows(env, b.Rows, group)
	if !few {
		return c.firstOfGroup(c.cap.Rows(env, []compile.Group{group}), group)
	}
	env.Work.RowsListed += len(b.Rows)
	return c.matches.Filter(b.Rows, b.Rows, true)
}

// firstOfGroup plans a query for the matches of a group that pass the cap. sameValue has the rows with
// the group's value. The result is valid until the next call.
func (c *capper) firstOfGroup(sameValue *match.Node, group compile.Group) []uint32 {
	env := c.matches.Env()
	if c.first == nil {
		c.first = collect.New(env, 0, 0)
	}
	c.first.Restart(0, min(c.cap.Max, env.Live.Len()))
	n := c.cap.InPeriod(match.Both(c.matches, sameValue), group.Period)
	Collect(c.first, n, c.order.FromStart())
	if n != c.matches && n != sameValue {
		n.Discard()
	}
	return c.first.Rows()
}
