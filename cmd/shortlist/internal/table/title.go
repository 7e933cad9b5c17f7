package table

import (
	"fmt"
	"slices"
	"strings"
)

// maxTitleRows is how many rows are searched for the header.
const maxTitleRows = 30

// titleRows counts the rows above the header. Mistaking data for a title would lose rows, so if the
// file is ambiguous the guess is 0, and an error says which flag would decide.
func (s sample) titleRows(l Layout) (count int, ambiguity error) {
	top := s.rows[:min(len(s.rows), maxTitleRows)]
	if l.HeaderRows > 1 {
		// A header of several rows has many empty cells itself, so only rows of one cell count as titles.
		count = max(0, slices.IndexFunc(top, func(r row) bool { return r.filled() > 1 }))
	} else {
		count, ambiguity = guessTitleRows(top, s.usualWidth)
	}
	// The names that the user asks for are better evidence than the shape of any row.
	for i, r := range top {
		if r.countNames(l.Expected) > top[count].countNames(l.Expected) {
			count = i
		}
	}
	return count, ambiguity
}

// countNames returns how many of some names a row has. A name may be followed by "=" and a separator.
func (r row) countNames(expected []string) (count int) {
	for _, name := range expected {
		withoutSeparator, _, _ := strings.Cut(name, "=")
		matches := func(text string) bool {
			return text != "" && (sameName(text, name) || sameName(text, withoutSeparator))
		}
		if slices.ContainsFunc(r.cells, matches) {
			count++
		}
	}
	return count
}

// couldBeHeader reports whether a row has no number or date, and is not a line such as "Exported by:".
func (r row) couldBeHeader() bool {
	return !r.hasNumberOrTime() && !strings.HasSuffix(r.cells[0], ":")
}

// guessTitleRows counts the rows above the header from their shapes alone.
func guessTitleRows(top []row, usualWidth int) (int, error) {
	candidate := likeliestHeader(top)
	if candidate <= 0 {
		if other := otherPossibleHeader(top); other > 0 {
			return 0, ambiguousTitleError(top[0], top[other])
		}
		return 0, nil
	}

	above := top[:candidate]
	header := top[candidate]
	below := top[candidate+1:]
	switch {
	case header.filled() < maxFilled(above):
		return 0, nil
	case areTitles(above, header, below, usualWidth):
		return candidate, nil
	case areHeaderAndData(above):
		return 0, nil
	}
	return 0, ambiguousTitleError(top[0], header)
}

func ambiguousTitleError(first, other row) error {
	return fmt.Errorf("line %d may be the header, or a title above one on line %d; give --skip-lines 0 or --skip-lines %d, and perhaps --delimiter",
		first.line, other.line, other.line-1)
}

// likeliestHeader returns the index of the first of the fullest rows that could be a header, or -1.
func likeliestHeader(rows []row) int {
	best := -1
	for i, r := range rows {
		if r.couldBeHeader() && (best < 0 || r.filled() > rows[best].filled()) {
			best = i
		}
	}
	return best
}

func maxFilled(rows []row) (most int) {
	for _, r := range rows {
		most = max(most, r.filled())
	}
	return most
}

// otherPossibleHeader is for a file in which no later row is a likelier header than the first. A header
// that is no fuller, or that has numbers, may still follow a single cell or the only blank line.
// It returns the index of such a row, or 0.
func otherPossibleHeader(top []row) int {
	if len(top) <= 2 {
		return 0
	}
	if top[0].filled() == 1 && top[1].filled() > 2 {
		return 1
	}
	afterBlank := func(r row) bool { return r.afterBlank }
	at := 1 + slices.IndexFunc(top[1:], afterBlank)
	if at == 0 || slices.ContainsFunc(top[at+1:], afterBlank) {
		return 0
	}
	fuller := top[at].filled() > maxFilled(top[:at])
	likeFirst := at == 1 && top[1].couldBeHeader() && top[1].filled() == top[0].filled()
	if fuller || likeFirst {
		return at
	}
	return 0
}

// areTitles reports whether the rows above a likely header are clearly not part of the table.
func areTitles(above []row, header row, below []row, usualWidth int) bool {
	allNarrow := true // every row above has fewer cells than the table's rows
	allUnlikeHeader := true
	for _, r := range above {
		narrow := len(r.cells) < usualWidth
		sparse := 2*r.filled() <= header.filled()
		allNarrow = allNarrow && narrow
		allUnlikeHeader = allUnlikeHeader && (narrow || sparse || !r.couldBeHeader())
	}
	filledAbove := maxFilled(above)
	fullerBelow := 0
	for _, r := range below {
		if r.filled() > filledAbove {
			fullerBelow++
		}
	}
	dataFollows := len(below) > 0 && below[0].hasNumberOrTime()

	singleCellsAbove := filledAbove == 1
	mostlyFullerBelow := 2*fullerBelow > len(below)
	headerMuchFuller := header.filled() > filledAbove+1
	if header.afterBlank {
		return singleCellsAbove || mostlyFullerBelow || (dataFollows && !above[0].couldBeHeader())
	}
	if singleCellsAbove && (dataFollows || (allNarrow && usualWidth > 2)) {
		return true
	}
	return mostlyFullerBelow && allUnlikeHeader && (dataFollows || headerMuchFuller)
}

// areHeaderAndData reports whether some rows start with several names, and then have values.
func areHeaderAndData(rows []row) bool {
	startsWithNames := rows[0].couldBeHeader() && rows[0].filled() > 1
	return startsWithNames && slices.ContainsFunc(rows[1:], func(r row) bool { return !r.couldBeHeader() })
}
