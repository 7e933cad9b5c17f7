package plan

import "math"

// A budget says when a walk gives way to the plan behind it.
type budget struct {
	trial       cost // what it may spend however badly it goes, since the matches may begin after a gap
	alternative cost
}

var unlimited = budget{trial: math.Inf(1), alternative: math.Inf(1)}

// budgetFor returns the budget of a walk, given its estimate and that of the alternative. Even a walk
// that looks worse gets a short trial: the matches may crowd the start of the order.
func (r *route) budgetFor(walking, alternative cost) (b budget, worthwhile bool) {
	if walking < alternative {
		return budget{trial: alternative / 2, alternative: alternative}, true
	}
	b = budget{trial: alternative/5 - r.wasted/2, alternative: alternative}
	return b, b.trial > 4*seekOrder
}

// promising reports whether to go on. After its trial a walk must be on course to end for less than
// the alternative, by a margin that grows with what it has spent, as the matches may also end in a gap.
func (w *walker) promising() bool {
	const convincing = 32 // matches
	onTrial := w.spent <= w.budget.trial
	if onTrial && (w.seen < convincing || w.matches.settled() || w.budget == unlimited) {
		return true
	}
	// The estimate counts as much as having seen one match.
	r := w.route
	rowsPerMatch := (float64(w.passed) + float64(r.length)/r.matches(w.matches)) / float64(w.seen+1)
	rows := min(float64(r.length-w.passed), (float64(w.skip)+float64(w.want))*rowsPerMatch)
	rest := rows * w.spent / float64(w.passed-w.resumed)
	if !w.matches.settled() && rest > 2*w.matches.fill && rest > 1.5*(w.matches.fill+r.passingCost(rows)) && w.seen >= convincing {
		return false // the matches are there, but a scan would reach them sooner
	}
	r.failed = !onTrial && w.spent*2/3+rest >= w.budget.alternative
	return !r.failed
}

// spent is the cost of the query's work so far.
func (x *Run) spent() cost {
	w := &x.work
	return x.probing + cost(w.WordsRead)*2*readWord + cost(w.RowsListed)*listRow + cost(w.RowsScored)*pickRow + cost(w.SetsOpened)*openSet
}
