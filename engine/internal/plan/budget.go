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

// budgetAgainst returns the budget of a walk that looks cheaper than the alternative.
func budgetAgainst(alternative tuning.Cost) budget {
	return budget{trial: alternative * tuning.TrialShare, alternative: alternative}
}

// budgetFor returns the budget of a walk along the path, given its estimate and that of the alternative.
// Even a walk that looks worse gets a short trial, because the matches may crowd the start of the order.
func (p *path) budgetFor(walking, alternative tuning.Cost) (b budget, worthwhile bool) {
	if walking < alternative {
		return budgetAgainst(alternative), true
	}
	b = budget{trial: alternative*tuning.LongShotShare - p.wasted, alternative: alternative}
	return b, b.trial > tuning.MinTrialSeeks*tuning.SeekOrder
}

// promising reports whether a walk should go on.
//
// After its trial, a walk must be on course to end for less than the alternative. The margin that it needs
// grows with what it has spent, because the matches may also end in a gap.
func (w *walker) promising() bool {
	return w.spent <= w.budget.trial || w.spent*tuning.SunkCostShare+w.projection() < w.budget.alternative
}

// projection returns what the rest of the walk will cost, going by its rate so far. The estimate of the
// matches counts for as much as having seen one of them.
func (w *walker) projection() tuning.Cost {
	estimatedGap := float64(w.path.length) / w.path.expectedMatches(w.matches)
	rowsPerMatch := (float64(w.passedRows) + estimatedGap) / float64(w.passedMatches+1)
	rows := min(float64(w.path.length-w.passedRows), w.out.Needed()*rowsPerMatch)
	return rows * w.spent / float64(w.passedRows)
}
