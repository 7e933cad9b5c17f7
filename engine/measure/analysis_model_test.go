package measure_test

import (
	"math"
	"math/big"
	"slices"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/measure"
)

// weightOf adds weights exactly, so results must equal it to the last bit.
func weightOf(people []respondent) float64 {
	sum := new(big.Float).SetPrec(1000)
	for _, r := range people {
		sum.Add(sum, big.NewFloat(r.Weight))
	}
	rounded, _ := sum.Float64()
	return rounded
}

// estimateOf returns a weighted mean and its standard error, by the textbook.
func estimateOf(people []respondent, number func(respondent) float64) (mean, stdErr float64) {
	total := weightOf(people)
	if total == 0 {
		return 0, 0
	}
	for _, r := range people {
		mean += r.Weight * number(r) / total
	}
	n := float64(len(those(people, func(r respondent) bool { return r.Weight > 0 })))
	for _, r := range people {
		stdErr = math.Hypot(stdErr, r.Weight*(number(r)-mean)/total)
	}
	return mean, stdErr * math.Sqrt(n/max(n-1, 1))
}

// A modelLine is a line of a result, and says who counts for it.
type modelLine struct {
	name   string
	counts func(respondent) bool
}

// A modelVariable is a measure with a net, or the bands of "spend".
type modelVariable struct {
	name string
	question
	net []string
}

func (v modelVariable) answered(r respondent) bool { return v.name == "spend" || len(v.given(r)) > 0 }

func (v modelVariable) linesOf(base []respondent) (lines []modelLine) {
	if v.name == "spend" {
		lines = []modelLine{
			{"..10", func(r respondent) bool { return r.Spend < 10 }},
			{"10..50", func(r respondent) bool { return r.Spend >= 10 && r.Spend < 50 }},
			{"50..", func(r respondent) bool { return r.Spend >= 50 }},
		}
		return slices.DeleteFunc(lines, func(l modelLine) bool { return !slices.ContainsFunc(base, l.counts) })
	}
	names, _, _ := v.lines(base)
	for _, name := range names {
		lines = append(lines, modelLine{name, func(r respondent) bool { return v.is(r, name) }})
	}
	if len(base) > 0 {
		lines = append(lines, modelLine{"net", func(r respondent) bool { return v.is(r, v.net...) }})
	}
	return lines
}

func (m *machine) variable(net []string) modelVariable {
	if m.IntN(5) == 0 {
		return modelVariable{name: "spend"}
	}
	name := m.name()
	return modelVariable{name, m.question(name, true), net}
}

func requireSample(t *rapid.T, people []respondent, count int, got measure.Sample) {
	require.Len(t, people, count)
	require.Equal(t, weightOf(people), got.WeightedBase)
	squares := 0.0
	for _, r := range people {
		squares += r.Weight * r.Weight
	}
	require.InDelta(t, got.WeightedBase*got.WeightedBase/max(squares, 1e-300), got.EffectiveBase, 1e-6)
}

func requireShare(t *rapid.T, base []respondent, line modelLine, count int, got measure.Share) {
	counted := those(base, line.counts)
	require.Len(t, counted, count, line.name)
	require.Equal(t, weightOf(counted), got.Weight, line.name)
	share, stdErr := estimateOf(base, func(r respondent) float64 {
		if line.counts(r) {
			return 1
		}
		return 0
	})
	require.InDelta(t, share, got.Value, 1e-9)
	require.InDelta(t, stdErr, got.StdErr, 1e-7)
	require.True(t, 0 <= got.Low && got.Low <= got.Value+1e-12 && got.Value <= got.High+1e-12 && got.High <= 1, "%+v", got)
}

func requireDistribution(t *rapid.T, base []respondent, lines []modelLine, got measure.WeightedDistribution) {
	requireSample(t, base, got.Base, got.Sample)
	require.Len(t, got.Counts, len(lines))
	for i, line := range lines {
		require.Equal(t, line.name, got.Counts[i].Value)
		requireShare(t, base, line, got.Counts[i].Count, got.Shares[i])
	}
}

// analysisResults are those of one plan.
type analysisResults struct {
	distribution measure.WeightedDistribution
	comparison   measure.WeightedComparison
	table        measure.WeightedTable
	means        []measure.ValueAverage
}

func (m *machine) checkAnalysis(t *rapid.T) {
	where, inScope := m.filter(1, true)
	benchmark, inBenchmark := m.filter(1, true)
	net := []string{"1", "2", "10"}[m.IntN(3):]
	rows, columns := m.variable(net), m.variable(net)
	t.Logf("%s by %s where %s against %s; %v", rows.name, columns.name, where, benchmark, m.links)
	answered := those(m.everyone(), rows.answered)
	base := those(answered, inScope)
	both := those(base, columns.answered)
	numeric := rows.name == "spend" || rows.numeric(both)

	byPlan := map[string]analysisResults{}
	for plan, store := range m.EachPlan() {
		a := store.Scoped(where).Weighted("weight").Banded(measure.Edges("spend", 10, 50))
		for name := range map[string]bool{rows.name: true, columns.name: true} {
			if name != "spend" {
				a = a.Net(name, "net", net...)
			}
		}
		var got analysisResults
		var err error
		got.distribution, err = a.Distribution(t.Context(), rows.name)
		require.NoError(t, err, plan)
		got.comparison, err = a.Compare(t.Context(), rows.name, benchmark)
		require.NoError(t, err, plan)
		got.table, err = a.Cross(t.Context(), rows.name, columns.name)
		require.NoError(t, err, plan)
		got.means, err = a.MeanBy(t.Context(), rows.name, columns.name)
		if numeric {
			require.NoError(t, err, plan)
		} else {
			require.ErrorIs(t, err, engine.ErrQuery, plan)
		}
		byPlan[plan] = got
	}
	got := byPlan["chosen"]
	for plan, other := range byPlan {
		require.Equal(t, got, other, plan)
	}

	requireDistribution(t, base, rows.linesOf(base), got.distribution)
	compared := rows.linesOf(those(answered, func(r respondent) bool { return inScope(r) || inBenchmark(r) }))
	requireDistribution(t, base, compared, got.comparison.Scope)
	requireDistribution(t, those(answered, inBenchmark), compared, got.comparison.Benchmark)
	requireDistribution(t, those(answered, func(r respondent) bool { return inBenchmark(r) && !inScope(r) }), compared, got.comparison.Rest)
	requireTable(t, both, rows.linesOf(both), columns.linesOf(both), got.table)
	if numeric {
		requireMeans(t, both, rows, columns.linesOf(both), got.means)
	}
}

func requireTable(t *rapid.T, base []respondent, rows, columns []modelLine, got measure.WeightedTable) {
	requireSample(t, base, got.Base, got.Sample)
	require.Len(t, got.Rows, len(rows))
	require.Len(t, got.Columns, len(columns))
	for i, row := range rows {
		requireShare(t, base, row, got.Rows[i].Count, got.RowShares[i])
	}
	for j, column := range columns {
		people := those(base, column.counts)
		require.Equal(t, column.name, got.Columns[j].Value)
		requireSample(t, people, got.Columns[j].Count, got.ColumnSamples[j])
		for i, row := range rows {
			requireShare(t, people, row, got.Counts[i][j], got.Shares[i][j])
		}
	}
}

func requireMeans(t *rapid.T, base []respondent, of modelVariable, lines []modelLine, got []measure.ValueAverage) {
	require.Len(t, got, len(lines))
	for i, line := range lines {
		people := those(base, line.counts)
		mean, stdErr := estimateOf(people, func(r respondent) float64 {
			if of.name == "spend" {
				return float64(r.Spend)
			}
			return meanOf(of.question, []respondent{r})
		})
		require.Equal(t, line.name, got[i].Value)
		requireSample(t, people, got[i].Base, got[i].Sample)
		require.InDelta(t, mean, got[i].Mean, 1e-9)
		require.InDelta(t, mean*weightOf(people), got[i].Sum, 1e-6)
		require.InDelta(t, stdErr, got[i].StdErr, 1e-7)
	}
}
