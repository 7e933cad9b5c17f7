package main

import (
	"context"
	"fmt"
	"time"

	"github.com/shortlist/shortlist/engine"
)

func demoLists(ctx context.Context, file target, items int, out output) error {
	table := generatePetitions(items) // stands in for the site's own database
	start := time.Now()
	err := file.withDB(func(db *engine.DB) error {
		index, err := definePetitions(db)
		if err != nil {
			return err
		}
		return index.Rebuild(ctx, engine.Slice(table))
	})
	if err != nil {
		return err
	}
	out.printf("Indexed and saved %d generated petitions in %s, and closed the file.\n", items, rounded(time.Since(start)))

	start = time.Now()
	return file.withDB(func(db *engine.DB) error {
		index, err := definePetitions(db)
		if err != nil {
			return err
		}
		out.printf("Restored them from it in %s, into %s of memory.\n", rounded(time.Since(start)), size(db.Stats().Collections[0].Bytes))
		for _, list := range demoQueries() {
			out.printf("\n%s\n", list.title)
			err := showList(ctx, index.View(), list.query, out, func(id int64) []string {
				p := table[id-1]
				return []string{p.title(), p.locale, p.created.Format(time.DateOnly), number(p.weekly) + " this week"}
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
}

type demoQuery struct {
	title string
	query engine.Query
}

func demoQueries() []demoQuery {
	const page = 5
	active := engine.Is("active", true)
	french := engine.And(active, engine.Is("locale", "fr-FR"), engine.Is("country", "CA"))
	return []demoQuery{
		{"Active petitions, by last week's popularity", engine.Query{Where: active, Order: engine.Desc("weekly"), Limit: page}},
		{"Active, French and for Canada", engine.Query{Where: french, Order: engine.Desc("weekly"), Limit: page}},
		{"The same, in the plastic-bags campaign, page 3", engine.Query{
			Where: engine.And(french, engine.Is("campaign", "plastic-bags")), Order: engine.Desc("weekly"), Offset: 2 * page, Limit: page,
		}},
		{"The newest outside any campaign with 1,000 signatures this week", engine.Query{
			Where: engine.And(engine.Not(engine.Has("campaign")), engine.AtLeast("weekly", 1000)), Order: engine.Desc("created"), Limit: page,
		}},
	}
}

// showList prints a query's page, its time and its plan.
func showList(ctx context.Context, view engine.View[int64], q engine.Query, out output, describe func(id int64) []string) error {
	var page engine.Page[int64]
	took, err := medianTime(func() (err error) {
		page, err = view.Find(ctx, q)
		return err
	})
	if err != nil {
		return err
	}
	var rows [][]string
	for i, id := range page.IDs {
		rows = append(rows, append([]string{fmt.Sprintf("%d.", q.Offset+i+1)}, describe(id)...))
	}
	out.table(rows)
	out.printf("    where: %s\n    found: %d matches in %s\n", q.Where, page.Total, took)
	explanation, err := view.Explain(ctx, q)
	out.indented("    ", explanation.String())
	return err
}
