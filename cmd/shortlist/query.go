package main

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shortlist/shortlist/engine"
)

// relevanceKey is how --order names [engine.Relevance].
const relevanceKey = "@relevance"

// A query holds the flags of "shortlist query".
type query struct {
	target
	engine.Query
	order, search string
	near          string
	facets, show  []string
	filter        string
	explain, json bool
}

func queryCommand() *cobra.Command {
	var q query
	cmd := &cobra.Command{
		Use:   "query --db X.db [FILTER]",
		Short: "Print a page of the items that match a filter",
		Long: `Print a page of the items that match a filter, and how many match in all. The table has as many
fields as fit.

In a filter a space means AND, which binds tighter than OR:

  locale:fr-FR country:CA,US active NOT tag:spam campaign:* (weekly>=10 OR created>2026-01-01) title~"plastic bag"`,
		Example: `  shortlist query --db books.db 'language:eng rating>=4.5' --order=-rating,title --facet authors
  shortlist query --db books.db 'title~dragon' --show title --show authors --limit 5
  shortlist query --db books.db --search 'harry poter' 'rating>=4'
  shortlist query --db shops.db 'at:within(48.85,2.35,25km)' --near 48.85,2.35
  shortlist query --db books.db --facet language=eng,fre --json`,
		RunE: withOutput(func(cmd *cobra.Command, args []string, out output) error {
			if err := q.parse(args); err != nil {
				return err
			}
			return q.withCollection(func(db *engine.DB, name string) error { return q.run(cmd, db, name, out) }, engine.ReadOnly())
		}),
	}
	q.addFlags(cmd)
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&q.search, "search", "", "keep the items with these `WORDS`, allowing for typos and an unfinished last word")
	flags.StringVar(&q.near, "near", "", "put the nearest to `[FIELD=]LAT,LNG` first, after any --order, and show the distances")
	flags.StringVar(&q.order, "order", "", "the `FIELDS` to order by, with commas; each descends after a minus (default: by id, or @relevance with --search)")
	flags.IntVar(&q.Limit, "limit", 20, "print at most `N` ids")
	flags.IntVar(&q.Offset, "offset", 0, "pass over the first `N` matches")
	flags.StringVar(&q.After, "after", "", "go on from the `CURSOR` that an earlier page printed")
	flags.StringArrayVar(&q.facets, "facet", nil, "count by `FIELD[=A,B]`, and keep only the values after =; can be repeated")
	flags.StringArrayVar(&q.show, "show", nil, "a `FIELD` to show in full, in place of those that fit; can be repeated")
	flags.BoolVar(&q.explain, "explain", false, "also print how the query was answered")
	flags.BoolVar(&q.json, "json", false, "print JSON")
	return cmd
}

// parse fills in the query's filter and facets, and checks its limit.
func (q *query) parse(args []string) (err error) {
	q.filter = strings.Join(args, " ")
	q.Where, err = engine.Parse(q.filter)
	if err != nil {
		return err
	}
	if q.search != "" {
		q.Where = engine.And(q.Where, engine.Match(engine.Search{Text: q.search, Prefix: true, Typos: true}))
	}
	if q.search != "" && q.near == "" {
		q.order = cmp.Or(q.order, relevanceKey)
	}
	if q.Limit == 0 {
		return errors.New("--limit must be at least 1")
	}
	q.Facets, err = parseFacets(q.facets)
	return err
}

// splitList splits a flag's text at commas. As in CSV, a piece that contains a comma takes double quotes.
func splitList(flag, text string) ([]string, error) {
	reader := csv.NewReader(strings.NewReader(text))
	reader.TrimLeadingSpace = true
	reader.LazyQuotes = true
	lines, err := reader.ReadAll()
	if err != nil || len(lines) > 1 {
		return nil, fmt.Errorf("%s %q is not one list with commas", flag, text)
	}
	var pieces []string
	for _, piece := range slices.Concat(lines...) {
		piece = strings.TrimSpace(piece)
		if piece != "" {
			pieces = append(pieces, piece)
		}
	}
	return pieces, nil
}

// parseOrderFlag returns the order that --order asks for, and the fields that it names.
func parseOrderFlag(text string) (order engine.Order, fields []string, err error) {
	keys, err := splitList("--order", text)
	if err != nil {
		return engine.Order{}, nil, err
	}
	for i, key := range keys {
		fields = append(fields, strings.TrimPrefix(key, "-"))
		// In this flag a plus is part of the field's name, so it is escaped with another.
		if strings.HasPrefix(key, "+") {
			keys[i] = "+" + key
		}
	}
	return engine.ParseOrder(keys...), fields, nil
}

func parseFacets(specs []string) (facets []engine.Facet, err error) {
	for _, spec := range specs {
		field, list, _ := strings.Cut(spec, "=")
		chosen, err := splitList("--facet", list)
		if err != nil {
			return nil, err
		}
		facets = append(facets, engine.Facet{Field: field, Chosen: chosen})
	}
	return facets, nil
}

// A pageDocument is the output of --json. Ids are strings because JavaScript rounds large integers.
type pageDocument struct {
	IDs       []string                       `json:"ids"`
	Total     int                            `json:"total"`
	Next      string                         `json:"next"`
	Facets    map[string][]engine.ValueCount `json:"facets"`
	Relevance []float64                      `json:"relevance,omitempty"` // by id, if that is the order
	Distances []*float64                     `json:"distances,omitempty"` // by id, in metres, with --near
	Explain   *engine.Explanation            `json:"explain,omitempty"`
}

func (q *query) run(cmd *cobra.Command, db *engine.DB, collection string, out output) error {
	ctx := cmd.Context()
	view, err := db.View(collection)
	if err != nil {
		return err
	}
	order, orderFields, err := parseOrderFlag(q.order)
	if err != nil {
		return err
	}
	fields, err := fieldsOf(ctx, db, collection)
	if err != nil {
		return err
	}
	if q.near != "" {
		nearest, err := parseNear(q.near, fields)
		if err != nil {
			return err
		}
		order = order.Then(nearest)
	}
	byRelevance := len(orderFields) > 0 && orderFields[0] == relevanceKey
	q.Order = order
	q.SortValues = byRelevance || q.near != ""
	page, err := view.Find(ctx, q.Query)
	if err != nil {
		return err
	}
	if page.Total == 0 {
		printHints(cmd, view, q.chosenFilter())
	}
	document := pageDocument{IDs: page.IDs, Total: page.Total, Next: page.Next, Facets: map[string][]engine.ValueCount{}}
	maps.Copy(document.Facets, page.Facets)
	if byRelevance {
		for _, values := range page.SortValues {
			document.Relevance = append(document.Relevance, values[0].Number)
		}
	}
	if q.near != "" {
		document.Distances = distancesOf(page)
	}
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
	listing := listing{view: view, ids: page.IDs, relevance: document.Relevance, distances: document.Distances, fields: fields}
	if q.show != nil {
		err = listing.printChosen(ctx, out, q.show)
	} else {
		err = listing.printFitting(ctx, out, lineWidth(cmd.OutOrStdout()), orderFields, q.filter)
	}
	if err != nil {
		return err
	}
	out.printf("(%d of %d)\n", len(page.IDs), page.Total)
	if page.Next != "" {
		out.printf("next: --after=%s\n", page.Next)
	}
	printFacets(out, q.Facets, page.Facets)
	if q.explain {
		out.printf("\n%s\n", document.Explain)
	}
	return nil
}

// chosenFilter returns the filter, narrowed by the values that --facet has chosen.
func (q *query) chosenFilter() engine.Filter {
	where := q.Where
	for _, f := range q.Facets {
		if len(f.Chosen) > 0 {
			where = engine.And(where, engine.Is(f.Field, f.Chosen...))
		}
	}
	return where
}

// printHints says on standard error why a filter may match nothing.
func printHints(cmd *cobra.Command, view engine.View[string], where engine.Filter) {
	hints, _ := view.Hints(cmd.Context(), where) // The query has its answer, with or without them.
	for _, hint := range hints {
		cmd.PrintErrln("hint:", printable(hint))
	}
}

func printFacets(out output, facets []engine.Facet, counts map[string][]engine.ValueCount) {
	for _, f := range facets {
		out.printf("\n%s\n", printable(f.Field))
		var rows [][]string
		for _, c := range counts[f.Field] {
			rows = append(rows, []string{c.Value, number(c.Count)})
		}
		out.table(rows, 1)
	}
}
