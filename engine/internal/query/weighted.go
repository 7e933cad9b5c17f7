package query

import (
	"github.com/shortlist/shortlist/engine/internal/expr"
	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/match"
	"github.com/shortlist/shortlist/engine/internal/weighted"
)

// An Analysis says how a survey's respondents are weighted, and how their answers are read.
type Analysis struct {
	Weight      string // a number field, or "" for none
	Bands       map[string]weighted.Banding
	Nets        map[string][]weighted.Net
	NetPromoter bool
}

// A Split says what the columns of a weighted result are. The zero Split has one, for everyone.
type Split struct {
	// By is a measure or a banded field, if Crossed is set.
	By      string
	Crossed bool
	// Benchmark is compared with the query's own filter, if Compared is set.
	Benchmark *expr.Filter
	Compared  bool
}

// WeightedTable adds up the weights of the matches by their answers to a measure, or by the bands of a field.
func (r *Runner) WeightedTable(where *expr.Filter, a *Analysis, name string, split Split) (weighted.Table, error) {
	weights := r.weights(a)
	rows := r.variable(a, name)
	n, columns := r.split(where, a, split)
	if err := r.env.Err(); err != nil {
		return weighted.Table{}, err
	}
	table := weighted.Cross(n, weights, rows, columns)
	return table, r.env.Err()
}

// WeightedMeans returns the mean of a measure or a number in each column of a split.
func (r *Runner) WeightedMeans(where *expr.Filter, a *Analysis, name string, split Split) ([]weighted.Line, []weighted.Mean, error) {
	weights := r.weights(a)
	of := r.quantity(a, name)
	n, by := r.split(where, a, split)
	if err := r.env.Err(); err != nil {
		return nil, nil, err
	}
	lines, means := weighted.Means(n, weights, of, by)
	return lines, means, r.env.Err()
}

// The functions below fail the query in place of returning an error.

// weights also checks the other fields that an analysis names, so that a mistyped one is not just ignored.
func (r *Runner) weights(a *Analysis) weighted.Weights {
	for name := range a.Bands {
		_, err := r.field(name)
		r.env.Fail(err)
	}
	for name := range a.Nets {
		_, err := r.measure(name)
		r.env.Fail(err)
	}
	if a.Weight == "" {
		return weighted.Weights{}
	}
	f, err := r.field(a.Weight)
	if err == nil && (!f.Kind.Scored || f.Kind.Temporal) {
		err = fault.Query("cannot weight by %s, a %s field: a weight must be indexed as a number", fault.Quote(a.Weight), f.Kind)
	}
	r.env.Fail(err)
	return weighted.Weights{Field: &f}
}

func (r *Runner) variable(a *Analysis, name string) weighted.Variable {
	if banding, banded := a.Bands[name]; banded {
		f, err := r.field(name)
		r.env.Fail(err)
		return weighted.Bands{Field: f, Banding: banding}
	}
	m, err := r.measure(name)
	r.env.Fail(err)
	return weighted.Answers{Survey: r.survey(), Measure: m, Nets: a.Nets[name]}
}

func (r *Runner) quantity(a *Analysis, name string) weighted.Quantity {
	if r.isNumber(name) {
		f, err := r.field(name)
		r.env.Fail(err)
		return weighted.Number{Field: f, NetPromoter: a.NetPromoter}
	}
	m, err := r.measure(name)
	r.env.Fail(err)
	return weighted.Rating{Survey: r.survey(), Measure: m, NetPromoter: a.NetPromoter}
}

// split returns the respondents of a result, and the variable that gives its columns.
func (r *Runner) split(where *expr.Filter, a *Analysis, split Split) (*match.Node, weighted.Variable) {
	n := r.compiler.Filter(where)
	switch {
	case split.Crossed:
		return n, r.variable(a, split.By)
	case split.Compared:
		return r.compiler.Filter(nil), weighted.Comparison{Scope: n, Benchmark: r.compiler.Filter(split.Benchmark)}
	}
	return n, weighted.Everyone{}
}
