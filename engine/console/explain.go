package console

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/shortlist/shortlist/engine"
)

type explainAnswer struct {
	engine.Explanation
	Total   int      `json:"total"`
	Timings []timing `json:"timings"`
}

// A timing is the median time of one stage of the query, including the stages before it.
type timing struct {
	Stage       string `json:"stage"`
	Nanoseconds int64  `json:"nanoseconds"`
	Runs        int    `json:"runs"`
}

func explain(ctx context.Context, c *apiCall) ([]byte, error) {
	q := c.query()
	view, err := c.view()
	if err != nil {
		return nil, err
	}
	explanation, err := view.Explain(ctx, q)
	if err != nil {
		return nil, err
	}
	timings, total, err := timeStages(ctx, view, stagesOf(q))
	if err != nil {
		return nil, err
	}
	return json.Marshal(explainAnswer{Explanation: explanation, Total: total, Timings: timings})
}

// timeStages returns the median time of each stage, and the total that the last stage found.
//
// A single run of a few microseconds mostly measures cold caches, so the stages run several times
// unless they are slow. They run in turns, or else the first would pay for warming the others.
func timeStages(ctx context.Context, view engine.View[string], stages []stage) (timings []timing, total int, err error) {
	const (
		maxRuns = 25
		budget  = 50 * time.Millisecond
	)
	durations := make([][]time.Duration, len(stages))
	var spent time.Duration
	for run := 0; run < maxRuns && spent < budget; run++ {
		for i, s := range stages {
			start := time.Now()
			page, err := view.Find(ctx, s.query)
			took := time.Since(start)
			if err != nil {
				return nil, 0, err
			}
			total = page.Total
			durations[i] = append(durations[i], took)
			spent += took
		}
	}
	for i, runs := range durations {
		slices.Sort(runs)
		median := runs[len(runs)/2]
		timings = append(timings, timing{Stage: stages[i].name, Nanoseconds: median.Nanoseconds(), Runs: len(runs)})
	}
	return timings, total, nil
}

// A stage is a query cut down to part of its work.
type stage struct {
	name  string
	query engine.Query
}

// stagesOf returns stages that each do more work, ending with the whole query. A facet with chosen
// values is in every stage, because it narrows the page.
func stagesOf(q engine.Query) []stage {
	total := q
	total.Facets = slices.DeleteFunc(slices.Clone(q.Facets), func(f engine.Facet) bool { return len(f.Chosen) == 0 })
	page := total
	page.SkipTotal = true
	if len(q.Facets) == len(total.Facets) {
		return []stage{{"page", page}, {"total", total}}
	}
	return []stage{{"page", page}, {"total", total}, {"facets", q}}
}
