package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/internal/seam"
)

// chosen is the name of the planner's own choice among the forced plans.
const chosen = "chosen"

// A trial is one query's shortest time under each plan.
type trial struct {
	question
	times map[string]time.Duration
}

// regret is how many times the best plan's time the chosen one took.
func (t *trial) regret() float64 {
	return float64(t.times[chosen]) / float64(slices.Min(slices.Collect(maps.Values(t.times))))
}

// run times the plans in turns, and checks that they agree. A plan that is far behind is cut short
// and gets no more turns, and a trial that looks bad gets more, since a busy machine may be the cause.
func (t *trial) run(ctx context.Context, view engine.View[int64]) error {
	const turns, mostTurns, farBehind = 4, 12, 3
	want, err := view.Find(ctx, t.Query)
	if err != nil {
		return err
	}
	views := seam.EachPlan(view)
	plans := slices.Sorted(maps.Keys(views)) // the chosen one comes first
	t.times = map[string]time.Duration{}
	for turn := 0; turn < turns || turn < mostTurns && t.regret() > 1.5; turn++ {
		for _, plan := range plans {
			patience := time.Minute
			if plan != chosen {
				patience = farBehind*t.times[chosen] + 200*time.Microsecond
			}
			if t.times[plan] >= patience {
				continue
			}
			took, err := timeFind(ctx, views[plan], t.Query, want, patience)
			if err != nil {
				return fmt.Errorf("plan %s: %w", plan, err)
			}
			if turn == 0 || took < t.times[plan] {
				t.times[plan] = took
			}
		}
	}
	return nil
}

// timeFind returns the time of the second of two runs, so that each plan finds its own data in the
// caches. A run that exhausts the patience counts as the time at which it was stopped.
func timeFind(ctx context.Context, view engine.View[int64], q engine.Query, want engine.Page[int64], patience time.Duration) (took time.Duration, err error) {
	for range 2 {
		limited, stop := context.WithTimeout(ctx, patience)
		start := time.Now()
		got, err := view.Find(limited, q)
		took = time.Since(start)
		switch stop(); {
		case errors.Is(err, context.DeadlineExceeded):
			return max(took, patience), nil
		case err != nil:
			return 0, err
		case got.Total != want.Total || !slices.Equal(got.IDs, want.IDs):
			return 0, fmt.Errorf("it answers %v, and the planner %v", got, want)
		}
	}
	return took, nil
}
