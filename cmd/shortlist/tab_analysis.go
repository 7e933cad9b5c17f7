package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/shortlist/shortlist/engine/measure"
)

// analysisFlags are the flags of "shortlist tab" for weights, bands, nets and significance.
type analysisFlags struct {
	weight, zone string
	confidence   float64 // in percent
	bands, nets  []string
	cmd          *cobra.Command
}

func (f *analysisFlags) addFlags(cmd *cobra.Command) {
	f.cmd = cmd
	flags := cmd.Flags()
	flags.StringVar(&f.weight, "weight", "", "weight the answers by this `FIELD`, which was built with --number")
	flags.Float64Var(&f.confidence, "confidence", 95, "give intervals and tests at this `PERCENT`, with or without a weight")
	flags.StringArrayVar(&f.bands, "band", nil, "count a number or a time in bands: `FIELD=EDGE,EDGE`, or FIELD=day, week, month, quarter or year")
	flags.StringVar(&f.zone, "zone", "", "the time `ZONE` of those days and months (default UTC)")
	flags.StringArrayVar(&f.nets, "net", nil, "add a line for those who gave any of some answers: `NAME=VALUE,VALUE`")
}

func (f *analysisFlags) estimates() bool {
	return f.cmd.Flags().Changed("weight") || f.cmd.Flags().Changed("confidence")
}

func (f *analysisFlags) given() bool { return f.estimates() || len(f.bands)+len(f.nets) > 0 }

// analysis applies the flags to a scope. Nets are of the field that is counted.
func (f *analysisFlags) analysis(scope measure.Scope[string], field string) (measure.Analysis[string], error) {
	a := scope.Unweighted()
	if f.cmd.Flags().Changed("weight") {
		a = scope.Weighted(f.weight)
	}
	if valid := f.confidence >= 50 && f.confidence <= 99.99; !valid {
		return a, fmt.Errorf("--confidence %g: give a percentage from 50 to 99.99, such as 95", f.confidence)
	}
	a = a.Confidence(f.confidence / 100)
	for _, flag := range f.bands {
		name, edges, err := namedList("--band", flag)
		if err != nil {
			return a, fmt.Errorf("%w; write it like age=30,50 or finished=month", err)
		}
		bands, err := f.bandsOf(name, edges)
		if err != nil {
			return a, err
		}
		a = a.Banded(bands)
	}
	for _, flag := range f.nets {
		name, values, err := namedList("--net", flag)
		if err != nil {
			return a, fmt.Errorf(`%w; write it like Top=4,5 or 'No="No, never",Rarely'`, err)
		}
		a = a.Net(field, name, values...)
	}
	return a, nil
}

// namedList reads NAME=A,B. The list is a row of CSV, so a value that has a comma goes in quotes.
func namedList(flag, argument string) (name string, list []string, err error) {
	name, row, _ := strings.Cut(argument, "=")
	list, err = splitList(flag, row)
	if err == nil && len(list) == 0 {
		err = fmt.Errorf("%s %q has no list after =", flag, argument)
	}
	return strings.TrimSpace(name), list, err
}

func (f *analysisFlags) bandsOf(field string, edges []string) (measure.Bands, error) {
	periods := []measure.Period{measure.Day, measure.Week, measure.Month, measure.Quarter, measure.Year}
	if period := measure.Period(edges[0]); len(edges) == 1 && slices.Contains(periods, period) {
		zone, err := time.LoadLocation(f.zone)
		return measure.Periods(field, period, zone), err
	}
	isDate := func(edge string) bool { return strings.LastIndex(edge, "-") > 0 }
	if f.zone != "" && slices.ContainsFunc(edges, isDate) {
		return measure.Bands{}, errors.New("--zone is only for periods such as month; give an edge its offset, as in 2026-02-01T00:00-05:00")
	}
	return measure.Edges(field, edges...), nil
}

// A sample, a share and a tableTest are the parts of a report that estimates add.
type sample struct {
	WeightedBase  float64 `json:"weightedBase"`
	EffectiveBase float64 `json:"effectiveBase"`
	Small         bool    `json:"small"`
}

type share struct {
	Weight float64  `json:"weight"`
	Share  float64  `json:"share"`
	StdErr float64  `json:"stdErr"`
	Low    float64  `json:"low"`
	High   float64  `json:"high"`
	Above  []string `json:"above,omitempty"` // the columns in which the share is significantly lower
}

type tableTest struct {
	Statistic   float64 `json:"statistic"`
	P           float64 `json:"p"`
	Significant bool    `json:"significant"`
}

func shareOf(s measure.Share) *share {
	return &share{Weight: s.Weight, Share: s.Value, StdErr: s.StdErr, Low: s.Low, High: s.High}
}

// tabulate is the function of that name, under the flags.
func (f *analysisFlags) tabulate(ctx context.Context, scope measure.Scope[string], field, by string) (r report, err error) {
	if field == "" {
		return r, errors.New("--weight, --confidence, --band and --net need a field to count")
	}
	a, err := f.analysis(scope, field)
	if err != nil {
		return r, err
	}
	if by == "" {
		r, err = f.distribution(ctx, a, field)
	} else {
		r, err = f.cross(ctx, a, field, by)
	}
	r.confidence = f.confidence
	return r, err
}

func (f *analysisFlags) distribution(ctx context.Context, a measure.Analysis[string], field string) (report, error) {
	d, err := a.Distribution(ctx, field)
	r := distributionReport(field, d.Distribution)
	if f.estimates() {
		r.sample = new(sample(d.Sample))
		for i := range r.Counts {
			r.Counts[i].share = shareOf(d.Shares[i])
		}
	}
	return r, err
}

func (f *analysisFlags) cross(ctx context.Context, a measure.Analysis[string], field, by string) (report, error) {
	t, err := a.Cross(ctx, field, by)
	if !f.estimates() {
		return crossReport(field, by, t.Table, func(int, int) *share { return nil }), err
	}
	r := crossReport(field, by, t.Table, func(i, j int) *share {
		s := shareOf(t.Shares[i][j])
		if t.Above != nil {
			for _, lower := range t.Above[i][j] {
				s.Above = append(s.Above, t.Columns[lower].Value)
			}
		}
		return s
	})
	r.sample = new(sample(t.Sample))
	r.Test = (*tableTest)(t.Test)
	for j := range r.Bases {
		r.Bases[j].sample = new(sample(t.ColumnSamples[j]))
	}
	return r, err
}
