package measure

import (
	"context"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/internal/aggregate"
	"github.com/shortlist/shortlist/engine/internal/expr"
	"github.com/shortlist/shortlist/engine/internal/query"
	"github.com/shortlist/shortlist/engine/internal/seam"
	"github.com/shortlist/shortlist/engine/internal/tabulate"
)

// A Distribution counts respondents by their answers to one measure.
type Distribution struct {
	// Base is how many respondents answered. The counts add up to more if some gave several answers,
	// or if one value includes another.
	Base int
	// Counts has the values that count anyone, in natural order: 2 before 10. Values that mean the same
	// are one, and nobody counts twice for a value. It is never nil.
	Counts []engine.ValueCount
	// Sources lists what links added, to the scope and to the counts.
	Sources []Source
}

// Distribution counts the scope's answers to a measure.
func (s Scope[K]) Distribution(ctx context.Context, measure string) (Distribution, error) {
	d, counts, err := distribution(ctx, s.store.current(), s.where, measure)
	if err != nil {
		return Distribution{}, err
	}
	d.Counts = converted(tabulate.Natural(counts))
	return d, nil
}

// distribution returns a Distribution with no Counts, and beside it the counts in the order of tag values.
func distribution(ctx context.Context, view seam.View, where engine.Filter, measure string) (d Distribution, counts []aggregate.ValueCount, err error) {
	d.Sources, err = ask(ctx, view, where, func(runner *query.Runner, where *expr.Filter) (err error) {
		d.Base, counts, err = runner.Distribution(where, measure)
		return err
	})
	return d, counts, err
}

func converted(counts []aggregate.ValueCount) []engine.ValueCount {
	public := make([]engine.ValueCount, len(counts))
	for i, count := range counts {
		public[i] = engine.ValueCount(count)
	}
	return public
}

// A Comparison is one measure in two scopes, at one moment. Both have the same values in the same
// order, so some counts may be 0.
type Comparison struct {
	Scope, Benchmark Distribution
}

// Compare returns the scope's distribution beside that of the respondents who pass the benchmark's
// filters, or of everyone if there are none.
func (s Scope[K]) Compare(ctx context.Context, measure string, benchmark ...engine.Filter) (c Comparison, err error) {
	view := s.store.current()
	scope, own, err := distribution(ctx, view, s.where, measure)
	if err != nil {
		return Comparison{}, err
	}
	whole, others, err := distribution(ctx, view, engine.And(benchmark...), measure)
	if err != nil {
		return Comparison{}, err
	}
	c = Comparison{Scope: scope, Benchmark: whole}
	c.Scope.Counts = converted(tabulate.Padded(own, others))
	c.Benchmark.Counts = converted(tabulate.Padded(others, own))
	return c, nil
}

// A Table is a cross-tab of the respondents who answered both of two measures.
type Table struct {
	// Base is how many answered both.
	Base int
	// Rows has the values of the first measure and Columns those of the second, as a [Distribution] of
	// those respondents would. Their counts are the bases for row and column percentages.
	Rows, Columns []engine.ValueCount
	// Counts[i][j] is how many count for both Rows[i] and Columns[j].
	Counts [][]int
	// Sources lists what links added, to the scope and to the counts.
	Sources []Source
}

// Cross counts the scope's answers to one measure by their answers to another, in up to 1,000,000 cells.
func (s Scope[K]) Cross(ctx context.Context, measure, by string) (Table, error) {
	var found aggregate.Table
	sources, err := ask(ctx, s.store.current(), s.where, func(runner *query.Runner, where *expr.Filter) (err error) {
		found, err = runner.Cross(where, measure, by)
		return err
	})
	if err != nil {
		return Table{}, err
	}
	rows, columns, counts := tabulate.Grid(found)
	return Table{Base: found.Base, Rows: converted(rows), Columns: converted(columns), Counts: counts, Sources: sources}, nil
}
