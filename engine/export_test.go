package engine

import "github.com/shortlist/shortlist/engine/internal/plan"

// EachPlan returns the view once as it is, and once forced to each plan.
func (v View[K]) EachPlan() map[string]View[K] {
	views := map[string]View[K]{"chosen": v}
	for _, v.force = range []plan.Plan{plan.Walk, plan.Pick, plan.Scan} {
		views[v.force.String()] = v
	}
	return views
}
