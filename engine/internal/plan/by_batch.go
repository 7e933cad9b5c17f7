package plan

import (
	"slices"

	"github.com/shortlist/shortlist/engine/internal/collect"
	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/engine/internal/match"
	"github.com/shortlist/shortlist/engine/internal/order"
	"github.com/shortlist/shortlist/engine/internal/tuning"
)

// collectByBatch collects the matches that have a value for a first key that gives its rows roughly in order.
// It takes batches until no later one can bear on the page, and then picks from their matches. If that comes to
// cost more than a pick among all the matches would, it adds nothing and returns false.
func collectByBatch(out *collect.Collector, n *match.Node, o order.Ordering, key order.Incremental) (finished bool) {
	env := n.Env()
	s := batchSearch{out: out, matches: n, order: &o, key: key, found: env.Borrow()}
	defer env.Release(s.found)
	if env.Force == exec.Auto && s.pickIsCheaper() {
		return false
	}

	var from uint64
	if o.After != nil {
		from = o.After[0].N
	}
	key.Batches(env, from, s.visit)
	if s.gaveUp {
		return false
	}
	env.Note("pick the best of the %d matches that come first", len(s.found.Rows))
	env.Finished(exec.Walk)
	out.AddBest(env, s.found.Rows, &o)
	return true
}

// A batchSearch gathers the matches of one batch after another.
type batchSearch struct {
	out     *collect.Collector
	matches *match.Node
	order   *order.Ordering
	key     order.Incremental

	found *exec.Buffer // its rows are the matches so far that come after the ordering's start
	// pending has the abbreviations of those of them that a later batch may still get ahead of.
	pending []uint64
	seen    int // matches, even those before the start
	spent   tuning.Cost
	gaveUp  bool
}

// pickIsCheaper reports whether a pick among all the matches costs less than reaching the first batch.
//
// It refines a rough estimate if that costs less too. Counting the total would, and a query must not get a
// worse plan for skipping its total.
func (s *batchSearch) pickIsCheaper() bool {
	n := s.matches
	startCost := tuning.PickBelowBatches * tuning.NextBatch
	if n.Rough() && n.RefineCost < startCost {
		n.Refine()
	}
	return s.costOfPicking() < startCost
}

// visit takes one batch, and reports whether more are needed.
func (s *batchSearch) visit(floor uint64, rows []uint32) bool {
	n := s.matches
	env := n.Env()
	if s.pageIsBelow(floor) || env.Stopped() {
		return false
	}
	if env.Force == exec.Auto && s.spent > s.costOfPicking() {
		s.gaveUp = true
		return false
	}

	env.Work.RowsWalked += len(rows)
	s.spent += tuning.NextBatch + float64(len(rows))*n.ProbeCost
	rows = n.Filter(rows, rows, true)
	s.seen += len(rows)
	s.spent += float64(len(rows)) * s.key.RowCost()
	if s.order.After != nil {
		rows = s.order.KeepAfter(env, rows, rows)
	}
	s.found.Rows = append(s.found.Rows, rows...)
	s.pending = append(s.pending, s.order.Abbreviations(env, rows)...)
	return !n.Exact || s.seen < n.Size
}

// pageIsBelow reports whether enough of the matches found have abbreviations below a floor.
func (s *batchSearch) pageIsBelow(floor uint64) bool {
	needed := int(s.out.Needed())
	if len(s.found.Rows) < needed {
		return false
	}
	s.spent += float64(len(s.pending)) * tuning.CountWord
	s.pending = slices.DeleteFunc(s.pending, func(abbreviation uint64) bool { return abbreviation < floor })
	return len(s.found.Rows)-len(s.pending) >= needed
}

// costOfPicking returns that of a pick among all the matches.
func (s *batchSearch) costOfPicking() tuning.Cost {
	n := s.matches
	return n.FindCost + pickCost(s.out, n, 1) + float64(n.Size)*s.key.RowCost()
}
