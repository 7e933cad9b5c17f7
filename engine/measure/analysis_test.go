package measure_test

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/measure"
)

func weighing(weight float64, r respondent) respondent {
	r.Weight = weight
	return r
}

// crowd returns respondents of weight 1, from counts by their answers.
func crowd(counts map[[2]string]int) (people []respondent) {
	for answers, count := range counts {
		for range count {
			people = append(people, weighing(1, saying(len(people), "q="+answers[0], "by="+answers[1])))
		}
	}
	return people
}

func TestABadWeightIsAnErrorOnlyInTheBase(t *testing.T) {
	for weight, message := range map[float64]string{
		-1:          `has -1 as the weight "weight"`,
		math.Inf(1): "has +Inf as the weight",
		1e-200:      "must be 0 or from 1e-50 to 1e+50",
		7:           `the weight "weight" is missing for 1 of the respondents; give them one, or keep them out with the filter weight:*`,
	} {
		p := newPanel(t, engine.OpenMemory(), answersField, weightField.If(func(r respondent) bool { return r.Weight != 7 }))
		require.NoError(t, p.people.Put(
			weighing(2, saying(1, "q=1", "r=1")), weighing(0, saying(2, "q=1", "r=2")), weighing(weight, saying(3, "q=2"))))
		a := p.Scoped().Weighted("weight")
		_, err := a.Distribution(t.Context(), "q")
		require.ErrorIs(t, err, engine.ErrQuery)
		require.ErrorContains(t, err, message)
		_, err = a.Mean(t.Context(), "q")
		require.ErrorContains(t, err, message)

		d := must(a.Distribution(t.Context(), "r"))
		assert.Equal(t, 2, d.Base)
		assert.Equal(t, measure.Sample{WeightedBase: 2, EffectiveBase: 1, Small: true}, d.Sample)
	}
}

func TestMistakesInAnAnalysisAreNamed(t *testing.T) {
	scope := holding(t, saying(1, "q=11", "word=Agree")).Scoped()
	a := scope.Unweighted()
	for message, analysis := range map[string]measure.Analysis[int]{
		"the weight has no field":               scope.Weighted(""),
		`the nearest is "weight"`:               scope.Weighted("wieght"),
		"a weight must be indexed as a number":  scope.Weighted("region"),
		"the confidence 95 is not":              a.Confidence(95),
		"needs a name and some values":          a.Net("word", "Top"),
		`nobody has given the answer "Agreee"`:  a.Net("word", "Top", "Agreee"),
		`nobody has given the answer "01"`:      a.Net("word", "Top", "01"),
		"has the name of another line":          a.Net("word", "Agree", "Agree"),
		`the nearest is "word"`:                 a.Net("wrod", "Top", "Agree"),
		`the nearest is "spend"`:                a.Banded(measure.Edges("spent", 1)),
		"it takes a number or a time":           a.Banded(measure.Edges("word", 1)),
		"that takes a time":                     a.Banded(measure.Periods("word", measure.Day, nil)),
		`"fortnight" is not a period`:           a.Banded(measure.Periods("word", "fortnight", nil)),
		`needs whole answers from 0 to 10, and`: a.NetPromoter(),
	} {
		_, err := analysis.MeanBy(t.Context(), "q", "word")
		require.ErrorIs(t, err, engine.ErrQuery, message)
		assert.ErrorContains(t, err, message)
	}
}

func TestWholeWeightsAndNetPromoterScores(t *testing.T) {
	var people []respondent
	for answer := range 11 {
		r := saying(answer, "q="+strconv.Itoa(answer))
		r.Spend = answer
		people = append(people, r)
	}
	a := holding(t, people...).Scoped().Weighted("spend").NetPromoter()
	for _, name := range []string{"q", "spend"} {
		assert.InDelta(t, 100*(19.0-21)/55, must(a.Mean(t.Context(), name)).Mean, 1e-12)
		assert.Equal(t, -100.0, must(a.Confidence(0.9999).Mean(t.Context(), name)).Low)
	}
}

func TestATrackerFollowsTheCalendarOfItsZone(t *testing.T) {
	zone := must(time.LoadLocation("America/Sao_Paulo")) // It skipped the midnight that began 2018-11-04.
	finished := engine.Time("finished", func(r respondent) time.Time { return must(time.ParseInLocation(time.DateTime, r.Region, zone)) })
	p := newPanel(t, engine.OpenMemory(), finished)
	for id, at := range []string{"2018-09-30 23:59:59", "2018-10-01 00:00:00", "2018-11-03 23:30:00", "2018-11-04 01:00:00", "2018-12-31 23:00:00"} {
		require.NoError(t, p.people.Put(respondent{ID: id, Region: at}))
	}
	for period, want := range map[measure.Period]string{
		measure.Day:     "[{2018-09-30 1} {2018-10-01 1} {2018-11-03 1} {2018-11-04 1} {2018-12-31 1}]",
		measure.Week:    "[{2018-W39 1} {2018-W40 1} {2018-W44 2} {2019-W01 1}]",
		measure.Month:   "[{2018-09 1} {2018-10 1} {2018-11 2} {2018-12 1}]",
		measure.Quarter: "[{2018-Q3 1} {2018-Q4 4}]",
		measure.Year:    "[{2018 5}]",
	} {
		d := must(p.Scoped().Unweighted().Banded(measure.Periods("finished", period, zone)).Distribution(t.Context(), "finished"))
		assert.Equal(t, want, fmt.Sprint(d.Counts))
	}
}

func TestADayStartsAtTheFirstOfTwoMidnights(t *testing.T) {
	p := newPanel(t, engine.OpenMemory(), engine.Time("at", func(r respondent) time.Time {
		return time.Date(2021, 10, 28, 20+r.ID, 30, 0, 0, time.UTC) // 23:30, 00:30 and 00:30 again
	}))
	require.NoError(t, p.people.Put(saying(0), saying(1), saying(2)))
	days := measure.Periods("at", measure.Day, must(time.LoadLocation("Asia/Amman")))
	assert.Equal(t, "[{2021-10-28 1} {2021-10-29 2}]", fmt.Sprint(must(p.Scoped().Unweighted().Banded(days).Distribution(t.Context(), "at")).Counts))
}

func TestWhatATestCannotAllowFor(t *testing.T) {
	ctx := t.Context()
	p := holding(t, crowd(map[[2]string]int{{"yes", "a"}: 29, {"no", "b"}: 200, {"yes", "b"}: 20, {"no", "c"}: 30})...)
	a := p.Scoped().Unweighted()
	assert.Empty(t, must(a.Cross(ctx, "q", "by")).Above[1][0], "the first column is small")
	assert.False(t, must(a.Scoped(engine.Is("by", "c")).Compare(ctx, "q", engine.Is("by", "b"))).Differences[1].Test.Significant, "none of 30, against 9%")

	require.NotNil(t, must(a.Cross(ctx, "q", "by")).Test)
	require.NoError(t, p.Include("by", "b", "c"))
	assert.Nil(t, must(a.Cross(ctx, "q", "by")).Test, "two columns overlap")
	assert.Nil(t, must(a.Cross(ctx, "by", "q")).Test, "two rows overlap")
}

func TestColumnsThatOverlapTooMuchAreNotCompared(t *testing.T) {
	people := make([]respondent, 150)
	for id := range people {
		people[id] = saying(id)
		for option := range 50 {
			people[id].Answers["q"] = append(people[id].Answers["q"], strconv.Itoa((id+option*(1+id/100))%100))
		}
	}
	table := must(holding(t, people...).Scoped().Unweighted().Cross(t.Context(), "q", "q"))
	assert.Equal(t, 150, table.Base)
	assert.Nil(t, table.Above)
}

func TestTooFewRespondentsAreNotTested(t *testing.T) {
	a := holding(t, crowd(map[[2]string]int{
		{"yes", "a"}: 30, {"no", "b"}: 300, {"rare", "b"}: 30, {"yes", "c"}: 29,
	})...).Scoped().Unweighted()

	table := must(a.Cross(t.Context(), "q", "by"))
	assert.Equal(t, [][][]int{{nil, {0}, nil}, {nil, nil, nil}, {{1}, nil, nil}}, table.Above, "none of 30 is not surely below 9%")
	assert.False(t, table.ColumnSamples[0].Small)
	assert.True(t, table.ColumnSamples[2].Small)
	assert.Nil(t, table.Test, "four of nine cells expect fewer than five")
	assert.InDelta(t, 0.11570, table.Shares[0][0].High, 1e-5, "none of 30, by Clopper and Pearson")
	assert.InDelta(t, 0.88430, table.Shares[2][0].Low, 1e-5)

	compared := must(a.Scoped(engine.Is("by", "c")).Compare(t.Context(), "q"))
	assert.Nil(t, compared.Test)
	assert.Nil(t, compared.Differences[0].Test)
	assert.InDelta(t, -300.0/360, compared.Differences[0].Value, 1e-12)
}

func TestATableWithEmptyCellsAndEqualWeightsHasPearsonsStatistic(t *testing.T) {
	a := holding(t, crowd(map[[2]string]int{{"1", "a"}: 50, {"2", "b"}: 50})...).Scoped().Unweighted()
	assert.InDelta(t, 99, must(a.Cross(t.Context(), "q", "by")).Test.Statistic, 1e-9)

	// Neither side varies, so the difference is certain.
	compared := must(a.Scoped(engine.Is("by", "a")).CompareMean(t.Context(), "q"))
	assert.True(t, compared.Difference.Test.Significant)
	_, err := json.Marshal(compared)
	assert.NoError(t, err)
}

func TestManyRespondentsAreAddedInStripes(t *testing.T) {
	people := make([]respondent, 150_000)
	for id := range people {
		people[id] = respondent{ID: id, Region: strconv.Itoa(id % 3), Weight: 1 / float64(1+id%1000)}
	}
	p := newPanel(t, engine.OpenMemory(), regionField, weightField)
	require.NoError(t, p.people.Rebuild(t.Context(), engine.Slice(people)))
	want := must(p.Scoped().Weighted("weight").Distribution(t.Context(), "region"))
	assert.Equal(t, weightOf(people), want.WeightedBase)
	for plan, store := range p.EachPlan() {
		assert.Equal(t, want, must(store.Scoped().Weighted("weight").Distribution(t.Context(), "region")), plan)
	}
}

func TestALargeOffsetDoesNotHideAVariance(t *testing.T) {
	p := holding(t, respondent{ID: 1, Spend: 1e15, Weight: 1}, respondent{ID: 2, Spend: 1e15 + 2, Weight: 1})
	assert.InDelta(t, 1, must(p.Scoped().Weighted("weight").Mean(t.Context(), "spend")).StdErr, 1e-12)
}

// Weights are read in batches of 4,096 rows. The last respondent here is at each place around the end of one.
func TestEveryRespondentAtTheEndOfABatchIsWeighed(t *testing.T) {
	for _, size := range []int{1, 4095, 4096, 4097, 4098, 8193} {
		var people []respondent
		for id := range size {
			r := weighing(2, saying(id, "q=1", fmt.Sprint("last=", id == size-1)))
			r.Spend = id
			people = append(people, r)
		}
		p := holding(t, people...)
		everyone := p.Scoped().Weighted("weight")
		assert.Equal(t, float64(2*size), must(everyone.Distribution(t.Context(), "q")).WeightedBase, size)
		assert.Equal(t, float64(2*size), must(everyone.Cross(t.Context(), "q", "last")).WeightedBase, size)
		assert.Equal(t, float64(size-1)/2, must(everyone.Mean(t.Context(), "spend")).Mean, size)

		last := p.Scoped(engine.Is("last", "true")).Weighted("weight")
		assert.Equal(t, 2.0, must(last.Distribution(t.Context(), "q")).WeightedBase, size)
	}
}
