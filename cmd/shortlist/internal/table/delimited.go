package table

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"

	"github.com/shortlist/shortlist/cmd/shortlist/internal/cell"
)

// delimitedRecords reads the rows between the header and the footer.
func (t *Table) delimitedRecords(yield func(Record) bool) error {
	reader := t.rows(t.Delimiter, t.layout.SkipLines)
	for range t.layout.HeaderRows {
		if _, err := reader.next(); errors.Is(err, io.EOF) {
			return errors.New("it has fewer rows than --header-rows")
		} else if err != nil {
			return err
		}
	}

	// A row waits until enough have followed to show that it is no part of the footer.
	footer := t.layout.FooterRows
	if footer == Auto {
		footer = 1
	}
	var waiting []row
	var cells []Cell
	for {
		next, err := reader.next()
		last := errors.Is(err, io.EOF)
		switch {
		case last && (t.layout.FooterRows != Auto || len(waiting) == 0):
			return nil
		case err != nil && !last:
			return err
		case !last:
			if waiting = append(waiting, next); len(waiting) <= footer {
				continue
			}
		}
		record, err := t.record(waiting[0], cells[:0])
		if err != nil {
			return err
		}
		if last {
			record.Flaw = t.footerFlaw(record)
		}
		if cells, waiting = record.Cells, waiting[1:]; !yield(record) || last {
			return nil
		}
	}
}

func (t *Table) record(r row, cells []Cell) (Record, error) {
	for place, text := range r.cells {
		if t.undecoded(text) {
			return Record{}, t.encodingError(r.line, t.Label(place), text)
		} else if text != "" {
			cells = append(cells, Cell{Column: place, Text: text})
		}
	}
	record := Record{Line: r.line, Cells: cells}
	// Spreadsheets add and drop empty columns at the right, so those are not counted.
	named := t.width
	for t.header != nil && t.header[named-1] == "" {
		named--
	}
	if len(r.cells) < named || cells[len(cells)-1].Column >= t.width {
		record.Flaw = fmt.Errorf("line %d has %d cells, and the table has %d columns", r.line, len(r.cells), t.width)
	} else if named > 1 && slices.Equal(r.cells, t.header) && !slices.ContainsFunc(r.cells, cell.Typed) {
		record.Flaw = fmt.Errorf("line %d repeats the header", r.line)
	}
	return record, nil
}

var totalLabel = regexp.MustCompile(`(?i)^(grand |sub)?(totals?|totale|totaal|sum|summe|suma|gesamt|итого|合計|合计) ?:?$`)

// footerFlaw returns the flaw of the last record, which may be a row of totals.
func (t *Table) footerFlaw(r Record) error {
	if r.Flaw != nil {
		return fmt.Errorf("%w; if it is a footer, give --footer-rows 1", r.Flaw)
	}
	label := r.Cells[0]
	if len(r.Cells) == 1 || !totalLabel.MatchString(label.Text) || slices.ContainsFunc(r.Cells[1:], func(c Cell) bool { return !cell.Typed(c.Text) }) {
		return nil
	}
	return fmt.Errorf("line %d, column %s: %q looks like a row of totals; give --footer-rows 1 to leave it out, or --footer-rows 0 to keep it",
		r.Line, t.Label(label.Column), label.Text)
}
