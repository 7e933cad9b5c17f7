package plan

import (
	"github.com/shortlist/shortlist/engine/internal/collect"
	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/engine/internal/match"
	"github.com/shortlist/shortlist/engine/internal/order"
	"github.com/shortlist/shortlist/engine/internal/tuning"
	"github.com/shortlist/shortlist/sorted"
)

// collectByTag collects the matches that have a value for a first key that is a tag, one value after
// another. If that comes to cost more than a pick would, it undoes what it added and returns false.
func collectByTag(out *collect.Collector, n *match.Node, o order.Ordering, tags order.Grouped) (finished bool) {
	env := n.Env()
	b := env.Borrow()
	defer env.Release(b)
	g := tagGroups{
		out:         out,
		matches:     n,
		order:       o,
		tags:        tags,
		buffer:      b,
		spentBefore: env.Spent(),
		allowance:   n.FindCost + pickCost(out, n, 1),
	}

	mark := out.Mark()
	tags.Postings().Values.Order().Scan(valuesFromStart(&o), o.Keys[0].Descending, g.visit)
	if g.gaveUp {
		out.Rollback(mark)
		return false
	}
	env.Finished(exec.Walk)
	return true
}

// valuesFromStart returns the span of a tag's values from the one that an ordering starts in.
func valuesFromStart(o *order.Ordering) sorted.Span {
	if o.After == nil {
		return sorted.Span{}
	}
	start := sorted.Position{Key: o.After[0].Key}
	if !o.Keys[0].Descending {
		return sorted.Span{}.From(start)
	}
	start.Key.S += "\x00" // the next possible key, since Before leaves its position out
	return sorted.Span{}.Before(start)
}

// tagGroups collects the matches of one tag value after another, and watches what that costs.
type tagGroups struct {
	out     *collect.Collector
	matches *match.Node
	order   order.Ordering
	tags    order.Grouped
	buffer  *exec.Buffer

	groups      int         // that have been collected
	spentBefore tuning.Cost // by the query, before the first group
	overhead    tuning.Cost // of opening and planning the groups, which the query's work does not count
	allowance   tuning.Cost // what giving up and picking would have cost in all
	gaveUp      bool
}

// visit collects the groups of one block of the tag's dictionary, and reports whether to go on.
func (g *tagGroups) visit(values sorted.Block) bool {
	codes := values.Rows
	for i := 0; i < len(codes) && !g.out.Full(); i++ {
		spent := g.spent()
		g.prepareMatches(spent)
		if !g.affordable(spent) {
			g.gaveUp = true
			return false
		}
		next := i
		if g.order.Keys[0].Descending {
			next = len(codes) - 1 - i
		}
		g.collectValue(codes[next : next+1])
	}
	return !g.out.Full() && !g.matches.Env().Stopped()
}

// collectValue collects the matches with one value, whose code is given as a list of one.
func (g *tagGroups) collectValue(code []uint32) {
	g.groups++
	values := g.tags.Postings()
	holdsAfter := g.order.After != nil && values.Values.Key(code[0]) == g.order.After[0].Key
	rest := g.order.WithinTie(holdsAfter)

	if set := values.Set(code[0]); set.Len() <= tuning.SmallGroupRows {
		rows := set.AppendRows(g.buffer.Rows[:0])
		g.buffer.Rows = rows
		g.overhead += tuning.OpenSet + float64(len(rows))*tuning.ListRow
		g.out.AddSorted(g.matches.Filter(rows, rows, true), &rest)
		return
	}

	group := match.Both(g.matches, g.tags.AnyOf(g.matches.Env(), code))
	g.overhead += tuning.PlanGroup
	collectGroup(g.out, group, rest)
	if group != g.matches {
		group.Discard()
	}
}

func (g *tagGroups) spent() tuning.Cost { return g.matches.Env().Spent() - g.spentBefore + g.overhead }

// prepareMatches works out more of the filter once the groups have spent enough to justify that. Each
// group repeats the work on the filter's conditions, and this does that work once for all the rest.
func (g *tagGroups) prepareMatches(spent tuning.Cost) {
	if g.matches.Env().Force != exec.Auto {
		return
	}
	n := g.matches
	if cost, worthwhile := n.MergeCost(0, n.FindCost); worthwhile && spent > cost*tuning.GroupPrepareShare {
		n.MergeCheap(0)
		g.allowance = min(g.allowance, g.spent()+n.FindCost+pickCost(g.out, n, 1))
	}
	if !n.Materialized() && spent > n.FindCost*tuning.GroupPrepareShare {
		n.Materialize()
		g.allowance = g.spent() + pickCost(g.out, n, 1)
	}
}

// affordable reports whether to collect another group.
func (g *tagGroups) affordable(spent tuning.Cost) bool {
	n := g.matches
	switch {
	case n.Env().Force != exec.Auto:
		return true
	case n.Size == 0:
		return false
	case spent <= g.allowance*tuning.GroupTrialShare:
		return true
	}
	// Near the last value, going on is cheaper than starting again.
	valuesLeft := g.tags.Postings().Values.Len() - g.groups
	rest := spent / float64(max(1, g.groups)) * float64(valuesLeft)
	return spent <= tuning.GroupOverrun*g.allowance && rest < n.FindCost+pickCost(g.out, n, 1)
}
