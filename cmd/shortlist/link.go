package main

import (
	"cmp"
	"errors"

	"github.com/spf13/cobra"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/measure"
)

const linkNote = `

Links act at once on "tab", never on "query", and outlive a new build of the collection.`

func linkCommand() *cobra.Command {
	var t target
	var oneWay, ofMeasures bool
	cmd := &cobra.Command{
		Use:   "link --db X.db (FIELD VALUE OTHER... | --measures MEASURE OTHER...)",
		Short: "Say that values, or measures, mean the same",
		Long:  "Say that values of a field mean the same as the first, which names their line, or that measures do." + linkNote,
		Example: `  shortlist link --db survey.db region Northeast Noreste
  shortlist link --db survey.db --one-way region South Sur
  shortlist link --db survey.db --one-way --measures q2 q1`,
		Args: cobra.MinimumNArgs(2),
		RunE: func(_ *cobra.Command, args []string) error {
			return t.withMeasures(func(store *measure.Store[string]) error {
				if ofMeasures {
					return addLinks(store, "", args[0], !oneWay, args[1:]...)
				}
				if args[0] == "" {
					return errors.New("the field's name is empty")
				}
				return addLinks(store, args[0], args[1], !oneWay, args[2:]...)
			})
		},
	}
	t.addFlags(cmd)
	cmd.Flags().BoolVar(&oneWay, "one-way", false, "the first covers the others, and not the reverse")
	cmd.Flags().BoolVar(&ofMeasures, "measures", false, "link measures, not values")
	return cmd
}

// addLinks links values of a field, or measures if the field is empty.
func addLinks(store *measure.Store[string], field, from string, bothWays bool, to ...string) error {
	switch {
	case field == "" && bothWays:
		return store.EquateMeasures(from, to...)
	case field == "":
		return store.IncludeMeasure(from, to...)
	case bothWays:
		return store.Equate(field, from, to...)
	}
	return store.Include(field, from, to...)
}

func unlinkCommand() *cobra.Command {
	var t target
	var ofMeasures bool
	cmd := &cobra.Command{
		Use:     "unlink --db X.db (FIELD VALUE OTHER | --measures MEASURE OTHER)",
		Short:   "Remove a link",
		Long:    "Remove the link by which the first covers the other, whether it goes one way or both." + linkNote,
		Example: `  shortlist unlink --db survey.db region Northeast Noreste`,
		RunE: func(_ *cobra.Command, args []string) error {
			if ofMeasures {
				args = append([]string{""}, args...) // a link between measures has no field
			}
			if len(args) != 3 {
				return errors.New("give a field and two values, or --measures and two measures")
			}
			return t.withMeasures(func(store *measure.Store[string]) error { return store.Unlink(args[0], args[1], args[2]) })
		},
	}
	t.addFlags(cmd)
	cmd.Flags().BoolVar(&ofMeasures, "measures", false, "unlink measures, not values")
	return cmd
}

func linksCommand() *cobra.Command {
	var t target
	var json bool
	cmd := &cobra.Command{
		Use:     "links --db X.db",
		Short:   "List the links between values and between measures",
		Example: `  shortlist links --db survey.db --json`,
		Args:    cobra.NoArgs,
		RunE: withOutput(func(_ *cobra.Command, _ []string, out output) error {
			return t.withMeasures(func(store *measure.Store[string]) error {
				links, err := store.Links()
				if err != nil {
					return err
				}
				if json {
					return printJSON(out, links)
				}
				var rows [][]string
				for _, l := range links {
					relation := "includes"
					if l.BothWays {
						relation = "equals"
					}
					rows = append(rows, []string{cmp.Or(l.Field, "(measures)"), l.From, relation, l.To})
				}
				out.table(rows)
				out.printf("(%d in all)\n", len(links))
				return nil
			}, engine.ReadOnly())
		}),
	}
	t.addFlags(cmd)
	cmd.Flags().BoolVar(&json, "json", false, "print JSON")
	return cmd
}
