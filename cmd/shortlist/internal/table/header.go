package table

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/shortlist/shortlist/cmd/shortlist/internal/cell"
)

// A sample is the first rows of a file, split by one delimiter.
type sample struct {
	delimiter rune
	rows      []row
	err       error // what cut it short, other than the file's end
	width     int   // the commonest
	agreeing  int   // the rows of that width
}

func (t *Table) sample(delimiter rune, skip int) sample {
	const mostRows = 200
	s, counts := sample{delimiter: delimiter}, map[int]int{}
	for reader := t.rows(delimiter, skip); len(s.rows) < mostRows; {
		r, err := reader.next()
		if err != nil {
			if !errors.Is(err, io.EOF) {
				s.err = err
			}
			break
		}
		s.rows = append(s.rows, r)
		width := len(r.cells)
		if counts[width]++; counts[width] > s.agreeing || counts[width] == s.agreeing && width > s.width {
			s.width, s.agreeing = width, counts[width]
		}
	}
	return s
}

var excelHint = regexp.MustCompile(`(?i)^"?sep=(.)"?[\r\n]`)

// split returns the sample under the delimiter that is given, or else under which most rows agree in width.
func (t *Table) split(tabsExpected bool) (sample, error) {
	given, skip := strings.NewReplacer(`\t`, "\t", "tab", "\t").Replace(t.layout.Delimiter), max(0, t.layout.SkipLines)
	start, _ := t.text().Peek(16) // a failure shows again in the sample
	if hint := excelHint.FindSubmatch(start); hint != nil {
		given, skip = cmp.Or(given, string(hint[1])), max(skip, 1)
	}
	if given != "" {
		delimiter, size := utf8.DecodeRuneInString(given)
		if size != len(given) || strings.ContainsRune("\"\r\n\x00\ufffd", delimiter) {
			return sample{}, fmt.Errorf("--delimiter %q is not one character, or is a quote or a line end", given)
		}
		return t.sample(delimiter, skip), nil
	}

	samples := []sample{t.sample('\t', skip), t.sample(',', skip), t.sample(';', skip), t.sample('|', skip)}
	fallback := samples[1]
	if tabsExpected {
		fallback = samples[0]
	}
	samples = slices.DeleteFunc(samples, func(s sample) bool { return s.width < 2 })
	slices.SortStableFunc(samples, func(a, b sample) int { return cmp.Compare(b.agreeing, a.agreeing) })
	switch {
	case len(samples) == 0, tabsExpected && fallback.width > 1:
		return fallback, nil
	case len(samples) == 1, samples[0].agreeing > samples[1].agreeing, samples[0].delimiter == '\t', samples[0].width > 2*samples[1].width:
		return samples[0], nil
	case samples[1].width > 2*samples[0].width:
		return samples[1], nil
	}
	return sample{}, fmt.Errorf("line %d: both %q and %q split the rows evenly; say which separates the cells with --delimiter",
		samples[0].rows[0].line, samples[0].delimiter, samples[1].delimiter)
}

func (t *Table) findHeader(tabsExpected bool) error {
	s, err := t.split(tabsExpected)
	if err != nil {
		return err
	} else if len(s.rows) == 0 {
		return cmp.Or(s.err, errors.New("it has no header row"))
	}
	at := 0
	if t.layout.SkipLines == Auto && t.layout.HeaderRows != 0 {
		if at, err = s.titleRows(t.layout.HeaderRows > 1); err != nil {
			return err
		}
	}
	header := s.rows[at]
	if t.Delimiter, t.width, t.layout.SkipLines = s.delimiter, len(header.cells), header.line-1; at > 0 {
		t.TitleLines = header.line - 1
	}
	if t.width > maxColumns {
		return fmt.Errorf("line %d has more than the limit of %d columns", header.line, maxColumns)
	}
	for place, name := range header.cells {
		if t.layout.HeaderRows == 0 {
			name = Numbered(place)
		} else if t.undecoded(name) {
			return t.encodingError(header.line, Numbered(place), name)
		}
		t.Names = append(t.Names, tidyName(name))
	}
	if t.layout.HeaderRows != 0 {
		t.header = header.cells
	}
	if t.layout.HeaderRows == Auto {
		t.layout.HeaderRows, t.HeaderDoubt = 1, doubt(header, s.rows[at+1:])
	}
	return nil
}

// titleRows counts the rows above the header: those that fill few of the table's columns, before one
// that names them all. A header of several rows is itself sparse, so then only lone cells are titles.
func (s sample) titleRows(sparseHeader bool) (int, error) {
	const mostTitles = 30
	used := map[int]bool{}
	for _, r := range s.rows {
		for place, text := range r.cells {
			if text != "" && len(r.cells) == s.width {
				used[place] = true
			}
		}
	}
	// The first column may go unnamed, as that of a data frame's row labels does.
	full := func(r row) bool {
		return r.filled() >= len(used) || r.cells[0] == "" && r.filled() == len(used)-1
	}
	lone := func(r row) bool { return r.filled() == 1 && !full(r) }
	if sparseHeader {
		return max(0, slices.IndexFunc(s.rows, func(r row) bool { return !lone(r) })), nil
	}

	first := s.rows[0]
	at := slices.IndexFunc(s.rows[:min(len(s.rows), mostTitles)], func(r row) bool { return full(r) && (r.filled() > 1 || len(used) == 1) })
	if full(first) && len(first.cells) >= s.width || at <= 0 {
		return 0, nil
	}
	candidate := s.rows[at]
	setApart := candidate.afterBlank || !slices.ContainsFunc(s.rows[:at], func(r row) bool {
		return 2*r.filled() > len(used) && !strings.HasSuffix(r.cells[0], ":") && !slices.ContainsFunc(r.cells, cell.Typed)
	})
	switch {
	case setApart && !slices.ContainsFunc(candidate.cells, cell.Typed):
		return at, nil
	case setApart && (candidate.afterBlank || lone(first)):
		return 0, fmt.Errorf("line %d fills %d of %d columns, and line %d does not look like a header either; "+
			"give --skip-lines %d if it is one, or else --skip-lines 0 and perhaps --delimiter",
			first.line, first.filled(), len(used), candidate.line, candidate.line-1)
	}
	return 0, nil
}

// doubt returns an error if the header has numbers or dates just where the rows below it do.
func doubt(header row, below []row) error {
	typed := slices.IndexFunc(header.cells, cell.Typed)
	if typed < 0 || len(below) == 0 {
		return nil
	}
	for place, text := range below[0].cells[:min(len(below[0].cells), len(header.cells))] {
		if name := header.cells[place]; text != "" && name != "" && cell.Typed(text) != cell.Typed(name) {
			return nil
		}
	}
	return fmt.Errorf("line %d, column %s: %.200q looks like data, not a name; give --header-rows 0 if the file has no header, or --header-rows 1 if this is it",
		header.line, Numbered(typed), header.cells[typed])
}
