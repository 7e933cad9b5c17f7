package main

import (
	"context"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/shortlist/shortlist/engine"
)

// A number is one of package tuning's, in a build where those are variables.
type number struct {
	name string
	// scale sets it to a multiple of its usual value.
	scale func(factor float64)
}

//nolint:unused // The file that replaces numbers.go calls it.
func numberAt[T int | float64](name string, variable *T) number {
	usual := *variable
	return number{name: name, scale: func(factor float64) { *variable = T(float64(usual) * factor) }}
}

// sweep halves and doubles each number in turn, and writes what that does to some random queries.
// Package tuning explains the figures.
func sweep(ctx context.Context, s settings, numbers []number, out io.Writer) error {
	view, err := build(ctx, s.items)
	if err != nil {
		return err
	}
	queries, err := sweepQueries(ctx, s, view)
	if err != nil {
		return err
	}
	usual, err := countWork(ctx, view, queries)
	if err != nil {
		return err
	}
	for _, n := range numbers {
		var results []string
		for _, factor := range [...]float64{0.5, 2} {
			result, err := effectOf(ctx, view, queries, usual, n, factor)
			if err != nil {
				return fmt.Errorf("%s times %g: %w", n.name, factor, err)
			}
			results = append(results, result)
		}
		if _, err := fmt.Fprintf(out, "%s\t%s\n", n.name, strings.Join(results, "; ")); err != nil {
			return err
		}
	}
	return nil
}

// sweepQueries returns the usual random queries, and gives some of them a facet, a cap or a search.
func sweepQueries(ctx context.Context, s settings, view engine.View[int64]) ([]engine.Query, error) {
	m := newQueryMaker(s.items, s.seed)
	queries := make([]engine.Query, s.queries)
	for i := range queries {
		q, err := m.next(ctx, view)
		if err != nil {
			return nil, err
		}
		switch m.IntN(20) {
		case 0, 1:
			q.Facets = []engine.Facet{{Field: oneOf(m, m.tags...).field, Limit: oneOf(m, 0, 10)}}
		case 2:
			q.Facets = []engine.Facet{engine.Buckets(oneOf(m, m.scores...).field, 10, 50, 1000)}
		case 3:
			q.Cap = engine.Cap{Field: oneOf(m, "author", "campaign", "country"), Max: 2}
			q.Offset = 0
		case 4, 5:
			needle := title(m.IntN(prices), m.IntN(s.items/10))
			q.Where = engine.And(engine.Contains("title", needle[:min(len(needle), 2+m.IntN(8))]), m.condition())
			q.Offset = 0
		}
		queries[i] = q.Query
	}
	return queries, nil
}

func countWork(ctx context.Context, view engine.View[int64], queries []engine.Query) ([]engine.Work, error) {
	work := make([]engine.Work, len(queries))
	for i, q := range queries {
		explanation, err := view.Explain(ctx, q)
		if err != nil {
			return nil, err
		}
		work[i] = explanation.Work
	}
	return work, nil
}

// effectOf scales a number, and returns how many queries then do other work, and how their time changes.
func effectOf(ctx context.Context, view engine.View[int64], queries []engine.Query, usual []engine.Work, n number, factor float64) (string, error) {
	defer n.scale(1)
	n.scale(factor)
	work, err := countWork(ctx, view, queries)
	if err != nil {
		return "", err
	}
	var changed []engine.Query
	for i, q := range queries {
		if work[i] != usual[i] {
			changed = append(changed, q)
		}
	}
	count := strconv.Itoa(len(changed))
	if len(changed) == 0 {
		changed = queries
		count = "all"
	}

	logSum := 0.0
	for _, q := range changed {
		ratio, err := timeRatio(ctx, view, q, n, factor)
		if err != nil {
			return "", err
		}
		logSum += math.Log(ratio)
	}
	return fmt.Sprintf("%s ×%.2f", count, math.Exp(logSum/float64(len(changed)))), nil
}

// timeRatio returns a query's shortest time with a number scaled, over its shortest time without.
func timeRatio(ctx context.Context, view engine.View[int64], q engine.Query, n number, factor float64) (float64, error) {
	const turns = 4
	shortest := [2]time.Duration{math.MaxInt64, math.MaxInt64}
	for range turns {
		for i, scale := range [...]float64{1, factor} {
			n.scale(scale)
			start := time.Now()
			if _, err := view.Find(ctx, q); err != nil {
				return 0, err
			}
			shortest[i] = min(shortest[i], time.Since(start))
		}
	}
	return float64(shortest[1]) / float64(max(1, shortest[0])), nil
}
