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

// rivals reports whether a delimiter fits nearly as well as the best, from as early a line.
func (s sample) rivals(best sample) bool {
	start := func(s sample) int {
		return s.rows[slices.IndexFunc(s.rows, func(r row) bool { return len(r.cells) == s.width })].line
	}
	return s.agreeing == best.agreeing || 3*s.agreeing >= 2*best.agreeing && start(s) <= start(best)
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
	case len(samples) == 1, !samples[1].rivals(samples[0]), samples[0].delimiter == '\t', samples[0].width > 2*samples[1].width:
		return samples[0], nil
	case samples[1].width > 2*samples[0].width:
		return samples[1], nil
	}
	return sample{}, fmt.Errorf("line %d: both %q and %q split the rows evenly; say which separates the cells with --delimiter",
		samples[0].rows[0].line, samples[0].delimiter, samples[1].delimiter)
}
