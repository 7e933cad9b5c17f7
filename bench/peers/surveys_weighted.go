package main

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"fmt"
	"math"
	"slices"

	"github.com/shortlist/shortlist/bench/internal/workload"
	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/measure"
)

// weightedSurveys measures the survey workload with a weight for each respondent. DuckDB finds the three sums
// that each line's share and standard error need. The systems are checked by the weights, in whole numbers.
func weightedSurveys(ctx context.Context, r run) error {
	people := workload.Respondents(5 * r.items)
	respondents, err := workload.DefineRespondents(engine.OpenMemory(), workload.WeightField())
	if err != nil {
		return err
	}
	if err := respondents.Rebuild(ctx, engine.Slice(people)); err != nil {
		return err
	}
	names := []string{"Weighted question", "Shortlist", "p99"}
	var duck *sql.DB
	if r.hasPeer("duckdb") {
		duck, err = loadWeightedDuckDB(ctx, people)
		if err != nil {
			return err
		}
		defer func() { _ = duck.Close() }()
		names = append(names, "DuckDB")
	}

	everyone := measure.New(respondents).Scoped().Weighted("weight")
	some := workload.SomeSurveys(people)
	distribution := func(name string, filters ...engine.Filter) intsQuery {
		return func() ([]int64, error) {
			d, err := everyone.Scoped(filters...).Distribution(ctx, name)
			return roundedWeights(d.Shares), err
		}
	}
	cross := func() ([]int64, error) {
		table, err := everyone.Cross(ctx, "rating", "yes")
		return roundedWeights(slices.Concat(table.Shares...)), err
	}
	r.header(names...)
	for _, q := range []struct {
		name         string
		ours         intsQuery
		where, group string // clauses for DuckDB
	}{
		{"Rating in one country", distribution("rating", engine.Is("country", 0)), "country = 0 AND rating NOT NULL", "rating"},
		{"Rating by yes/no", cross, "rating NOT NULL", "rating, yes"},
		{fmt.Sprintf("Age within %d surveys", len(some)), distribution("age", engine.Is("survey", some...)), "survey IN (" + joinWithCommas(some) + ")", "age"},
		{"Age of everyone", distribution("age"), "true", "age"},
	} {
		queries := []intsQuery{q.ours}
		if duck != nil {
			// The HAVING clause keeps DuckDB from leaving out the two sums that are not checked.
			const text = `SELECT round(sum(weight))::BIGINT FROM respondents WHERE %s GROUP BY %s
				HAVING count(*) > 0 AND sum(weight * weight) > 0 ORDER BY %[2]s`
			prepared, err := duck.PrepareContext(ctx, fmt.Sprintf(text, q.where, q.group))
			if err != nil {
				return err
			}
			queries = append(queries, func() ([]int64, error) { return queryInts(ctx, prepared) })
		}
		if err := r.checkAndTime(q.name, queries...); err != nil {
			return err
		}
	}
	return nil
}

func roundedWeights(shares []measure.Share) []int64 {
	weights := make([]int64, len(shares))
	for i, share := range shares {
		weights[i] = int64(math.Round(share.Weight))
	}
	return weights
}

func loadWeightedDuckDB(ctx context.Context, people []workload.Respondent) (*sql.DB, error) {
	return loadDuckDB(ctx, "respondents", respondentColumns+", weight DOUBLE", people, func(p workload.Respondent) []driver.Value {
		return append(respondentRow(p), p.Weight())
	})
}
