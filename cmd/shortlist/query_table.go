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
	view      engine.View[string]
	ids       []string
	relevance []float64  // by id, or nil
	distances []*float64 // the same
	fields    []engine.FieldStats

	rows    [][]string // the header first
	numeric []int      // the columns that are aligned at the right
}

// fieldsOf returns the fields of a collection that can be read. In place of a prefix, it returns the
// fields that the data has named, of which only the Name is set.
func fieldsOf(ctx context.Context, db *engine.DB, collection string) (fields []engine.FieldStats, err error) {
	hasPrefix := false
	for _, f := range statsOf(db, collection).Fields {
		if !f.Built || f.Traits().Counter { // A counter is shown by its windows and decays.
			continue
		}
		if f.Traits().Prefix {
			hasPrefix = true
		} else {
			fields = append(fields, f)
		}
	}
	if !hasPrefix {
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
		width, _, err := term.GetSize(int(file.Fd()))
		if err == nil && width > 0 {
			return width
		}
	}
	return 120
}

// traitsOf returns what a field can do. No trait is set for a field that is not in l.fields.
func (l *listing) traitsOf(name string) engine.Traits {
	for _, f := range l.fields {
		if f.Name == name {
			return f.Traits()
		}
	}
	return engine.Traits{}
}

// column returns a field's name and then its cell for each item.
func (l *listing) column(ctx context.Context, name string) (cells []string, numeric bool, err error) {
	values, err := l.view.Values(ctx, name, l.ids...)
	if err != nil {
		return nil, false, err
	}
	traits := l.traitsOf(name)
	numeric = traits.Derived || traits.Scored && !traits.Temporal
	cells = []string{printable(name)}
	for _, item := range values {
		text := strings.Join(item, ", ")
		switch {
		case traits.Temporal:
			text = strings.TrimSuffix(text, "T00:00:00Z")
		case numeric:
			text = withoutExponent(text)
		}
		cells = append(cells, printable(text))
	}
	return cells, numeric, nil
}

// withoutExponent writes a number such as 1.5e+06 in full, unless it has more than 15 digits.
func withoutExponent(text string) string {
	if !strings.Contains(text, "e+") {
		return text
	}
	f, err := strconv.ParseFloat(text, 64)
	if err != nil || math.Abs(f) >= 1e15 {
		return text
	}
	return strconv.FormatFloat(f, 'f', -1, 64)
}

// add appends a column to the table.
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

// addIDs appends the columns of ids, and of any relevances and distances. It returns their width, which is never cut.
func (l *listing) addIDs() int {
	cells := []string{"@id"} // as a filter names it, since a field may be called id
	for _, id := range l.ids {
		cells = append(cells, printable(id))
	}
	l.add(cells, false)
	width := widthOf(cells)
	if l.relevance != nil {
		cells = []string{relevanceKey}
		for _, score := range l.relevance {
			cells = append(cells, strconv.FormatFloat(score, 'f', 2, 64))
		}
		l.add(cells, true)
		width += widthOf(cells)
	}
	if l.distances != nil {
		cells = []string{"@distance"}
		for _, metres := range l.distances {
			cells = append(cells, formatDistance(metres))
		}
		l.add(cells, true)
		width += widthOf(cells)
	}
	return width
}

// widthOf returns the width of a column, including the gap before it.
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

// fieldsByPriority returns the fields of the order, then those of the filter, then the texts, which
// tell most about an item, and then the rest.
func (l *listing) fieldsByPriority(orderFields []string, filter string) []engine.FieldStats {
	rank := func(f engine.FieldStats) int {
		switch {
		case slices.Contains(orderFields, f.Name):
			return 0
		case strings.Contains(filter, f.Name):
			return 1
		case f.Traits().Searchable, f.Traits().Ranked:
			return 2
		}
		return 3
	}
	fields := slices.Clone(l.fields)
	slices.SortStableFunc(fields, func(a, b engine.FieldStats) int { return cmp.Compare(rank(a), rank(b)) })
	return fields
}

// printFitting prints as many fields as fit in a width, and always at least one. It leaves out those
// that are empty on this page.
func (l *listing) printFitting(ctx context.Context, out output, width int, orderFields []string, filter string) error {
	const maxCellWidth = 40
	if len(l.ids) == 0 {
		return nil
	}
	idWidth := l.addIDs()
	remaining := width - idWidth
	shown := 0
	for _, f := range l.fieldsByPriority(orderFields, filter) {
		cells, numeric, err := l.column(ctx, f.Name)
		if err != nil {
			return err
		}
		hasValue := slices.ContainsFunc(cells[1:], func(cell string) bool { return cell != "" })
		if !hasValue {
			continue
		}
		for i, cell := range cells {
			cells[i] = runewidth.Truncate(cell, maxCellWidth, "…")
		}
		remaining -= widthOf(cells)
		if remaining < 0 && shown > 0 {
			break
		}
		l.add(cells, numeric)
		shown++
	}
	l.print(out)
	if remaining < 0 && shown < len(l.fields) {
		out.printf("(%s, for --show)\n", plural(len(l.fields)-shown, "more field"))
	}
	return nil
}
