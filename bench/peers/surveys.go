package main

import (
	"context"
	"database/sql"
	"fmt"
	"slices"

	"github.com/shortlist/shortlist/bench/internal/workload"
	"github.com/shortlist/shortlist/engine"
)

// surveys measures distributions, a cross-tab, and the space that the answers take. The systems are
// checked against each other by their counts, listed in order of value.
func surveys(ctx context.Context, r run) error {
	people := workload.Respondents(5 * r.items)
	store, closeStore, err := r.surveySizes(ctx, people)
	if err != nil {
		return err
	}
	defer closeStore()
	names := []string{"Question", "Shortlist", "p99", "Plain Roaring calls"}
	var duck *sql.DB
	if r.hasPeer("duckdb") {
		duck, err = loadRespondentsDuckDB(ctx, people)
		if err != nil {
			return err
		}
		defer func() { _ = duck.Close() }()
		names = append(names, "DuckDB")
	}

	plain := newPlainRoaring(people)
	some := workload.SomeSurveys(people)
	distribution := func(name string, scope func() engine.Filter) intsQuery {
		return func() (counts []int64, err error) {
			d, err := store.Scoped(scope()).Distribution(ctx, name)
			counts = make([]int64, len(d.Counts))
			for i, value := range d.Counts {
				counts[i] = int64(value.Count)
			}
			return counts, err
		}
	}
	cross := func() (counts []int64, err error) {
		table, err := store.Scoped().Cross(ctx, "rating", "yes")
		for _, count := range slices.Concat(table.Counts...) {
			counts = append(counts, int64(count))
		}
		return counts, err
	}
	r.header(names...)
	questions := []struct {
		name         string
		ours, plain  intsQuery
		where, group string // clauses for DuckDB
	}{
		{
			name:  "Rating in one country",
			ours:  distribution("rating", func() engine.Filter { return engine.Is("country", 0) }),
			plain: plain.ratingInCountry,
			where: "country = 0 AND rating NOT NULL",
			group: "rating",
		},
		{
			name:  "Rating by yes/no",
			ours:  cross,
			plain: plain.ratingByYes,
			where: "rating NOT NULL",
			group: "rating, yes",
		},
		{
			name:  fmt.Sprintf("Age within %d surveys", len(some)),
			ours:  distribution("age", func() engine.Filter { return engine.Is("survey", some...) }),
			plain: plain.ageWithin(some),
			where: "survey IN (" + joinWithCommas(some) + ")",
			group: "age",
		},
		{
			name:  "Age of everyone",
			ours:  distribution("age", func() engine.Filter { return engine.Filter{} }),
			plain: plain.age,
			where: "true",
			group: "age",
		},
	}
	for _, q := range questions {
		queries := []intsQuery{q.ours, q.plain}
		if duck != nil {
			prepared, err := duck.PrepareContext(ctx, fmt.Sprintf("SELECT count(*) FROM respondents WHERE %s GROUP BY %s ORDER BY %[2]s", q.where, q.group))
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
