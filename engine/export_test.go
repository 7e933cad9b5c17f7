package engine

import "github.com/shortlist/shortlist/engine/internal/seam"

// EachPlan returns the view once as it is, and once forced to each plan.
func (v View[K]) EachPlan() map[string]View[K] { return seam.EachPlan(v) }
