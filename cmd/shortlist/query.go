package main

import (
	"context"
	"errors"
	"maps"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shortlist/shortlist/engine"
)

// A query is the flags of "shortlist query".
type query struct {
	target
	engine.Query
	order         string
	facets        []string
	explain, json bool
}

func queryCommand() *cobra.Command {
	var q query
	cmd := &cobra.Command{
		Use:   "query --db X.db [FILTER]",
		Short: "Print a page of the ids that match a filter",
		Long: `Print a page of the ids that match a filter, and how many match in all.

In a filter a space means AND, which binds tighter than OR:

  locale:fr-FR country:CA,US active NOT tag:spam campaign:* (weekly>=10 OR created>2026-01-01) title~"plastic bag"`,
		Example: `  shortlist query --db books.db 'language:eng rating>=4.5' --order=-rating,title --facet authors`,
		RunE: printing(func(cmd *cobra.Command, args []string, out output) (err error) {
			if q.Where, err = engine.Parse(strings.Join(args, " ")); err != nil {
				return err
			}
			if q.Limit == 0 {
				return errors.New("--limit must be at least 1")
			}
			q.Order, q.Facets = parseOrder(q.order), parseFacets(q.facets)
			return q.view(func(view engine.View[string]) error { return q.run(cmd.Context(), view, out) })
		}),
	}
	q.addFlags(cmd)
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&q.order, "order", "", "the `FIELDS` to order by, with commas; each descends after a minus (default: by id)")
	flags.IntVar(&q.Limit, "limit", 20, "print at most `N` ids")
	flags.IntVar(&q.Offset, "offset", 0, "pass over the first `N` matches")
	flags.StringVar(&q.After, "after", "", "go on from the `CURSOR` that an earlier page printed")
	flags.StringArrayVar(&q.facets, "facet", nil, "count by `FIELD[=A,B]`, and keep only the values after =; can be repeated")
	flags.BoolVar(&q.explain, "explain", false, "also print how the query was answered")
	flags.BoolVar(&q.json, "json", false, "print JSON")
	return cmd
}

func parseOrder(text string) (order engine.Order) {
	for key := range strings.SplitSeq(text, ",") {
		if field, descending := strings.CutPrefix(strings.TrimSpace(key), "-"); descending {
			order = order.Then(engine.Desc(field))
		} else if field != "" {
			order = order.Then(engine.Asc(field))
		}
	}
	return order
}

func parseFacets(specs []string) (facets []engine.Facet) {
	for _, spec := range specs {
		field, chosen, _ := strings.Cut(spec, "=")
		f := engine.Facet{Field: field}
		for value := range strings.SplitSeq(chosen, ",") {
			if value = strings.TrimSpace(value); value != "" {
				f.Chosen = append(f.Chosen, value)
			}
		}
		facets = append(facets, f)
	}
	return facets
}

// A pageDocument is the output of --json. Ids are strings because JavaScript rounds large integers.
type pageDocument struct {
	IDs     []string                       `json:"ids"`
	Total   int                            `json:"total"`
	Next    string                         `json:"next"`
	Facets  map[string][]engine.ValueCount `json:"facets"`
	Explain *engine.Explanation            `json:"explain,omitempty"`
}

func (q *query) run(ctx context.Context, view engine.View[string], out output) error {
	page, err := view.Find(ctx, q.Query)
	if err != nil {
		return err
	}
	document := pageDocument{IDs: page.IDs, Total: page.Total, Next: page.Next, Facets: map[string][]engine.ValueCount{}}
	maps.Copy(document.Facets, page.Facets)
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
	if page.Next != "" {
		out.printf("next: --after=%s\n", page.Next)
	}
	for _, f := range q.Facets {
		out.printf("\n%s\n", printable(f.Field))
		var rows [][]string
		for _, line := range page.Facets[f.Field] {
			rows = append(rows, []string{line.Value, number(line.Count)})
		}
		out.table(rows)
	}
	if q.explain {
		out.printf("\n%s\n", document.Explain)
	}
	return nil
}
