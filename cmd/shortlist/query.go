package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shortlist/shortlist/engine"
)

// A query is the flags of "shortlist query".
type query struct {
	target
	engine.Query
	order         string
	explain, json bool
}

func queryCommand() *cobra.Command {
	var q query
	cmd := &cobra.Command{
		Use:   "query --db X.db [FILTER]",
		Short: "Print a page of the ids that match a filter",
		Long: `Print a page of the ids that match a filter, and how many match in all.

In a filter a space means AND, which binds tighter than OR:

  locale:fr-FR country:CA,US active NOT tag:spam campaign:* (weekly>=10 OR created>2026-01-01)`,
		Example: `  shortlist query --db books.db 'language:eng rating>=4.5' --order=-rating --limit 10`,
		RunE: printing(func(cmd *cobra.Command, args []string, out output) (err error) {
			if q.Where, err = engine.Parse(strings.Join(args, " ")); err != nil {
				return err
			}
			q.Order = parseOrder(q.order)
			return q.view(func(view engine.View[string]) error { return q.run(cmd.Context(), view, out) })
		}),
	}
	q.addFlags(cmd)
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&q.order, "order", "", "the `FIELD` to order by, descending after a minus (default: by id)")
	flags.IntVar(&q.Limit, "limit", 20, "print at most `N` ids")
	flags.IntVar(&q.Offset, "offset", 0, "pass over the first `N` matches")
	flags.BoolVar(&q.explain, "explain", false, "also print how the query was answered")
	flags.BoolVar(&q.json, "json", false, "print JSON")
	return cmd
}

func parseOrder(text string) engine.Order {
	if field, descending := strings.CutPrefix(text, "-"); descending {
		return engine.Desc(field)
	} else if field != "" {
		return engine.Asc(field)
	}
	return engine.Order{}
}

// A pageDocument is the output of --json. Ids are strings because JavaScript rounds large integers.
type pageDocument struct {
	IDs     []string            `json:"ids"`
	Total   int                 `json:"total"`
	Explain *engine.Explanation `json:"explain,omitempty"`
}

func (q *query) run(ctx context.Context, view engine.View[string], out output) error {
	page, err := view.Find(ctx, q.Query)
	if err != nil {
		return err
	}
	document := pageDocument{IDs: page.IDs, Total: page.Total}
	if q.explain {
		explanation, err := view.Explain(ctx, q.Query)
		if err != nil {
			return err
		}
		document.Explain = &explanation
	}
	if q.json {
		return printJSON(out, document)
	}
	for _, id := range page.IDs {
		out.printf("%s\n", printable(id))
	}
	out.printf("(%d of %d)\n", len(page.IDs), page.Total)
	if q.explain {
		out.printf("\n%s\n", document.Explain)
	}
	return nil
}
