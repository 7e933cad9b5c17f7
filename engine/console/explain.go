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
	view, err := c.view()
	if err != nil {
		return nil, err
	}
	var answer explainAnswer
	if answer.Explanation, err = view.Explain(ctx, q); err != nil {
		return nil, err
	}
	// One run of microseconds mostly measures cold caches, so there are several unless they are slow.
	// The stages take turns, or the first would pay for warming the others.
	const runs, budget = 25, 50 * time.Millisecond
	stages := stagesOf(q)
	times := make([][]time.Duration, len(stages))
	for spent := time.Duration(0); len(times[0]) < runs && spent < budget; {
		for i, s := range stages {
			began := time.Now()
			page, err := view.Find(ctx, s.query)
			took := time.Since(began)
			if err != nil {
				return nil, err
			}
			answer.Total, times[i], spent = page.Total, append(times[i], took), spent+took
		}
	}
	for i, taken := range times {
		slices.Sort(taken)
		answer.Timings = append(answer.Timings, timing{stages[i].name, taken[len(taken)/2].Nanoseconds(), len(taken)})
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
