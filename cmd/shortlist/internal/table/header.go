package table

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/shortlist/shortlist/cmd/shortlist/internal/cell"
)

func (t *Table) findHeader(tabsExpected bool) error {
	s, err := t.split(tabsExpected)
	if err != nil {
		return err
	} else if len(s.rows) == 0 {
		return cmp.Or(s.err, errors.New("it has no header row"))
	}
	at := 0
	if t.layout.SkipLines == Auto && t.layout.HeaderRows != 0 {
		at, t.HeaderDoubt = s.titleRows(t.layout)
	}
	header := s.rows[at]
	if t.Delimiter, t.width, t.layout.SkipLines = s.delimiter, len(header.cells), header.line-1; at > 0 {
		t.TitleLines = header.line - 1
	}
	if t.usualWidth = s.width; t.width > maxColumns {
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
		t.layout.HeaderRows, t.HeaderDoubt = 1, cmp.Or(t.HeaderDoubt, doubt(header, s.rows[at+1:]))
		return subheader(s.rows[at+1:])
	}
	return nil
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

// subheader returns an error for the further header rows that survey services write.
func subheader(below []row) error {
	for i, r := range below[:min(len(below), 2)] {
		for place, text := range r.cells {
			if strings.HasPrefix(text, `{"ImportId"`) || i == 0 && r.cells[0] == "" && (text == "Response" || text == "Open-Ended Response") {
				return fmt.Errorf("line %d, column %s: %.200q looks like part of the header; give --header-rows %d if it is, or else --header-rows 1",
					r.line, Numbered(place), text, i+2)
			}
		}
	}
	return nil
}
