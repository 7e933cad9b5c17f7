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
	const mostFooters = 3
	footer := t.layout.FooterRows
	if footer == Auto {
		footer = mostFooters
	}
	var waiting []row
	var cells []Cell
	for ended := false; !ended || len(waiting) > 0 && t.layout.FooterRows == Auto; {
		if !ended {
			next, err := reader.next()
			if ended = errors.Is(err, io.EOF); ended {
				continue
			} else if err != nil {
				return err
			} else if waiting = append(waiting, next); len(waiting) <= footer {
				continue
			}
		}
		record, err := t.record(waiting[0], cells[:0])
		if err != nil {
			return err
		}
		if ended {
			record.Flaw = t.footerFlaw(record, len(waiting))
		}
		if cells, waiting = record.Cells, waiting[1:]; !yield(record) {
			return nil
		}
	}
	return nil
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
	if len(r.cells) < named || len(r.cells) > max(t.width, t.usualWidth) || cells[len(cells)-1].Column >= t.width {
		record.Flaw = fmt.Errorf("line %d has %d cells, and the table has %d columns", r.line, len(r.cells), t.width)
		if len(r.cells) == t.usualWidth {
			record.Flaw = fmt.Errorf("%w; if the header is not line %d, give --skip-lines, and if it lacks a name, --skip-lines %[2]d --header-rows 0",
				record.Flaw, t.layout.SkipLines+1)
		}
	} else if named > 1 && slices.Equal(r.cells, t.header) && !slices.ContainsFunc(r.cells, cell.Typed) {
		record.Flaw = fmt.Errorf("line %d repeats the header", r.line)
	}
	return record, nil
}

var totalLabel = regexp.MustCompile(`(?i)^(grand |sub)?(totals?( g[eé]n[eé]ral)?|totale|(eind)?totaal|sum|suma|(gesamt)?(summe|ergebnis)|gesamt|итого|[合総总][計计]) ?:?$`)

// footerFlaw returns the flaw of one of the last records, which may be a row of totals.
func (t *Table) footerFlaw(r Record, fromEnd int) error {
	if r.Flaw != nil && fromEnd == 1 {
		return fmt.Errorf("%w; if it is a footer, give --footer-rows", r.Flaw)
	}
	label := r.Cells[0]
	if !totalLabel.MatchString(label.Text) || !slices.ContainsFunc(r.Cells[1:], func(c Cell) bool { return cell.Typed(c.Text) }) {
		return r.Flaw
	}
	return fmt.Errorf("line %d, column %s: %q looks like a row of totals; give --footer-rows %d to leave it out, or --footer-rows 0 to keep it",
		r.Line, t.Label(label.Column), label.Text, fromEnd)
}
