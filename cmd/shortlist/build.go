package main

import (
	"errors"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/shortlist/shortlist/cmd/shortlist/internal/cell"
	"github.com/shortlist/shortlist/cmd/shortlist/internal/ingest"
	"github.com/shortlist/shortlist/cmd/shortlist/internal/table"
	"github.com/shortlist/shortlist/engine"
)

// A build is the flags of "shortlist build".
type build struct {
	target
	input
	ingest.Options
	decimal, dateOrder, bad string
}

func buildCommand() *cobra.Command {
	b := build{bad: "fail"}
	cmd := &cobra.Command{
		Use:   "build FILE --db X.db",
		Short: "Index a CSV, TSV or JSON Lines file",
		Long: `Index a CSV, TSV or JSON Lines file, replacing the collection if the database has it. FILE may be -
for standard input.

With no column flags, every column is indexed as the kind that fits it, and the flags for that are
printed. Otherwise only the named columns are; each flag can be repeated. A JSON column is a dotted
path, such as author.name. Cells are trimmed, and an empty one is no value.

A bad cell, a repeated id or a cell with two readings stops the build, and changes nothing.`,
		Example: `  shortlist build books.csv --db books.db
  shortlist build books.csv --db books.db --id book_id --tag language --tags authors=, --number rating
  gunzip <posts.jsonl.gz | shortlist build - --db posts.db --id id --tag author.name --tags labels --time created
  shortlist build survey.csv --db survey.db --id RespondentID --measures --rename '#12-25=sides'`,
		Args: cobra.MaximumNArgs(1),
		RunE: printing(func(cmd *cobra.Command, args []string, out output) error {
			return b.run(cmd, append(args, "-")[0], out)
		}),
	}
	b.addDBFlag(cmd)
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&b.collection, "collection", "items", "the collection's `NAME`")
	flags.StringVar(&b.ID, "id", "", "the `COL`umn of ids (default: the row's number, from 1)")
	flags.StringArrayVar(&b.Tag, "tag", nil, "a `COL`umn with one value a row")
	flags.StringArrayVar(&b.Tags, "tags", nil, "a column of lists, as `COL[=SEP]`; the separator is a comma unless given")
	flags.StringArrayVar(&b.Flag, "flag", nil, "a `COL`umn of true or false")
	flags.StringArrayVar(&b.Number, "number", nil, "a `COL`umn of numbers")
	flags.StringArrayVar(&b.Time, "time", nil, "a `COL`umn of dates or times, in UTC unless they say otherwise")
	flags.StringArrayVar(&b.Text, "text", nil, "a `COL`umn of text, to search with ~")
	flags.StringArrayVar(&b.Fold, "fold", nil, "a tag `COL`umn that ignores case")
	flags.StringArrayVar(&b.Measure, "measure", nil, "a `COL`umn of answers to a survey question")
	flags.BoolVar(&b.AllMeasures, "measures", false, "take every column that no other flag names as a measure")
	addChoice(cmd, &b.bad, "bad", "stop at a bad cell or row, or leave it out and count it", "fail", "skip")
	flags.StringArrayVar(&b.Missing, "missing", nil, "a `TEXT` that means no value, such as NA")
	addChoice(cmd, &b.decimal, "decimal", "the decimal mark (default: found from the numbers)", ".", ",")
	addChoice(cmd, &b.dateOrder, "date-order", "the order in dates such as 03/04/2020 (default: found from the dates)", "dmy", "mdy", "ymd")
	b.input.addFlags(cmd)
	return cmd
}

func (b *build) run(cmd *cobra.Command, path string, out output) error {
	start, ctx := time.Now(), cmd.Context()
	if b.SkipBad, b.DateOrder = b.bad == "skip", cell.Order(b.dateOrder); b.decimal != "" {
		b.Decimal = cell.Mark(b.decimal[0])
	}
	b.layout.Expected = slices.DeleteFunc(b.Named(), func(name string) bool {
		return slices.ContainsFunc(b.renames, func(spec string) bool { return strings.HasSuffix(spec, "="+name) })
	})
	var report ingest.Report
	err := b.read(cmd, path, func(t *table.Table, bar *progress) error {
		plan, err := ingest.Prepare(ctx, t, b.Options)
		if err != nil {
			return err
		}
		bar.clear()
		printPlan(out, plan)
		if err := out.Flush(); err != nil {
			return err
		}
		return b.create(func(db *engine.DB) (err error) {
			stage := ""
			report, err = plan.Load(ctx, db, b.collection, engine.OnProgress(func(p engine.Progress) {
				if p.Stage == stage {
					return
				} else if stage = p.Stage; stage == "reading" {
					bar.stage("loading", t.Size())
				} else {
					bar.stage(stage, -1)
				}
			}))
			return err
		})
	})
	if err != nil {
		return err
	}
	for _, s := range report.Skipped {
		out.printf("Skipped %s %s; the first: %s.\n", counted(s.Count, s.What), s.Where, s.First)
	}
	out.printf("Indexed %s into %s in %s.\n", counted(report.Items, "item"), b.path, rounded(time.Since(start)))
	return nil
}

// create is open, but if use fails it leaves no file where there was none.
func (b *build) create(use func(*engine.DB) error) error {
	_, statErr := os.Lstat(b.path)
	unwanted := false
	err := b.open(func(db *engine.DB) error {
		fresh := errors.Is(statErr, fs.ErrNotExist) && len(db.Collections()) == 0
		err := use(db)
		unwanted = fresh && err != nil
		return err
	})
	if unwanted {
		return errors.Join(err, os.Remove(b.path))
	}
	return err
}

// printPlan writes the proposed flags so that they can be pasted after the command.
func printPlan(out output, plan *ingest.Plan) {
	const width = 100
	if plan.Proposed != nil {
		out.printf("No column flags were given, so these are used:\n")
		line := " "
		for _, flag := range plan.Proposed {
			next := " " + flag[0] + " " + shellWord(flag[1])
			if line != " " && len(line)+len(next) > width {
				out.printf("%s \\\n", line)
				line = " "
			}
			line += next
		}
		out.printf("%s\n", line)
	}
	for _, note := range plan.Notes {
		out.printf("%s\n", note)
	}
}

var shellSafe = regexp.MustCompile(`^\w[\w.,:/=-]*$`)

// shellWord quotes text for a POSIX shell.
func shellWord(text string) string {
	if shellSafe.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
