package bench

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/bench/internal/workload"
	"github.com/shortlist/shortlist/engine"
	survey "github.com/shortlist/shortlist/engine/measure"
)

func BenchmarkSurveys(b *testing.B) {
	ctx, people := b.Context(), workload.Respondents(5**items)
	respondents, err := workload.DefineRespondents(engine.OpenMemory())
	require.NoError(b, err)
	require.NoError(b, respondents.Rebuild(ctx, engine.Slice(people)))
	store := survey.New(respondents)
	everyone, country, some := store.Scoped(), store.Scoped(engine.Is("country", 0)), store.Scoped(engine.Is("survey", workload.SomeSurveys(people)...))
	distribution := func(name string, scope survey.Scope[int32], of string) {
		measure(b, name, func() (survey.Distribution, error) { return scope.Distribution(ctx, of) })
	}
	distribution("rating", country, "rating")
	measure(b, "cross", func() (survey.Table, error) { return everyone.Cross(ctx, "rating", "yes") })
	distribution("age in some", some, "age")
	distribution("age of all", everyone, "age")
	distribution("sparse", country, "q.7")
	measure(b, "measures", func() ([]engine.ValueCount, error) { return country.Measures(ctx) })
	measure(b, "replace one", func() (int, error) { return 0, respondents.Put(people[len(people)/2]) })
	require.NoError(b, errors.Join(store.Equate("country", "0", "1", "2"), store.Include("rating", "top", "4", "5"), store.IncludeMeasure("rating", "q.7")))
	distribution("harmonized", country, "rating")
}

func BenchmarkWeighted(b *testing.B) {
	ctx, people := b.Context(), workload.Respondents(5**items)
	respondents, err := workload.DefineRespondents(engine.OpenMemory(), workload.WeightField())
	require.NoError(b, err)
	require.NoError(b, respondents.Rebuild(ctx, engine.Slice(people)))
	everyone := survey.New(respondents).Scoped().Weighted("weight")
	country := everyone.Scoped(engine.Is("country", 0))
	measure(b, "rating", func() (survey.WeightedDistribution, error) { return country.Distribution(ctx, "rating") })
	measure(b, "cross", func() (survey.WeightedTable, error) { return everyone.Cross(ctx, "rating", "yes") })
	measure(b, "age of all", func() (survey.WeightedDistribution, error) { return everyone.Distribution(ctx, "age") })
	measure(b, "compare", func() (survey.WeightedComparison, error) { return country.Compare(ctx, "rating") })
	measure(b, "mean by", func() ([]survey.ValueAverage, error) { return everyone.MeanBy(ctx, "rating", "country") })
	measure(b, "sparse", func() (survey.WeightedDistribution, error) { return country.Distribution(ctx, "q.7") })
}
