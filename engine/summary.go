package engine

import (
	"context"
	"time"
)

// A Summary describes a number or a time among some items. It is all zeros if none has a value.
type Summary struct {
	// Count is how many of the items have a value.
	Count int
	// Min, Max, Sum and Mean count a time as seconds since 1970. Integers are added exactly and rounded once.
	Min, Max, Sum, Mean float64
	// Earliest and Latest are the exact Min and Max of a time.
	Earliest, Latest time.Time
}

// Summarize describes a number or a time among the items that match where.
func (v View[K]) Summarize(ctx context.Context, where Filter, field string) (Summary, error) {
	runner, err := v.start(ctx)
	if err != nil {
		return Summary{}, err
	}
	defer runner.Close()
	summary, err := runner.Summarize(where.expr(), field)
	return Summary(summary), err
}

// A ValueSummary is the [Summary] of the items that have one value of a tag.
type ValueSummary struct {
	Value string
	Summary
}

// SummarizeBy is [View.Summarize] for each value of a tag or a flag, such as signatures by country. The values
// come in the order of their bytes, whole numbers first, and those with nothing to summarize are left out. An item
// counts under each value that it has.
func (v View[K]) SummarizeBy(ctx context.Context, where Filter, field, by string) ([]ValueSummary, error) {
	runner, err := v.start(ctx)
	if err != nil {
		return nil, err
	}
	defer runner.Close()
	groups, err := runner.SummarizeBy(where.expr(), field, by)
	if err != nil {
		return nil, err
	}
	summaries := make([]ValueSummary, len(groups))
	for i, group := range groups {
		summaries[i] = ValueSummary{Value: group.Value, Summary: Summary(group.Summary)}
	}
	return summaries, nil
}
