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
)

// A sample is the first rows of a file, split by one delimiter.
type sample struct {
	delimiter rune
	rows      []row
	err       error // what cut the sample short, other than the end of the file

	usualWidth int // the commonest number of cells in a row; the larger, if two are as common
	usualRows  int // how many rows have that width
}

func (t *Table) sample(delimiter rune, skip int) sample {
	const maxRows = 200
	s := sample{delimiter: delimiter}
	rowsOfWidth := map[int]int{}
	reader := t.newRowReader(delimiter, skip)
	for len(s.rows) < maxRows {
		r, err := reader.next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			s.err = err
			break
		}
		s.rows = append(s.rows, r)
		width := len(r.cells)
		rowsOfWidth[width]++
		count := rowsOfWidth[width]
		if count > s.usualRows || (count == s.usualRows && width > s.usualWidth) {
			s.usualWidth = width
			s.usualRows = count
		}
	}
	return s
}

// firstUsualLine returns the line of the first row that has the usual width.
func (s sample) firstUsualLine() int {
	i := slices.IndexFunc(s.rows, func(r row) bool { return len(r.cells) == s.usualWidth })
	return s.rows[i].line
}

// fitsNearlyAsWell reports whether a delimiter splits as many rows evenly as the best one does, or at
// least two thirds as many and starting no later in the file.
func (s sample) fitsNearlyAsWell(best sample) bool {
	if s.usualRows == best.usualRows {
		return true
	}
	return 3*s.usualRows >= 2*best.usualRows && s.firstUsualLine() <= best.firstUsualLine()
}

var (
	excelHint = regexp.MustCompile(`(?i)^"?sep=(.)"?[\r\n]`)
	tabNames  = strings.NewReplacer(`\t`, "\t", "tab", "\t")
)

// detectDelimiter returns a sample split by the file's delimiter. That is the one that the user gives,
// or else the one in Excel's "sep=" line, or else a guess.
func (t *Table) detectDelimiter(tabsExpected bool) (sample, error) {
	given := tabNames.Replace(t.layout.Delimiter)
	skip := max(0, t.layout.SkipLines)
	start, _ := t.text().Peek(16) // if this read fails, so will that of the sample, which reports it
	if hint := excelHint.FindSubmatch(start); hint != nil {
		given = cmp.Or(given, string(hint[1]))
		skip = max(skip, 1)
	}
	if given == "" {
		return t.guessDelimiter(skip, tabsExpected)
	}
	delimiter, size := utf8.DecodeRuneInString(given)
	if size != len(given) || strings.ContainsRune("\"\r\n\x00\ufffd", delimiter) {
		return sample{}, fmt.Errorf("--delimiter %q is not one character, or is a quote or a line end", given)
	}
	return t.sample(delimiter, skip), nil
}

// guessDelimiter returns a sample split by the delimiter that gives the most rows the same width.
func (t *Table) guessDelimiter(skip int, tabsExpected bool) (sample, error) {
	tabs := t.sample('\t', skip)
	if tabsExpected && tabs.usualWidth > 1 {
		return tabs, nil
	}
	commas := t.sample(',', skip)
	candidates := []sample{tabs, commas, t.sample(';', skip), t.sample('|', skip)}
	candidates = slices.DeleteFunc(candidates, func(s sample) bool { return s.usualWidth < 2 })
	slices.SortStableFunc(candidates, func(a, b sample) int { return cmp.Compare(b.usualRows, a.usualRows) })
	switch {
	case len(candidates) == 0 && tabsExpected:
		return tabs, nil
	case len(candidates) == 0:
		return commas, nil
	case len(candidates) == 1:
		return candidates[0], nil
	}

	best, second := candidates[0], candidates[1]
	switch {
	case !second.fitsNearlyAsWell(best), best.delimiter == '\t':
		return best, nil
	// Of two that fit about as well, one wins if it gives more than twice as many columns.
	case best.usualWidth > 2*second.usualWidth:
		return best, nil
	case second.usualWidth > 2*best.usualWidth:
		return second, nil
	}
	return sample{}, fmt.Errorf("line %d: both %q and %q split the rows evenly; say which separates the cells with --delimiter",
		best.rows[0].line, best.delimiter, second.delimiter)
}
