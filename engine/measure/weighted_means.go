package measure

import (
	"context"
	"math"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/internal/estimate"
	"github.com/shortlist/shortlist/engine/internal/expr"
	"github.com/shortlist/shortlist/engine/internal/query"
	"github.com/shortlist/shortlist/engine/internal/weighted"
)

// A WeightedAverage is an [Average] whose Mean is weighted.
type WeightedAverage struct {
	Average
	Sample
	// Sum adds up each respondent's weight times their number.
	Sum float64
	// StdErr is the standard error of the mean, and Low and High are the ends of its confidence interval.
	// One respondent shows no variation, so the interval is then only the mean.
	StdErr, Low, High float64
}

// Mean is [Scope.Mean] with weights.
func (a Analysis[K]) Mean(ctx context.Context, measure string) (WeightedAverage, error) {
	found, err := a.means(ctx, measure, query.Split{})
	if err != nil {
		return WeightedAverage{}, err
	}
	return found.average(0), nil
}

// A ValueAverage is the average of those who count for one line of another measure.
type ValueAverage struct {
	Value string
	WeightedAverage
}

// MeanBy returns the mean and the sum of a measure or a number, for each line of another measure. Each has
// the Sources of all.
func (a Analysis[K]) MeanBy(ctx context.Context, measure, by string) ([]ValueAverage, error) {
	found, err := a.means(ctx, measure, query.Split{Crossed: true, By: by})
	if err != nil {
		return nil, err
	}
	averages := make([]ValueAverage, len(found.lines))
	for i, line := range found.lines {
		averages[i] = ValueAverage{Value: line.Name, WeightedAverage: found.average(i)}
	}
	return averages, nil
}

// A MeanComparison is a [WeightedComparison] of means.
type MeanComparison struct {
	Scope, Benchmark, Rest WeightedAverage
	Difference             Difference
}

// CompareMean is [Analysis.Compare] for a mean.
func (a Analysis[K]) CompareMean(ctx context.Context, measure string, benchmark ...engine.Filter) (MeanComparison, error) {
	found, err := a.means(ctx, measure, comparedWith(benchmark))
	if err != nil {
		return MeanComparison{}, err
	}
	own := found.means[weighted.ScopeLine]
	rest := found.means[weighted.RestLine]
	return MeanComparison{
		Scope:      found.average(weighted.ScopeLine),
		Benchmark:  found.average(weighted.BenchmarkLine),
		Rest:       found.average(weighted.RestLine),
		Difference: differenceOf(found.estimator.MeanDifference(own, rest)),
	}, nil
}

// lineMeans has a mean for each line of a split.
type lineMeans struct {
	lines     []weighted.Line
	means     []weighted.Mean
	sources   []Source
	estimator estimate.Estimator
	bound     float64 // no mean can be further from 0
}

func (a Analysis[K]) means(ctx context.Context, measure string, split query.Split) (found lineMeans, err error) {
	found.estimator = a.estimator()
	found.bound = math.Inf(1)
	if a.settings.NetPromoter {
		found.bound = 100
	}
	found.sources, err = a.ask(ctx, func(runner *query.Runner, where *expr.Filter) (err error) {
		found.lines, found.means, err = runner.WeightedMeans(where, &a.settings, measure, split)
		return err
	})
	return found, err
}

func (l lineMeans) average(line int) WeightedAverage {
	m := l.means[line]
	mean := l.estimator.Mean(m)
	return WeightedAverage{
		Average: Average{Base: m.Count, Mean: mean.Value, Sources: l.sources},
		Sample:  sampleOf(m.Sums),
		Sum:     m.Total,
		StdErr:  mean.StdErr, Low: max(mean.Low, -l.bound), High: min(mean.High, l.bound),
	}
}
