package measure

import (
	"github.com/shortlist/shortlist/engine/internal/seam"
)

// EachPlan returns the store, frozen, once as it is and once forced to each plan.
func (s *Store[K]) EachPlan() map[string]*Store[K] {
	stores := map[string]*Store[K]{}
	for plan, view := range seam.EachPlan(s.view()) {
		stores[plan] = At(view)
	}
	return stores
}
