package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/measure"
)

// A tab is the flags of "shortlist tab".
type tab struct {
	target
	by, where string
	json, csv bool
}

func tabCommand() *cobra.Command {
	var t tab
	cmd := &cobra.Command{
		Use:   "tab --db X.db [FIELD]",
		Short: "Count the answers to a question, or cross two",
		Long: `Count the answers to a measure, tag or flag, with percentages of those who answered. Links apply,
to the filter too. With no field, list the measures and how many answered each.`,
		Example: `  shortlist tab --db survey.db ease_of_use --by region --where 'brand:Yamaha age>=30'`,
		Args:    cobra.MaximumNArgs(1),
		RunE: printing(func(cmd *cobra.Command, args []string, out output) error {
			where, err := engine.Parse(t.where)
			if err != nil {
				return err
			}
			return t.store(func(store *measure.Store[string]) error {
				r, err := tabulate(cmd.Context(), store.Scoped(where), append(args, "")[0], t.by)
				switch {
				case err != nil:
					return err
				case t.json:
					return printJSON(out, r)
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
	flags.BoolVar(&t.json, "json", false, "print JSON")
	flags.BoolVar(&t.csv, "csv", false, "print CSV")
	cmd.MarkFlagsMutuallyExclusive("json", "csv")
	return cmd
}

// A report is a result in the one form that every output is written from, and that --json prints.
type report struct {
	Base int `json:"base"`
	// Counts leaves out the zeros of a cross-tab, and has its cells by value and then by column.
	Counts  []reportLine        `json:"counts"`
	Bases   []engine.ValueCount `json:"bases,omitzero"` // of the columns
	Sources []measure.Source    `json:"sources,omitempty"`

	field, by string
}

type reportLine struct {
	Value string `json:"value"`
	By    string `json:"by,omitempty"`
	Count int    `json:"count"`
	base  int    // of its percentage
}

func (l reportLine) percent() float64 { return 100 * float64(l.Count) / float64(l.base) }

// tabulate counts a field, by another if one is given. With no field, it counts who answered each measure.
func tabulate[K engine.ID](ctx context.Context, scope measure.Scope[K], field, by string) (r report, err error) {
	r = report{Counts: []reportLine{}, field: field, by: by}
	var d measure.Distribution
	switch {
	case field == "" && by != "":
		return r, errors.New("--by needs a field to count")
	case by != "":
		table, err := scope.Cross(ctx, field, by)
		r.Base, r.Bases, r.Sources = table.Base, table.Columns, table.Sources
		for i, row := range table.Rows {
			for j, column := range table.Columns {
				if count := table.Counts[i][j]; count > 0 {
					r.Counts = append(r.Counts, reportLine{row.Value, column.Value, count, column.Count})
				}
			}
		}
		return r, err
	case field != "":
		d, err = scope.Distribution(ctx, field)
	default:
		r.field = "measure"
		if d.Base, err = scope.Count(ctx); err == nil {
			d.Counts, err = scope.Measures(ctx)
		}
	}
	r.Base, r.Sources = d.Base, d.Sources
	for _, line := range d.Counts {
		r.Counts = append(r.Counts, reportLine{Value: line.Value, Count: line.Count, base: d.Base})
	}
	return r, err
}
