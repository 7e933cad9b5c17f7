package main

import (
	"context"
	"database/sql"
	"fmt"
	"slices"

	"github.com/shortlist/shortlist/bench/internal/workload"
	"github.com/shortlist/shortlist/engine"
)

// surveys measures distributions and a cross-tab, each as its counts in the order of their values, and
// the space that the answers take.
func surveys(ctx context.Context, r run) error {
	people := workload.Respondents(5 * r.items)
	store, closeStore, err := r.surveySizes(ctx, people)
	if err != nil {
		return err
	}
	defer closeStore()
	names := []string{"Question", "Shortlist", "p99", "Plain Roaring calls"}
	var duck *sql.DB
	if r.with("duckdb") {
		if duck, err = loadRespondentsDuckDB(ctx, people); err != nil {
			return err
		}
		defer func() { _ = duck.Close() }()
		names = append(names, "DuckDB")
	}

	plain, some := newPlainRoaring(people), workload.SomeSurveys(people)
	distribution := func(name string, scope func() engine.Filter) contender {
		return func() (counts []int64, err error) {
			d, err := store.Scoped(scope()).Distribution(ctx, name)
			counts = make([]int64, len(d.Counts))
			for i, line := range d.Counts {
				counts[i] = int64(line.Count)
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
	for _, q := range []struct {
		name         string
		ours, plain  contender
		where, group string
	}{
		{"Rating in one country", distribution("rating", func() engine.Filter { return engine.Is("country", 0) }), plain.ratingInCountry, "country = 0 AND rating NOT NULL", "rating"},
		{"Rating by yes/no", cross, plain.ratingByYes, "rating NOT NULL", "rating, yes"},
		{
			fmt.Sprintf("Age within %d surveys", len(some)), distribution("age", func() engine.Filter { return engine.Is("survey", some...) }),
			plain.ageWithin(some), "survey IN (" + commas(some) + ")", "age",
		},
		{"Age of everyone", distribution("age", func() engine.Filter { return engine.Filter{} }), plain.age, "true", "age"},
	} {
		contenders := []contender{q.ours, q.plain}
		if duck != nil {
			prepared, err := duck.PrepareContext(ctx, fmt.Sprintf("SELECT count(*) FROM respondents WHERE %s GROUP BY %s ORDER BY %[2]s", q.where, q.group))
			if err != nil {
				return err
			}
			contenders = append(contenders, func() ([]int64, error) { return queryInts(ctx, prepared) })
		}
		if err := r.race(q.name, contenders...); err != nil {
			return err
		}
	}
	return nil
}
