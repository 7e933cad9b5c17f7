package main

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/shortlist/shortlist/bench/internal/workload"
	"github.com/shortlist/shortlist/engine"
)

// facetCounts holds each facet's values and their counts, by field.
type facetCounts = map[string][]engine.ValueCount

// A facetQuery counts the values of workload.FacetFields among the matches of the "broad" shape, on
// one system. It returns the top limit values of each field, or all of them if limit is 0.
type facetQuery func(limit int) (facetCounts, error)

// facets measures three facets under the broad filter. Shortlist also finds the page and the total,
// which the peers are not asked for.
func facets(ctx context.Context, r run) error {
	petitions := workload.Petitions(r.items)
	ours, err := buildPetitions(ctx, engine.OpenMemory(), petitions)
	if err != nil {
		return err
	}
	names := []string{"Values", "Shortlist", "p99"}
	systems := []facetQuery{func(limit int) (facetCounts, error) {
		page, err := ours.Find(ctx, workload.FacetQuery(limit))
		return page.Facets, err
	}}
	if r.hasPeer("duckdb") {
		duck, err := loadPetitionsDuckDB(ctx, petitions)
		if err != nil {
			return err
		}
		defer func() { _ = duck.Close() }()
		names = append(names, "DuckDB")
		systems = append(systems, facetsSQL(ctx, duck))
	}
	if r.hasPeer("sqlite") {
		sqlite, err := loadPetitionsSQL(ctx, petitions, []string{"active, locale, country", "active, locale, campaign"})
		if err != nil {
			return err
		}
		defer func() { _ = sqlite.Close() }()
		names = append(names, "SQLite, indexes for the query")
		systems = append(systems, facetsSQL(ctx, sqlite))
	}
	if r.hasPeer("bleve") {
		bleve, err := loadPetitionsBleve(r.dir, petitions)
		if err != nil {
			return err
		}
		defer func() { _ = bleve.Close() }()
		names = append(names, "bleve")
		systems = append(systems, facetsBleve(ctx, bleve))
	}
	r.header(names...)
	rowNames := map[int]string{10: "Top 10", 0: "All"}
	for _, limit := range []int{10, 0} {
		var want facetCounts
		var calls []func() error
		for i, system := range systems {
			got, err := system(limit)
			if i == 0 {
				want = got
			}
			if err != nil || !maps.EqualFunc(want, got, slices.Equal) {
				return errors.Join(err, fmt.Errorf("system %d differs: ours is %v and theirs %v", i, want, got))
			}
			calls = append(calls, func() error {
				_, err := system(limit)
				return err
			})
		}
		times, err := r.compare(calls...)
		if err != nil {
			return err
		}
		r.row(append([]string{rowNames[limit]}, timeCells(times)...)...)
	}
	return nil
}

func facetsSQL(ctx context.Context, db *sql.DB) facetQuery {
	scan := func(rows *sql.Rows) (count engine.ValueCount, err error) {
		err = rows.Scan(&count.Value, &count.Count)
		return count, err
	}
	return func(limit int) (facetCounts, error) {
		counts := facetCounts{}
		for _, field := range workload.FacetFields {
			query := fmt.Sprintf(`SELECT %[1]s, count(*) FROM petitions WHERE active = 1 AND locale = 0 AND %[1]s IS NOT NULL
				GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT %d`, field, cmp.Or(limit, 1<<20))
			for count, err := range engine.SQL(context.WithoutCancel(ctx), db, scan, query) {
				if err != nil {
					return nil, err
				}
				counts[field] = append(counts[field], count)
			}
		}
		return counts, nil
	}
}
