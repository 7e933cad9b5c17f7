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

// A timing is the median time of the query up to a stage, the earlier ones included.
type timing struct {
	Stage       string `json:"stage"`
	Nanoseconds int64  `json:"nanoseconds"`
	Runs        int    `json:"runs"`
}

func explain(ctx context.Context, c *call) ([]byte, error) {
	q := c.query()
	view, _, err := c.view()
	if err != nil {
		return nil, err
	}
	var answer explainAnswer
	if answer.Explanation, err = view.Explain(ctx, q); err != nil {
		return nil, err
	}
	for _, s := range stagesOf(q) {
		times, err := repeat(func() error {
			page, err := view.Find(ctx, s.query)
			answer.Total = page.Total
			return err
		})
		if err != nil {
			return nil, err
		}
		answer.Timings = append(answer.Timings, timing{s.name, times[len(times)/2].Nanoseconds(), len(times)})
	}
	return json.Marshal(answer)
}

type stage struct {
	name  string
	query engine.Query
}

// stagesOf ends with the whole query. Facets with a choice are in every stage, since they narrow the page.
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

// repeat returns the sorted times of a few runs, because one run of microseconds mostly measures cold
// caches. Slow work runs once.
func repeat(work func() error) (times []time.Duration, err error) {
	const runs, budget = 15, 20 * time.Millisecond
	for spent := time.Duration(0); err == nil && len(times) < runs && spent < budget; {
		began := time.Now()
		err = work()
		took := time.Since(began)
		times, spent = append(times, took), spent+took
	}
	slices.Sort(times)
	return times, err
}
