package feed

import (
	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/internal/seam"
)

// EachPlan returns the feed, frozen, once as it is and once forced to each plan.
func (f *Feed[U, K]) EachPlan() map[string]*Feed[U, K] {
	feeds := map[string]*Feed[U, K]{}
	for plan, view := range seam.EachPlan(f.view()) {
		feeds[plan] = new(*f)
		feeds[plan].view = func() engine.View[K] { return view }
	}
	return feeds
}
