// Package plan finds one page of a filter's matches in an order, by the cheapest way that it can see.
//
// The work flows one way through these files:
//
//	cap.go       reads ahead under a cap, and drops the matches that do not pass it
//	plan.go      cuts an order that is not stored into groups, by by_score.go, by_tag.go or by_batch.go
//	search.go    chooses among the plans for a stored order, by the estimates in cost.go
//	walk.go      follows the order along its path (path.go), until the page is full or budget.go ends it
//	head.go      picks the page from the matches that lie near the start of the order
//	bins.go     searches the order's bins for the page, once all the matches are found
//	pick.go      picks the page from all the matches
//
// Every plan adds its rows to a [collect.Collector]. Estimates only steer: all plans give the same
// answer, which the model tests check by forcing each.
package plan

import (
	"github.com/shortlist/shortlist/engine/internal/collect"
	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/engine/internal/match"
	"github.com/shortlist/shortlist/engine/internal/order"
	"github.com/shortlist/shortlist/engine/internal/tuning"
	"github.com/shortlist/shortlist/index"
)

// Collect gives a collector a prepared node's rows in order, until it is full.
//
// Only orders by id or by one score are stored. Any other is cut by its first key into groups, each of
// which is a narrower filter with a shorter order. So "featured first, then newest" is two walks.
func Collect(out *collect.Collector, n *match.Node, o order.Ordering) {
	env := n.Env()
	if out.Full() || n.Size == 0 || env.Stopped() {
		return
	}
	if len(o.Keys) == 0 {
		collectStored(out, n, o)
		return
	}
	if o.Stored() == nil && shouldPick(out, n, &o.Keys[0]) {
		pick(out, n, &o)
		return
	}

	// The rows that have a value for the first key come before those that have none.
	key := &o.Keys[0]
	members := membersOf(key)
	startsAmongMissing := o.After != nil && o.After[0].Missing
	if !startsAmongMissing && !skipMembers(out, n, &o, members) {
		finished := collectMembers(out, n, o)
		if !finished {
			pick(out, n, &o)
			return
		}
	}
	if bound, _ := n.RangeOn(key.Stored); out.Full() || env.Covers(members) || bound != nil {
		return
	}
	missing := match.Except(n, match.OfSet(env, members))
	collectGroup(out, missing, o.WithinTie(startsAmongMissing))
}

// shouldPick reports whether an order that is not stored should be picked from all the matches, rather
// than cut into groups by its first key.
func shouldPick(out *collect.Collector, n *match.Node, key *order.Key) bool {
	switch key.Comparator.(type) {
	case order.Listed, order.Grouped:
	case order.Incremental:
		return n.Env().Force == exec.Pick // collectByBatch knows what its key adds to a pick
	default:
		if key.Stored == nil {
			return true // nothing lists this key's rows in order
		}
	}
	force := n.Env().Force
	if force != exec.Auto {
		return force == exec.Pick
	}
	return n.FindCost+pickCost(out, n, 1) < tuning.PickBelowGroups*tuning.PlanGroup
}

// membersOf returns the rows that have a value for a key that can be cut into groups.
func membersOf(key *order.Key) index.Set {
	if key.Stored != nil {
		return key.Stored.Members()
	}
	return key.Comparator.(interface{ Members() index.Set }).Members()
}

// skipMembers passes over all the matches that have a value for the first key, if they lie before the
// page, and reports whether it did. Counting them needs all the matches, but so would the group after them.
func skipMembers(out *collect.Collector, n *match.Node, o *order.Ordering, members index.Set) bool {
	key := &o.Keys[0]
	if out.Offset() == 0 || o.After != nil {
		return false
	}
	if _, few := key.Comparator.(order.Listed); few {
		return false
	}
	share := shareAmong(n, members, key.Stored)
	if share == 1 || out.Needed() < share*float64(n.Size) {
		return false
	}
	n.Materialize()
	return out.Skip(match.CountBoth(n, match.OfSet(n.Env(), members)))
}

// collectMembers collects the matches that have a value for the first key. It returns false, with nothing
// collected, if a pick among all the matches has proved cheaper.
func collectMembers(out *collect.Collector, n *match.Node, o order.Ordering) (finished bool) {
	if o.Stored() != nil {
		collectStored(out, n, o)
		return true
	}
	switch comparator := o.Keys[0].Comparator.(type) {
	case order.Listed:
		collectListed(out, n, comparator, o.After)
	case order.Grouped:
		return collectByTag(out, n, o, comparator)
	case order.Incremental:
		return collectByBatch(out, n, o, comparator)
	default:
		collectByScore(out, n, o)
	}
	return true
}

func collectListed(out *collect.Collector, n *match.Node, list order.Listed, after []order.Value) {
	env := n.Env()
	var start *order.Value
	if after != nil {
		start = &after[0]
	}
	b := env.Borrow()
	defer env.Release(b)
	b.Rows = list.AppendAfter(b.Rows, start)
	out.Add(n.Filter(b.Rows, b.Rows, true))
	env.Finished(exec.Walk)
}

// collectGroup is Collect for a group that may lie wholly before the page. Counting it is then enough.
func collectGroup(out *collect.Collector, group *match.Node, o order.Ordering) {
	maySkip := o.After == nil && out.Offset() > 0 && !out.Full()
	if maySkip && out.Skip(Total(out, group, o)) {
		return
	}
	Collect(out, group, o)
}

// Total returns the exact number of a prepared node's rows. If the collector's page is likely to need
// them all, it keeps them in the node, which saves finding them twice.
func Total(out *collect.Collector, n *match.Node, o order.Ordering) int {
	if n.TryCount() {
		return n.Size
	}
	if out.Full() {
		return n.Count()
	}
	if stored := len(o.Keys) == 0 || o.Stored() != nil; !stored || !n.CountsInOnePass() {
		n.Materialize()
		return n.Size
	}
	if shortWalk := out.Needed() / n.Share() * n.ProbeCost; shortWalk < n.StoreCost() {
		return n.Count()
	}
	s := newSearch(out, n, o)
	if s.walkCost() >= n.StoreCost()+s.finishCost() {
		n.Materialize()
	}
	return n.Count()
}
