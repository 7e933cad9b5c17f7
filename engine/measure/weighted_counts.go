package measure

import (
	"context"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/internal/estimate"
	"github.com/shortlist/shortlist/engine/internal/expr"
	"github.com/shortlist/shortlist/engine/internal/query"
	"github.com/shortlist/shortlist/engine/internal/seam"
	"github.com/shortlist/shortlist/engine/internal/weighted"
)

func (a Analysis[K]) table(ctx context.Context, measure string, split query.Split) (t weighted.Table, sources []Source, err error) {
	sources, err = a.ask(ctx, func(runner *query.Runner, where *expr.Filter) (err error) {
		t, err = runner.WeightedTable(where, &a.settings, measure, split)
		return err
	})
	return t, sources, err
}

// A WeightedDistribution is a [Distribution] with the weighted share of each line.
type WeightedDistribution struct {
	Distribution
	Sample
	// Shares[i] is the share of Counts[i] in the base.
	Shares []Share
}

// Distribution counts and weighs the answers to a measure.
func (a Analysis[K]) Distribution(ctx context.Context, measure string) (WeightedDistribution, error) {
	t, sources, err := a.table(ctx, measure, query.Split{})
	if err != nil {
		return WeightedDistribution{}, err
	}
	return distributionOf(a.estimator(), t, 0, sources), nil
}

// distributionOf returns one column of a table.
func distributionOf(e estimate.Estimator, t weighted.Table, column int, sources []Source) WeightedDistribution {
	base := t.Columns[column].Sums
	d := WeightedDistribution{
		Distribution: Distribution{Base: base.Count, Counts: make([]engine.ValueCount, len(t.Rows)), Sources: sources},
		Sample:       sampleOf(base),
		Shares:       make([]Share, len(t.Rows)),
	}
	for i, row := range t.Rows {
		cell := t.Cells[i][column]
		d.Counts[i] = engine.ValueCount{Value: row.Name, Count: cell.Count}
		d.Shares[i] = shareOf(e, cell, base)
	}
	return d
}

// A WeightedComparison is a [Comparison] with tests. Its distributions have the same lines, and each has
// the Sources of all.
type WeightedComparison struct {
	Scope, Benchmark WeightedDistribution
	// Rest is the benchmark without the scope. The tests compare the scope with that, so the overlap hides nothing.
	Rest WeightedDistribution
	// Test says whether the answers differ as a whole. It is nil if a respondent counts for two values.
	Test *Test
	// Differences has one for each line. Each is tested by itself, with no correction for the others.
	Differences []Difference
}

// Compare sets the distribution beside that of the respondents who pass the benchmark's filters, or of
// everyone if there are none. The benchmark has the same weight, bands and nets.
func (a Analysis[K]) Compare(ctx context.Context, measure string, benchmark ...engine.Filter) (WeightedComparison, error) {
	t, sources, err := a.table(ctx, measure, comparedWith(benchmark))
	if err != nil {
		return WeightedComparison{}, err
	}
	e := a.estimator()
	c := WeightedComparison{
		Scope:     distributionOf(e, t, weighted.ScopeLine, sources),
		Benchmark: distributionOf(e, t, weighted.BenchmarkLine, sources),
		Rest:      distributionOf(e, t, weighted.RestLine, sources),
	}
	if !c.Scope.Small && !c.Rest.Small {
		c.Test = (*Test)(e.Independence(t.ScopeAndRest()))
	}
	for _, cells := range t.Cells {
		own := weighted.Share(cells[weighted.ScopeLine], t.Columns[weighted.ScopeLine].Sums)
		rest := weighted.Share(cells[weighted.RestLine], t.Columns[weighted.RestLine].Sums)
		c.Differences = append(c.Differences, differenceOf(e.ShareDifference(own, rest)))
	}
	return c, nil
}

func comparedWith(benchmark []engine.Filter) query.Split {
	return query.Split{Compared: true, Benchmark: seam.Open(engine.And(benchmark...))}
}

// A WeightedTable is a [Table] with weighted shares and tests.
type WeightedTable struct {
	Table
	Sample
	// ColumnSamples[j] describes the base of Columns[j].
	ColumnSamples []Sample
	// RowShares[i] is the share of Rows[i] in the whole table.
	RowShares []Share
	// Shares[i][j] is the share of Rows[i] in Columns[j].
	Shares [][]Share
	// Test says whether the rows depend on the columns. It is nil if a respondent counts for two values of either.
	Test *Test
	// Above[i][j] lists the columns in which Rows[i] has a significantly lower share than in Columns[j], after
	// Bonferroni's correction for the pairs of columns. Above is nil if the table is too large.
	Above [][][]int
}

// Cross counts and weighs the answers to one measure by the answers to another.
func (a Analysis[K]) Cross(ctx context.Context, measure, by string) (WeightedTable, error) {
	found, sources, err := a.table(ctx, measure, query.Split{Crossed: true, By: by})
	if err != nil {
		return WeightedTable{}, err
	}
	e := a.estimator()
	t := WeightedTable{
		Table:  Table{Base: found.Base.Count, Rows: countsOf(found.Rows), Columns: countsOf(found.Columns), Counts: [][]int{}, Sources: sources},
		Sample: sampleOf(found.Base),
		Test:   (*Test)(e.Independence(found)),
		Above:  e.Above(found),
	}
	for _, column := range found.Columns {
		t.ColumnSamples = append(t.ColumnSamples, sampleOf(column.Sums))
	}
	for i, row := range found.Rows {
		counts := make([]int, len(found.Columns))
		shares := make([]Share, len(found.Columns))
		for j, cell := range found.Cells[i] {
			counts[j] = cell.Count
			shares[j] = shareOf(e, cell, found.Columns[j].Sums)
		}
		t.Counts = append(t.Counts, counts)
		t.Shares = append(t.Shares, shares)
		t.RowShares = append(t.RowShares, shareOf(e, row.Sums, found.Base))
	}
	return t, nil
}

func countsOf(lines []weighted.Line) []engine.ValueCount {
	counts := make([]engine.ValueCount, len(lines))
	for i, line := range lines {
		counts[i] = engine.ValueCount{Value: line.Name, Count: line.Count}
	}
	return counts
}
