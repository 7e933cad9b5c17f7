package measure_test

import (
	"encoding/csv"
	"math"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/measure"
	"github.com/shortlist/shortlist/internal/need"
)

// nonvoters loads the survey, with each respondent's age as their spend.
func nonvoters(t *testing.T, path string) panel {
	records := must(csv.NewReader(strings.NewReader(string(must(os.ReadFile(path))))).ReadAll())
	var people []respondent
	for id, record := range records[1:] {
		r := saying(id)
		for i, name := range records[0] {
			switch {
			case name == "weight":
				r.Weight = must(strconv.ParseFloat(record[i], 64))
			case name == "ppage":
				r.Spend = must(strconv.Atoi(record[i]))
			case record[i] != "NA":
				r.Answers[name] = []string{record[i]}
			}
		}
		people = append(people, r)
	}
	return holding(t, people...)
}

func figuresFromR(t *testing.T, path string) map[string][]float64 {
	if exec.Command("Rscript", "-e", "library(survey)").Run() != nil {
		need.Missing(t, "R's survey package is not installed")
	}
	figures := map[string][]float64{}
	for line := range strings.Lines(string(must(exec.Command("Rscript", "testdata/nonvoters.R", path).Output()))) {
		words := strings.Fields(line)
		for _, word := range words[1:] {
			figures[words[0]] = append(figures[words[0]], must(strconv.ParseFloat(word, 64)))
		}
	}
	return figures
}

func TestFiguresAgreeWithR(t *testing.T) {
	t.Parallel()
	path := need.Data(t, "nonvoters-survey.csv")
	want := figuresFromR(t, path)
	ctx := t.Context()
	all := nonvoters(t, path).Scoped().Weighted("weight").Banded(measure.Edges("spend", 30))

	share := func(s measure.Share) []float64 { return []float64{s.Value, s.StdErr, s.Low, s.High} }
	mean := func(a measure.WeightedAverage) []float64 { return []float64{a.Mean, a.StdErr, a.Low, a.High, a.Sum} }
	test := func(found *measure.Test) []float64 { return []float64{found.Statistic, found.P} }
	difference := func(d measure.Difference) []float64 {
		return []float64{d.Value, d.Test.Statistic, d.Test.P, d.Low, d.High}
	}

	voting := must(all.Distribution(ctx, "voter_category"))
	assert.InDelta(t, 5783.6123, voting.WeightedBase, 1e-9)
	assert.InDelta(t, 5205.205, voting.EffectiveBase, 1e-3)
	withNet := must(all.Net("Q2_1", "Top two", "1", "2").Distribution(ctx, "Q2_1"))
	women := engine.Is("gender", "Female")
	blackWomen := all.Scoped(women, engine.Is("race", "Black"))
	compared := must(blackWomen.Compare(ctx, "voter_category", women))
	got := map[string][]float64{
		"always":           share(voting.Shares[0]),
		"top-two":          share(withNet.Shares[len(withNet.Shares)-1]),
		"always-of-young":  share(must(all.Cross(ctx, "voter_category", "spend")).Shares[0][0]),
		"skipped-question": share(must(all.Distribution(ctx, "Q22")).Shares[1]),
		"age":              mean(must(all.Mean(ctx, "spend"))),
		"age-of-college":   mean(must(all.MeanBy(ctx, "spend", "educ"))[0].WeightedAverage),
		"scale":            mean(must(all.Mean(ctx, "Q2_4"))),
		"voting-by-gender": test(must(all.Cross(ctx, "voter_category", "gender")).Test),
		"income-by-race":   test(must(all.Cross(ctx, "income_cat", "race")).Test),
		"trust-by-gender":  test(must(all.Cross(ctx, "Q8_4", "gender")).Test),
		"compared-share":   difference(compared.Differences[2]),
		"compared-mean":    difference(must(blackWomen.CompareMean(ctx, "spend", women)).Difference),
		"compared-whole":   test(compared.Test),
	}
	for _, question := range []string{"voter_category", "income_cat", "educ"} {
		table := must(all.Net("race", "Either", "Black", "Hispanic").Cross(ctx, question, "race"))
		for i, row := range table.Rows {
			got[strings.ReplaceAll("pairs "+question+" "+row.Value, " ", "_")] = marksOfPairs(table.Above[i])
		}
	}

	require.Len(t, got, len(want))
	for name, figures := range want {
		require.Len(t, got[name], len(figures), name)
		for i, figure := range figures {
			assert.InDelta(t, figure, got[name][i], 1e-8*math.Abs(figure), "%s, figure %d", name, i)
		}
	}
}

func marksOfPairs(above [][]int) (marks []float64) {
	for a := range above {
		for b := a + 1; b < len(above); b++ {
			switch {
			case slices.Contains(above[a], b):
				marks = append(marks, 1)
			case slices.Contains(above[b], a):
				marks = append(marks, -1)
			default:
				marks = append(marks, 0)
			}
		}
	}
	return marks
}
