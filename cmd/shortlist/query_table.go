package main

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/mattn/go-runewidth"
	"golang.org/x/term"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/measure"
)

// A listing is a page of items, to be printed as a table.
type listing struct {
	view   engine.View[string]
	ids    []string
	fields []engine.FieldStats

	rows    [][]string // the header first
	numeric []int      // the columns that are aligned at the right
}

// fieldsOf returns the fields of a collection that can be read, with each name of a dynamic one.
func fieldsOf(ctx context.Context, db *engine.DB, collection string) (fields []engine.FieldStats, err error) {
	all, dynamic := statsOf(db, collection).Fields, false
	for _, f := range all {
		if dynamic = dynamic || f.Built && f.Kind == "dynamic"; f.Built && f.Kind != "dynamic" {
			fields = append(fields, f)
		}
	}
	if !dynamic {
		return fields, nil
	}
	store, err := measure.Named(db, collection)
	if err != nil {
		return nil, err
	}
	measures, err := store.Scoped().Measures(ctx)
	if errors.Is(err, engine.ErrNotBuilt) {
		return fields, nil
	}
	for _, m := range measures {
		fields = append(fields, engine.FieldStats{Name: m.Value})
	}
	return fields, err
}

func lineWidth(out io.Writer) int {
	if file, ok := out.(*os.File); ok {
		if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 0 {
			return width
		}
	}
	return 120
}

// column returns a field's name and then its cell for each item.
func (l *listing) column(ctx context.Context, name string) (cells []string, numeric bool, err error) {
	values, err := l.view.Values(ctx, name, l.ids...)
	kind := ""
	if i := slices.IndexFunc(l.fields, func(f engine.FieldStats) bool { return f.Name == name }); i >= 0 {
		kind = l.fields[i].Kind
	}
	cells = []string{printable(name)}
	for _, item := range values {
		text := strings.Join(item, ", ")
		if kind == "time" {
			text = strings.TrimSuffix(text, "T00:00:00Z")
		} else if f, err := strconv.ParseFloat(text, 64); kind == "number" && err == nil && strings.Contains(text, "e+") && math.Abs(f) < 1e15 {
			text = strconv.FormatFloat(f, 'f', -1, 64)
		}
		cells = append(cells, printable(text))
	}
	return cells, kind == "number", err
}

func (l *listing) add(cells []string, numeric bool) {
	if l.rows == nil {
		l.rows = make([][]string, len(cells))
	}
	if numeric {
		l.numeric = append(l.numeric, len(l.rows[0]))
	}
	for i, cell := range cells {
		l.rows[i] = append(l.rows[i], cell)
	}
}

// addIDs returns their width. They are never cut.
func (l *listing) addIDs() int {
	cells := []string{"@id"} // as a filter names it, since a field may be called id
	for _, id := range l.ids {
		cells = append(cells, printable(id))
	}
	l.add(cells, false)
	return widthOf(cells)
}

// widthOf includes the gap before the column.
func widthOf(cells []string) (width int) {
	for _, cell := range cells {
		width = max(width, runewidth.StringWidth(cell))
	}
	return width + 2
}

func (l *listing) print(out output) {
	if len(l.ids) > 0 {
		out.table(l.rows, l.numeric...)
	}
}

func (l *listing) printChosen(ctx context.Context, out output, names []string) error {
	l.addIDs()
	for _, name := range names {
		cells, numeric, err := l.column(ctx, name)
		if err != nil {
			return err
		}
		l.add(cells, numeric)
	}
	l.print(out)
	return nil
}

// printFitting fills a line with fields: those of the order, then of the filter, then texts, which
// tell most about an item, and then the rest. It passes over those that are empty on this page.
func (l *listing) printFitting(ctx context.Context, out output, room int, ordered []string, filter string) error {
	const widest = 40
	if len(l.ids) == 0 {
		return nil
	}
	rank := func(f engine.FieldStats) int {
		return slices.Index([]bool{slices.Contains(ordered, f.Name), strings.Contains(filter, f.Name), f.Kind == "text", true}, true)
	}
	fields := slices.Clone(l.fields)
	slices.SortStableFunc(fields, func(a, b engine.FieldStats) int { return cmp.Compare(rank(a), rank(b)) })
	room -= l.addIDs()
	shown := 0
	for _, f := range fields {
		cells, numeric, err := l.column(ctx, f.Name)
		if err != nil {
			return err
		} else if slices.Max(cells[1:]) == "" {
			continue
		}
		for i, cell := range cells {
			cells[i] = runewidth.Truncate(cell, widest, "…")
		}
		if room -= widthOf(cells); room < 0 && shown > 0 {
			break
		}
		l.add(cells, numeric)
		shown++
	}
	if l.print(out); room < 0 && shown < len(fields) {
		out.printf("(%s, for --show)\n", counted(len(fields)-shown, "more field"))
	}
	return nil
}
