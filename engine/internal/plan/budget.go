package plan

import (
	"math"

	"github.com/shortlist/shortlist/engine/internal/tuning"
)

// A budget says when a walk gives way to the plan behind it.
type budget struct {
	// trial is what the walk may spend however badly it goes, since the matches may begin after a gap.
	trial tuning.Cost
	// alternative is the estimated cost of the plan behind it.
	alternative tuning.Cost
}

var unlimited = budget{trial: math.Inf(1), alternative: math.Inf(1)}

// budgetFor returns the budget of a walk along the path, given its estimate and that of the alternative.
// Even a walk that looks worse gets a short trial, because the matches may crowd the start of the order.
func (p *path) budgetFor(walking, alternative tuning.Cost) (b budget, worthwhile bool) {
	b.alternative = alternative
	if walking < alternative {
		b.trial = alternative * tuning.TrialShare
		return b, true
	}
	b.trial = alternative*tuning.LongShotShare - p.wasted*tuning.WastePenalty
	return b, b.trial > tuning.MinTrialSeeks*tuning.SeekOrder
}

// promising reports whether a walk should go on.
//
// After its trial, a walk must be on course to end for less than the alternative. The margin that it needs
// grows with what it has spent, because the matches may also end in a gap.
func (w *walker) promising() bool {
	n := w.matches
	onTrial := w.spent <= w.budget.trial
	// Enough matches give a rate to go by, and so may show early that a scan would be faster.
	mayPreferScan := w.passed.matches >= tuning.ConvincingMatches && !n.Materialized()
	if onTrial && (!mayPreferScan || w.budget == unlimited) {
		return true
	}

	rows, rest := w.projection()
	if mayPreferScan && rest > tuning.SwitchToScanFinds*n.FindCost {
		scanning := n.FindCost + w.path.passingCost(rows)
		if rest > tuning.SwitchToScanMargin*scanning {
			return false
		}
	}
	w.path.barren = !onTrial && w.spent*tuning.SunkCostShare+rest >= w.budget.alternative
	return !w.path.barren
}

// projection returns how many more rows the walk will pass, and at what cost, going by its rate so far.
// The estimate of the matches counts for as much as having seen one of them.
func (w *walker) projection() (rows float64, cost tuning.Cost) {
	estimatedGap := float64(w.path.length) / w.path.expectedMatches(w.matches)
	rowsPerMatch := (float64(w.passed.rows) + estimatedGap) / float64(w.passed.matches+1)
	rows = min(float64(w.path.length-w.passed.rows), w.out.Needed()*rowsPerMatch)
	return rows, rows * w.spent / float64(w.passed.rows-w.resumedAt)
}
