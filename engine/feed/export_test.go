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

// EachPlan is the same for a timeline.
func (t *Timeline[U, K]) EachPlan() map[string]*Timeline[U, K] {
	timelines := map[string]*Timeline[U, K]{}
	for plan, view := range seam.EachPlan(t.view()) {
		timelines[plan] = new(*t)
		timelines[plan].view = func() engine.View[K] { return view }
	}
	return timelines
}
