package main

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/measure"
)

// A tab holds the flags of "shortlist tab".
type tab struct {
	target
	by, where string
	json, csv bool
	analysis  analysisFlags
}

func tabCommand() *cobra.Command {
	var t tab
	cmd := &cobra.Command{
		Use:   "tab --db X.db [FIELD]",
		Short: "Count the answers to a question, or cross two",
		Long: `Count the answers to a measure, tag or flag, with percentages of those who answered. Links apply,
to the filter too. With no field, list the measures and how many answered each.

With --weight or --confidence, each percentage has a confidence interval, and a cross-tab is tested for significance.`,
		Example: `  shortlist tab --db survey.db ease_of_use --by region --where 'brand:Yamaha age>=30'
  shortlist tab --db survey.db ease_of_use --by age --band age=30,50 --net 'Top two=9,10' --weight weight`,
		Args: cobra.MaximumNArgs(1),
		RunE: withOutput(func(cmd *cobra.Command, args []string, out output) error {
			where, err := engine.Parse(t.where)
			if err != nil {
				return err
			}
			return t.withCollection(func(db *engine.DB, collection string) error {
				view, err := db.View(collection)
				if err != nil {
					return err
				}
				r, err := t.report(cmd.Context(), measure.At(view).Scoped(where), optionalArg(args, ""))
				if err == nil && r.Base == 0 {
					printHints(cmd, view, where)
				}
				switch {
				case err != nil:
					return err
				case t.json:
					return printJSON(out, r.withoutEmptyCells())
				case t.csv:
					return r.writeCSV(out)
				}
				r.chart(out)
				return nil
			}, engine.ReadOnly())
		}),
	}
	t.addFlags(cmd)
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&t.by, "by", "", "count within each value of this `FIELD`")
	flags.StringVar(&t.where, "where", "", "count only those who pass the `FILTER`")
	t.analysis.addFlags(cmd)
	flags.BoolVar(&t.json, "json", false, "print JSON")
	flags.BoolVar(&t.csv, "csv", false, "print CSV")
	cmd.MarkFlagsMutuallyExclusive("json", "csv")
	return cmd
}

func (t *tab) report(ctx context.Context, scope measure.Scope[string], field string) (report, error) {
	if t.analysis.given() {
		return t.analysis.tabulate(ctx, scope, field, t.by)
	}
	return tabulate(ctx, scope, field, t.by)
}

// A report is the result of a tab. The chart and the CSV are written from it, and --json prints it as it is.
type report struct {
	Base    int `json:"base"`
	*sample     // nil unless there are estimates
	// Counts has the cells of a cross-tab by value and then by column.
	Counts  []reportLine     `json:"counts"`
	Bases   []reportColumn   `json:"bases,omitzero"`
	Test    *tableTest       `json:"test,omitzero"`
	Sources []measure.Source `json:"sources,omitempty"`

	field, by  string
	confidence float64 // in percent
}

func (r report) withoutEmptyCells() report {
	if r.by != "" {
		r.Counts = slices.DeleteFunc(r.Counts, func(l reportLine) bool { return l.Count == 0 })
	}
	return r
}

type reportColumn struct {
	engine.ValueCount
	*sample
}

type reportLine struct {
	Value  string `json:"value"`
	By     string `json:"by,omitempty"`
	Count  int    `json:"count"`
	*share        // nil unless there are estimates
	base   int    // the count that is 100%
}

func (l reportLine) percent() float64 {
	if l.share != nil {
		return 100 * l.Share
	}
	return 100 * float64(l.Count) / float64(l.base)
}

// tabulate counts a field, by another if one is given. With no field, it counts who answered each measure.
func tabulate[K engine.ID](ctx context.Context, scope measure.Scope[K], field, by string) (report, error) {
	switch {
	case field == "" && by != "":
		return report{}, errors.New("--by needs a field to count")
	case field == "":
		return countMeasures(ctx, scope)
	case by != "":
		return crossTabulate(ctx, scope, field, by)
	}
	distribution, err := scope.Distribution(ctx, field)
	return distributionReport(field, distribution), err
}

func countMeasures[K engine.ID](ctx context.Context, scope measure.Scope[K]) (report, error) {
	base, err := scope.Count(ctx)
	if err != nil {
		return report{}, err
	}
	counts, err := scope.Measures(ctx)
	return distributionReport("measure", measure.Distribution{Base: base, Counts: counts}), err
}

func distributionReport(field string, d measure.Distribution) report {
	r := report{Base: d.Base, Counts: []reportLine{}, Sources: d.Sources, field: field}
	for _, c := range d.Counts {
		r.Counts = append(r.Counts, reportLine{Value: c.Value, Count: c.Count, base: d.Base})
	}
	return r
}

func crossTabulate[K engine.ID](ctx context.Context, scope measure.Scope[K], field, by string) (report, error) {
	table, err := scope.Cross(ctx, field, by)
	return crossReport(field, by, table, func(int, int) *share { return nil }), err
}

func crossReport(field, by string, table measure.Table, shareAt func(row, column int) *share) report {
	r := report{Base: table.Base, Counts: []reportLine{}, Bases: []reportColumn{}, Sources: table.Sources, field: field, by: by}
	for _, column := range table.Columns {
		r.Bases = append(r.Bases, reportColumn{ValueCount: column})
	}
	for i, row := range table.Rows {
		for j, column := range table.Columns {
			line := reportLine{Value: row.Value, By: column.Value, Count: table.Counts[i][j], share: shareAt(i, j), base: column.Count}
			if line.Count > 0 || line.share != nil { // An empty cell still has an interval.
				r.Counts = append(r.Counts, line)
			}
		}
	}
	return r
}
