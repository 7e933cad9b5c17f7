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

// A build holds the flags of "shortlist build".
type build struct {
	target
	input
	ingest.Options
	columns                 map[*ingest.Kind]*[]string // the arguments of each kind's flag
	decimal, dateOrder, bad string
}

func buildCommand() *cobra.Command {
	b := build{bad: "fail", columns: map[*ingest.Kind]*[]string{}}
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
  shortlist build books.csv --db books.db --id book_id --words title --words authors --language en
  shortlist build shops.csv --db shops.db --id id --tag chain --point latitude,longitude
  gunzip <posts.jsonl.gz | shortlist build - --db posts.db --id id --tag author.name --tags labels --time created
  shortlist build survey.csv --db survey.db --id RespondentID --measures --rename '#12-25=sides'`,
		Args: cobra.MaximumNArgs(1),
		RunE: withOutput(func(cmd *cobra.Command, args []string, out output) error {
			return b.run(cmd, optionalArg(args, "-"), out)
		}),
	}
	b.addDBFlag(cmd)
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&b.collection, "collection", "items", "the collection's `NAME`")
	flags.StringVar(&b.ID, "id", "", "the `COL`umn of ids (default: the row's number, from 1)")
	for _, kind := range ingest.Kinds {
		b.columns[kind] = flags.StringArray(kind.Flag, nil, kind.Usage)
	}
	flags.StringArrayVar(&b.Points, "point", nil, "two columns of degrees that make a place, as `[NAME=]LAT,LNG`; the name is \"at\" unless given")
	flags.StringVar(&b.Language, "language", "", "the `CODE` of the words' language, such as en; with no column flags, texts become words")
	flags.StringArrayVar(&b.Fold, "fold", nil, "a tag `COL`umn that ignores case")
	flags.StringArrayVar(&b.Measure, "measure", nil, "a column of answers to a survey question, as `COL[=SEP]` if a cell has several")
	flags.BoolVar(&b.AllMeasures, "measures", false, "take every column that no other flag names as a measure")
	flags.BoolVar(&b.NoOriginals, "no-originals", false, "save memory by keeping texts only in lower case and without accents")
	addChoice(cmd, &b.bad, "bad", "stop at a bad cell or row, or leave it out and count it", "fail", "skip")
	flags.StringArrayVar(&b.Missing, "missing", nil, "a `TEXT` that means no value, such as NA")
	addChoice(cmd, &b.decimal, "decimal", "the decimal mark (default: found from the numbers)", ".", ",")
	addChoice(cmd, &b.dateOrder, "date-order", "the order in dates such as 03/04/2020 (default: found from the dates)", "dmy", "mdy", "ymd")
	b.input.addFlags(cmd)
	return cmd
}

// ingestOptions returns the options, with the flags that cobra cannot set directly.
func (b *build) ingestOptions() ingest.Options {
	options := b.Options
	options.Columns = map[*ingest.Kind][]string{}
	for kind, arguments := range b.columns {
		options.Columns[kind] = *arguments
	}
	options.SkipBad = b.bad == "skip"
	options.DateOrder = cell.Order(b.dateOrder)
	if b.decimal != "" {
		options.Decimal = cell.Mark(b.decimal[0])
	}
	return options
}

// givenByRename reports whether a column's name comes from --rename, and so is not in the header.
func (b *build) givenByRename(name string) bool {
	return slices.ContainsFunc(b.renames, func(spec string) bool { return strings.HasSuffix(spec, "="+name) })
}

func (b *build) run(cmd *cobra.Command, path string, out output) error {
	start := time.Now()
	ctx := cmd.Context()
	options := b.ingestOptions()
	b.layout.Expected = slices.DeleteFunc(options.ColumnNames(), b.givenByRename)
	var report ingest.Report
	err := b.withTable(cmd, path, func(t *table.Table, bar *progress) error {
		plan, err := ingest.Prepare(ctx, t, options)
		if err != nil {
			return err
		}
		bar.clear()
		printPlan(out, plan)
		if err := out.Flush(); err != nil {
			return err
		}
		return b.withNewOrExistingDB(func(db *engine.DB) (err error) {
			report, err = plan.Load(ctx, db, b.collection, showStages(bar, t.Size()))
			return err
		})
	})
	if err != nil {
		return err
	}
	for _, s := range report.Skipped {
		out.printf("Skipped %s %s; the first: %s.\n", plural(s.Count, s.What), s.Which, s.First)
	}
	out.printf("Indexed %s into %s in %s.\n", plural(report.Items, "item"), b.path, rounded(time.Since(start)))
	return nil
}

// showStages starts a new bar at each stage of a rebuild. Only the reading of the file has a known length.
func showStages(bar *progress, fileBytes int64) engine.RebuildOption {
	stage := ""
	return engine.OnProgress(func(p engine.Progress) {
		if p.Stage == stage {
			return
		}
		stage = p.Stage
		if stage == "reading" {
			bar.stage("loading", fileBytes)
		} else {
			bar.stage(stage, unknownLength)
		}
	})
}

// withNewOrExistingDB is like withDB, but if it creates the file and use fails, it removes the file.
func (b *build) withNewOrExistingDB(use func(*engine.DB) error) error {
	_, statErr := os.Lstat(b.path)
	remove := false
	err := b.withDB(func(db *engine.DB) error {
		created := errors.Is(statErr, fs.ErrNotExist) && len(db.Collections()) == 0
		err := use(db)
		remove = created && err != nil
		return err
	})
	if remove {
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
