package table

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/shortlist/shortlist/cmd/shortlist/internal/cell"
)

// findHeader detects the delimiter and the header of a delimited file, and names its columns.
func (t *Table) findHeader(tabsExpected bool) error {
	s, err := t.detectDelimiter(tabsExpected)
	if err != nil {
		return err
	}
	if len(s.rows) == 0 {
		if s.err != nil {
			return s.err
		}
		return errors.New("it has no header row")
	}
	t.Delimiter = s.delimiter
	t.usualWidth = s.usualWidth

	titleRows := 0
	if t.layout.SkipLines == Auto && t.layout.HeaderRows != 0 {
		titleRows, t.AmbiguousHeader = s.titleRows(t.layout)
	}
	header := s.rows[titleRows]
	t.layout.SkipLines = header.line - 1
	if titleRows > 0 {
		t.TitleLines = header.line - 1
	}
	if err := t.nameColumns(header); err != nil {
		return err
	}
	if t.layout.HeaderRows != Auto {
		return nil
	}

	// The user has not said how many rows the header has, so one is assumed and then checked.
	t.layout.HeaderRows = 1
	below := s.rows[titleRows+1:]
	if t.AmbiguousHeader == nil {
		t.AmbiguousHeader = checkHeaderIsNotData(header, below)
	}
	return checkNoSubheader(below)
}

// nameColumns takes the columns from the header, or from the first row of a file that has no header.
func (t *Table) nameColumns(header row) error {
	t.headerWidth = len(header.cells)
	if t.headerWidth > maxColumns {
		return fmt.Errorf("line %d has more than the limit of %d columns", header.line, maxColumns)
	}
	if t.layout.HeaderRows == 0 {
		for column := range header.cells {
			t.Names = append(t.Names, Numbered(column))
		}
		return nil
	}
	for column, name := range header.cells {
		if t.hasInvalidBytes(name) {
			return t.encodingError(header.line, Numbered(column), name)
		}
		t.Names = append(t.Names, normalizeName(unwrapped(column, name).Text))
	}
	t.header = header.cells
	return nil
}

// checkHeaderIsNotData returns an error if the header has numbers or dates, in exactly the columns
// where the row below it has them.
func checkHeaderIsNotData(header row, below []row) error {
	suspect := slices.IndexFunc(header.cells, cell.IsNumberOrTime)
	if suspect < 0 || len(below) == 0 {
		return nil
	}
	next := below[0]
	for column := range min(len(header.cells), len(next.cells)) {
		name := header.cells[column]
		text := next.cells[column]
		bothFilled := name != "" && text != ""
		if bothFilled && cell.IsNumberOrTime(name) != cell.IsNumberOrTime(text) {
			return nil
		}
	}
	return fmt.Errorf("line %d, column %s: %.200q looks like data, not a name; give --header-rows 0 if the file has no header, or --header-rows 1 if this is it",
		header.line, Numbered(suspect), header.cells[suspect])
}

// checkNoSubheader returns an error if one of the two rows below the header is a further header row,
// as survey services write.
func checkNoSubheader(below []row) error {
	for i, r := range below[:min(len(below), 2)] {
		for column, text := range r.cells {
			isImportID := strings.HasPrefix(text, `{"ImportId"`)
			isResponseLabel := i == 0 && r.cells[0] == "" && (text == "Response" || text == "Open-Ended Response")
			if isImportID || isResponseLabel {
				return fmt.Errorf("line %d, column %s: %.200q looks like part of the header; give --header-rows %d if it is, or else --header-rows 1",
					r.line, Numbered(column), text, i+2)
			}
		}
	}
	return nil
}
