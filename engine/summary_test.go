package engine_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/shortlist/shortlist/engine"
)

func TestSummariesByValueAgreeWithModel(t *testing.T) {
	type sale struct {
		ID, Amount int
		Regions    []int
		Paid       bool
	}
	rapid.Check(t, func(t *rapid.T) {
		c, err := engine.Define(engine.OpenMemory(), "sales", func(s sale) int { return s.ID },
			engine.Number("amount", func(s sale) int { return s.Amount }).If(func(s sale) bool { return s.Amount != 0 }),
			engine.Tags("regions", func(s sale) []int { return s.Regions }),
			engine.Tag("first", func(s sale) int { return s.Regions[0] }).If(func(s sale) bool { return len(s.Regions) > 0 }),
			engine.Flag("paid", func(s sale) bool { return s.Paid }))
		require.NoError(t, err)
		by := rapid.SampledFrom([]string{"regions", "first"}).Draw(t, "by")
		amounts := make([][]float64, 12) // by region
		for id := range rapid.IntRange(0, 60).Draw(t, "sales") {
			regions := rapid.SliceOfNDistinct(rapid.IntRange(0, 11), 0, 3, rapid.ID).Draw(t, "regions")
			s := sale{id, rapid.IntRange(-3, 9).Draw(t, "amount"), regions, rapid.Bool().Draw(t, "paid")}
			require.NoError(t, c.Put(s))
			for i, region := range regions {
				if s.Paid && s.Amount != 0 && (i == 0 || by == "regions") {
					amounts[region] = append(amounts[region], float64(s.Amount))
				}
			}
		}

		want := []engine.ValueSummary{}
		for region, all := range amounts {
			if len(all) == 0 {
				continue
			}
			s := engine.Summary{Count: len(all), Min: slices.Min(all), Max: slices.Max(all)}
			for _, amount := range all {
				s.Sum += amount
			}
			s.Mean = s.Sum / float64(s.Count)
			want = append(want, engine.ValueSummary{Value: fmt.Sprint(region), Summary: s})
		}
		for plan, view := range c.View().EachPlan() {
			got, err := view.SummarizeBy(t.Context(), engine.Is("paid", true), "amount", by)
			require.NoError(t, err)
			require.Equal(t, want, got, plan)
		}
	})
}

func TestSummarizeByNamesAFieldOfTheWrongKind(t *testing.T) {
	c := holding(t, entry{})
	_, err := c.SummarizeBy(t.Context(), engine.Filter{}, "tag", "tag")
	require.ErrorContains(t, err, `cannot summarize "tag"`)
	_, err = c.SummarizeBy(t.Context(), engine.Filter{}, "score", "score")
	assert.ErrorContains(t, err, `cannot summarize by "score"`)
}
