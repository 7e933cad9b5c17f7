package table

import (
	"fmt"
	"slices"
	"strings"

	"github.com/shortlist/shortlist/cmd/shortlist/internal/cell"
)

// mostTitles is how far down a header is looked for.
const mostTitles = 30

// titleRows counts the rows above the header. Taking data for a title loses rows, so where the file
// leaves it open the answer is 0, with the doubt.
func (s sample) titleRows(l Layout) (rows int, doubt error) {
	top := s.rows[:min(len(s.rows), mostTitles)]
	if l.HeaderRows > 1 { // such a header is itself sparse, so only lone cells are titles
		rows = max(0, slices.IndexFunc(top, func(r row) bool { return r.filled() > 1 }))
	} else {
		rows, doubt = guessTitleRows(top, s.width)
	}
	// The names that the user asks for are better evidence than any shape.
	for i, r := range top {
		if r.names(l.Expected) > top[rows].names(l.Expected) {
			rows = i
		}
	}
	return rows, doubt
}

// names counts those of the names, each perhaps followed by "=" and more, that a row has.
func (r row) names(expected []string) (count int) {
	for _, name := range expected {
		if slices.ContainsFunc(r.cells, func(text string) bool {
			before, _, _ := strings.Cut(name, "=")
			return text != "" && (sameName(text, name) || sameName(text, before))
		}) {
			count++
		}
	}
	return count
}

// wordy reports whether a row could be names: it has no number or date, and is no "Exported by:" line.
func (r row) wordy() bool {
	return !slices.ContainsFunc(r.cells, cell.Typed) && !strings.HasSuffix(r.cells[0], ":")
}

func guessTitleRows(top []row, width int) (int, error) {
	// The header is the first of the fullest rows that could be names.
	at, first := -1, top[0]
	for i, r := range top {
		if r.wordy() && (at < 0 || r.filled() > top[at].filled()) {
			at = i
		}
	}
	unsure := func(other row) error {
		return fmt.Errorf("line %d may be the header, or a title above one on line %d; give --skip-lines 0 or --skip-lines %d, and perhaps --delimiter",
			first.line, other.line, other.line-1)
	}
	if at <= 0 {
		// A title may still stand apart, or alone, above a header that is no fuller or has numbers.
		if len(top) > 2 && (top[1].afterBlank && top[1].filled() >= first.filled() && !slices.ContainsFunc(top[2:], func(r row) bool { return r.afterBlank }) &&
			(top[1].wordy() || top[1].filled() > first.filled()) || first.filled() == 1 && top[1].filled() > 2) {
			return 0, unsure(top[1])
		}
		return 0, nil
	}

	header, below := top[at], top[at+1:]
	fullest, allNarrow, allSparse := 0, true, true
	for _, r := range top[:at] {
		fullest, allNarrow = max(fullest, r.filled()), allNarrow && len(r.cells) < width
		allSparse = allSparse && (2*r.filled() <= header.filled() || !r.wordy() || len(r.cells) < width)
	}
	fuller := 0
	for _, r := range below {
		if r.filled() > fullest {
			fuller++
		}
	}
	overValues := len(below) > 0 && slices.ContainsFunc(below[0].cells, cell.Typed)
	switch {
	case header.filled() < fullest:
		return 0, nil
	case fullest == 1 && (header.afterBlank || overValues || allNarrow && width > 2),
		2*fuller > len(below) && (header.afterBlank || allSparse && (overValues || header.filled() > fullest+1)),
		header.afterBlank && overValues && !first.wordy():
		return at, nil
	case first.wordy() && first.filled() > 1 && slices.ContainsFunc(top[1:at], func(r row) bool { return !r.wordy() }):
		return 0, nil // names, and then values
	}
	return 0, unsure(header)
}
