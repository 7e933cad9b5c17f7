package plan

import (
	"math"

	"github.com/shortlist/shortlist/engine/internal/collect"
	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/engine/internal/match"
	"github.com/shortlist/shortlist/engine/internal/order"
	"github.com/shortlist/shortlist/engine/internal/tuning"
)

// A search fills a collector from the matches that have a place in one stored order. It chooses the plan.
type search struct {
	out     *collect.Collector
	matches *match.Node
	order   order.Ordering
	path    path

	// These are the estimates of a walk, and of the better plan that starts by finding all the matches.
	walking, otherwise tuning.Cost
	// notInHead is set once the page has proved not to lie in the head of the order.
	notInHead bool
}

func newSearch(out *collect.Collector, n *match.Node, o order.Ordering) search {
	return search{out: out, matches: n, order: o, path: newPath(n, &o)}
}

// collectStored collects the matches that have a place in an ordering which is by id or stored.
func collectStored(out *collect.Collector, n *match.Node, o order.Ordering) {
	env := n.Env()
	if n.Size == 0 || env.Stopped() {
		return
	}
	s := newSearch(out, n, o)
	if !s.tryOtherPlans() {
		s.finish()
	}
}

// tryOtherPlans runs the plans that may beat finish, and reports whether one of them finished.
func (s *search) tryOtherPlans() bool {
	n := s.matches
	switch n.Env().Force {
	case exec.Auto:
		if n.IsEverything() {
			return s.walk(exec.Walk, unlimited)
		}
		return !isTrivial(s.out, n) && s.choose()
	case exec.Walk:
		return s.walk(exec.Walk, unlimited)
	case exec.Head:
		n.Refine()
		if n.SeekSource() == nil {
			n.Materialize()
		}
		return s.tryHead(math.Inf(1))
	case exec.Pick, exec.Scan:
	}
	return false
}

// choose learns about the matches in steps, each of which costs more than the one before and tells more:
// merging the cheap conditions, opening the sets of long lists, and finding all the matches.
//
// Estimates are wrong when the conditions are correlated with each other or with the order. So a walk is
// tried before each step, on a budget that the cost of the step sets. That bounds the whole search at a
// few times the cost of the best plan. choose reports whether the search is finished.
func (s *search) choose() bool {
	s.estimate()
	// The conditions that are bitmaps already are merged first, and then those that are cheap to make one.
	cheap := s.otherwise * tuning.MergeChildShare
	if s.tryMerging(0) || s.tryMerging(cheap) || s.tryRefining() {
		return true
	}
	if s.tryHead(min(tuning.SeekOrder+s.walking, s.otherwise)) {
		return true
	}
	return s.tryMaterializing()
}

func (s *search) estimate() {
	s.walking = s.walkCost()
	s.otherwise = s.matches.FindCost + s.finishCost()
}

// tryMerging merges the conditions that cost less than a limit, unless a short walk finishes first.
func (s *search) tryMerging(limit tuning.Cost) (finished bool) {
	cost, worthwhile := s.matches.MergeCost(limit, s.otherwise)
	if !worthwhile {
		return false
	}
	if s.walkBefore(cost) {
		return true
	}
	s.matches.MergeCheap(limit)
	return s.reestimate()
}

// tryRefining opens the sets of long lists of values, unless a short walk finishes first.
func (s *search) tryRefining() (finished bool) {
	n := s.matches
	if !n.Rough() || n.RefineCost > s.otherwise {
		return false
	}
	if s.walkBefore(n.RefineCost) {
		return true
	}
	n.Refine()
	return s.reestimate()
}

// walkBefore tries a walk that costs little beside a step that only improves the estimates.
func (s *search) walkBefore(step tuning.Cost) (finished bool) {
	b, worthwhile := s.path.budgetFor(tuning.SeekOrder+s.walking, step)
	b.trial = min(b.trial, step*tuning.RefineTrialShare, tuning.RefineTrialWalks*s.walking)
	return worthwhile && s.walk(exec.Walk, b)
}

// reestimate takes account of a changed filter. The search is finished if that has no matches.
func (s *search) reestimate() (finished bool) {
	s.path.residual = nil
	s.estimate()
	return s.matches.Size == 0
}

// tryMaterializing finds all the matches, unless a walk finishes first.
func (s *search) tryMaterializing() (finished bool) {
	n := s.matches
	if n.Materialized() {
		return false
	}
	if b, worthwhile := s.lastWalkBudget(); worthwhile && s.walk(exec.Walk, b) {
		return true
	}
	n.Materialize()
	return n.Size == 0 || s.tryHead(s.finishCost())
}

// lastWalkBudget returns the budget of the walk before all the matches are found.
//
// A query that wants the total finds them at once if a walk looks dearer, and one that does not must not
// cost more. So such a walk only gets a glance, to see whether the matches crowd the start of the order.
func (s *search) lastWalkBudget() (b budget, worthwhile bool) {
	if tuning.SeekOrder+s.walking < s.otherwise {
		return budgetAgainst(s.otherwise + s.bisectionCost()), true
	}
	b = budget{trial: s.matches.FindCost*tuning.GlanceShare - s.path.wasted, alternative: s.otherwise}
	return b, b.trial > tuning.SeekOrder
}

func (s *search) walk(plan exec.Plan, b budget) (finished bool) {
	return walk(plan, s.out, s.matches, &s.path, b)
}
