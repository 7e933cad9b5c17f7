package measure

import (
	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/internal/seam"
)

// EachPlan returns the store, frozen, once as it is and once forced to each plan.
func (s *Store[K]) EachPlan() map[string]*Store[K] {
	stores := map[string]*Store[K]{}
	for plan, view := range seam.EachPlan(s.view()) {
		stores[plan] = &Store[K]{view: func() engine.View[K] { return view }}
	}
	return stores
}
