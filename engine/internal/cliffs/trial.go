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

// chosen is the name that seam.EachPlan gives to the view in which the planner chooses the plan.
const chosen = "chosen"

// A trial is one query's shortest time under each plan.
type trial struct {
	query
	times map[string]time.Duration
}

// slowdown returns the chosen plan's time divided by the fastest plan's.
func (t *trial) slowdown() float64 {
	return float64(t.times[chosen]) / float64(slices.Min(slices.Collect(maps.Values(t.times))))
}

// run times every plan once in each of several rounds, and checks that the plans agree.
func (t *trial) run(ctx context.Context, view engine.View[int64]) error {
	const (
		// A trial gets extra rounds while its slowdown is suspicious, since a busy machine may be the cause.
		minRounds          = 4
		maxRounds          = 12
		suspiciousSlowdown = 1.5
		// A forced plan that takes this many times as long as the chosen one is stopped, and not run again.
		timeoutFactor = 3
	)
	want, err := view.Find(ctx, t.Query)
	if err != nil {
		return err
	}
	views := seam.EachPlan(view)
	plans := slices.Sorted(maps.Keys(views)) // The chosen plan sorts first, and its time sets the others' timeout.
	t.times = map[string]time.Duration{}
	for round := range maxRounds {
		if round >= minRounds && t.slowdown() <= suspiciousSlowdown {
			break
		}
		for _, plan := range plans {
			timeout := time.Minute
			if plan != chosen {
				timeout = timeoutFactor*t.times[chosen] + 200*time.Microsecond
			}
			if t.times[plan] >= timeout {
				continue
			}
			took, err := timeFind(ctx, views[plan], t.Query, want, timeout)
			if err != nil {
				return fmt.Errorf("plan %s: %w", plan, err)
			}
			if round == 0 || took < t.times[plan] {
				t.times[plan] = took
			}
		}
	}
	return nil
}

// timeFind returns the time of the second of two runs, so that each plan finds its own data in the
// processor's caches. If a run times out, it returns the time at which that run was stopped.
func timeFind(ctx context.Context, view engine.View[int64], q engine.Query, want engine.Page[int64], timeout time.Duration) (took time.Duration, err error) {
	for range 2 {
		limited, stop := context.WithTimeout(ctx, timeout)
		start := time.Now()
		got, err := view.Find(limited, q)
		took = time.Since(start)
		stop()
		switch {
		case errors.Is(err, context.DeadlineExceeded):
			return max(took, timeout), nil
		case err != nil:
			return 0, err
		case got.Total != want.Total || !slices.Equal(got.IDs, want.IDs):
			return 0, fmt.Errorf("it answers %v, and the planner %v", got, want)
		}
	}
	return took, nil
}
