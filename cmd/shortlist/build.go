package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/shortlist/shortlist/engine"
)

// A build is the flags of "shortlist build", and the columns that they ask for.
type build struct {
	target
	layout
	id                                                 string
	tag, tags, flag, number, time, text, fold, measure []string
	allMeasures                                        bool

	sheet   *sheet
	columns []*column
	lines   []int
}

func buildCommand() *cobra.Command {
	var b build
	cmd := &cobra.Command{
		Use:   "build FILE --db X.db",
		Short: "Index a CSV file",
		Long: `Index the named columns of a CSV file, replacing the collection if the database has it.

The first row names the columns, and each column flag can be repeated. Cells are trimmed, and an
empty one is no value. A bad cell or a repeated id stops the build and changes nothing.`,
		Example: `  shortlist build books.csv --db books.db --id book_id --tag language --tags authors=, --number rating
  shortlist build survey.csv --db survey.db --id RespondentID --measures --rename '#12-25=sides'`,
		Args: cobra.ExactArgs(1),
		RunE: printing(func(cmd *cobra.Command, args []string, out output) error { return b.run(cmd.Context(), args[0], out) }),
	}
	b.addDBFlag(cmd)
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&b.collection, "collection", "items", "the collection's `NAME`")
	flags.StringVar(&b.id, "id", "", "the `COL`umn of ids (default: the row's number, from 1)")
	flags.StringArrayVar(&b.tag, "tag", nil, "a `COL`umn with one value a row")
	flags.StringArrayVar(&b.tags, "tags", nil, "a column of lists, as `COL[=SEP]`; the separator is a comma unless given")
	flags.StringArrayVar(&b.flag, "flag", nil, "a `COL`umn of true or false")
	flags.StringArrayVar(&b.number, "number", nil, "a `COL`umn of numbers")
	flags.StringArrayVar(&b.time, "time", nil, "a `COL`umn of dates or times, in UTC unless they say otherwise")
	flags.StringArrayVar(&b.text, "text", nil, "a `COL`umn of text, to search with ~")
	flags.StringArrayVar(&b.fold, "fold", nil, "a tag `COL`umn that ignores case")
	flags.StringArrayVar(&b.measure, "measure", nil, "a `COL`umn of answers to a survey question")
	flags.BoolVar(&b.allMeasures, "measures", false, "take every column that no other flag names as a measure")
	flags.StringVar(&b.encoding, "encoding", "utf-8", "the `NAME` of the file's encoding, unless it has a byte-order mark")
	flags.IntVar(&b.headerRows, "header-rows", 1, "the first `N` rows are no data; the very first names the columns")
	flags.StringArrayVar(&b.renames, "rename", nil, "name a column, as `'#N=NAME'`; '#N-M=NAME' makes several one multiple-choice measure")
	flags.StringVar(&b.delimiter, "delimiter", ",", "the character `C` between cells; \\t is a tab")
	return cmd
}

func (b *build) run(ctx context.Context, path string, out output) error {
	start := time.Now()
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // only read
	save, err := b.read(ctx, file)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	// Only now, so that a bad file neither creates nor locks the database.
	if err := b.open(save); err != nil {
		return err
	}
	out.printf("Indexed %d items into %s in %s.\n", len(b.lines), b.path, rounded(time.Since(start)))
	return nil
}

// A fieldMaker makes a field once its column has been read.
type fieldMaker func() (engine.Field[row], error)

// read reads and checks the whole file, and returns the function that indexes it.
func (b *build) read(ctx context.Context, file io.Reader) (save func(*engine.DB) error, err error) {
	if b.sheet, err = newSheet(file, b.layout); err != nil {
		return nil, err
	}
	makers, err := b.chooseFields()
	if err != nil {
		return nil, err
	}
	var ids *column
	if b.id != "" {
		if ids, err = b.want(b.id); err != nil {
			return nil, err
		}
	}
	switch measures, err := b.chooseMeasures(); {
	case err != nil:
		return nil, err
	case len(measures) > 0:
		makers = append(makers, measures.field)
	case len(makers) == 0:
		return nil, fmt.Errorf("name a column to index, with --tag, --number, --measures or the like; the header has %.60q", b.sheet.header)
	}
	if err := b.readRows(ctx); err != nil {
		return nil, err
	}
	fields := make([]engine.Field[row], len(makers))
	for i, maker := range makers {
		if fields[i], err = maker(); err != nil {
			return nil, err
		}
	}

	if ids == nil {
		return saver(ctx, b, func(r row) int64 { return int64(r) + 1 }, fields)
	}
	if err := ids.checkIDs(); err != nil {
		return nil, err
	}
	if numbers, err := parseCells(ids, parseID); err == nil {
		return saver(ctx, b, func(r row) int64 { return numbers[r] }, fields)
	}
	return saver(ctx, b, func(r row) string { return ids.cells[r] }, fields)
}

// want has a column read.
func (b *build) want(name string) (*column, error) {
	place, err := b.sheet.find(name)
	if err != nil {
		return nil, err
	}
	return b.wantAt(place), nil
}

func (b *build) wantAt(place int) *column {
	b.columns = append(b.columns, &column{name: b.sheet.header[place], place: place, lines: &b.lines})
	return b.columns[len(b.columns)-1]
}

func (b *build) chooseFields() (makers []fieldMaker, err error) {
	isColumn := func(c *column) func(string) bool {
		return func(name string) bool {
			place, err := b.sheet.find(name)
			return err == nil && place == c.place
		}
	}
	add := func(name string, kind func(*column) (engine.Field[row], error)) {
		c, findErr := b.want(name)
		err = cmp.Or(err, findErr)
		makers = append(makers, func() (engine.Field[row], error) {
			field, err := kind(c)
			if slices.ContainsFunc(b.fold, isColumn(c)) {
				field = field.Fold()
			}
			return field, err
		})
	}
	tag := func(c *column) (engine.Field[row], error) { return c.tag(), nil }
	for _, name := range b.tag {
		add(name, tag)
	}
	for _, spec := range b.tags {
		name, separator := spec, ","
		if i := strings.LastIndex(spec[:max(0, len(spec)-1)], "="); i >= 0 && !slices.Contains(b.sheet.header, spec) {
			name, separator = spec[:i], spec[i+1:]
		}
		add(name, func(c *column) (engine.Field[row], error) { return c.tags(separator), nil })
	}
	for _, name := range b.flag {
		add(name, (*column).flag)
	}
	for _, name := range b.number {
		add(name, (*column).number)
	}
	for _, name := range b.time {
		add(name, (*column).time)
	}
	for _, name := range b.text {
		add(name, func(c *column) (engine.Field[row], error) { return c.text(), nil })
	}
	for _, name := range b.fold {
		if err == nil && !slices.ContainsFunc(b.columns, func(c *column) bool { return isColumn(c)(name) }) {
			add(name, tag)
		}
	}
	return makers, err
}

func (b *build) readRows(ctx context.Context) error {
	for ctx.Err() == nil {
		cells, line, err := b.sheet.next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		b.lines = append(b.lines, line)
		for _, c := range b.columns {
			c.cells = append(c.cells, strings.Clone(cells[c.place])) // lets go of the rest of the line
		}
	}
	return ctx.Err()
}

// saver checks the definition and every item, and returns the function that indexes the rows.
func saver[K engine.ID](ctx context.Context, b *build, id func(row) K, fields []engine.Field[row]) (func(*engine.DB) error, error) {
	rebuild := func(ctx context.Context, db *engine.DB, options ...engine.RebuildOption) error {
		c, err := engine.Define(db, b.collection, id, fields...)
		if err != nil {
			return err
		}
		last := row(-1) // the one that was refused
		err = c.Rebuild(ctx, func(yield func(row, error) bool) {
			for r := range row(len(b.lines)) {
				if !yield(r, nil) {
					last = r
					return
				}
			}
		}, options...)
		if err != nil && last >= 0 {
			return fmt.Errorf("line %d: %w", b.lines[last], err)
		}
		return err
	}

	// A trial in memory, stopped once every item has been accepted, finds values past the engine's limits.
	trial, stop := context.WithCancel(ctx)
	defer stop()
	err := rebuild(trial, engine.OpenMemory(), engine.OnProgress(func(p engine.Progress) {
		if p.Stage != "reading" {
			stop()
		}
	}))
	if err != nil && !errors.Is(err, context.Canceled) {
		return nil, err
	}
	return func(db *engine.DB) error { return rebuild(ctx, db) }, ctx.Err()
}
