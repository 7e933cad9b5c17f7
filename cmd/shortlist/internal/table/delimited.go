package table

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/shortlist/shortlist/cmd/shortlist/internal/cell"
)

// delimitedRecords reads the rows between the header and the footer.
func (t *Table) delimitedRecords(yield func(Record) bool) error {
	reader := t.newRowReader(t.Delimiter, t.layout.SkipLines)
	for range t.layout.HeaderRows {
		_, err := reader.next()
		if errors.Is(err, io.EOF) {
			return errors.New("it has fewer rows than --header-rows")
		}
		if err != nil {
			return err
		}
	}

	// Each row is held back until enough rows have followed to show that it is not part of the footer.
	footerRows := t.layout.FooterRows
	if footerRows == Auto {
		footerRows = maxDetectedFooterRows
	}
	var heldBack []row
	var cells []Cell // reused for each record
	for {
		next, err := reader.next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return err
		}
		heldBack = append(heldBack, next)
		if len(heldBack) <= footerRows {
			continue
		}
		record, err := t.record(heldBack[0], cells[:0])
		if err != nil {
			return err
		}
		heldBack = heldBack[1:]
		cells = record.Cells
		if !yield(record) {
			return nil
		}
	}
	if t.layout.FooterRows != Auto {
		return nil // the rows held back are the footer
	}
	return t.lastRecords(heldBack, yield)
}

// maxDetectedFooterRows is how many rows at the end of a file are checked for totals.
const maxDetectedFooterRows = 3

// lastRecords yields the last rows of a file, with an error in any that looks like a footer.
func (t *Table) lastRecords(rows []row, yield func(Record) bool) error {
	for i, r := range rows {
		record, err := t.record(r, nil)
		if err != nil {
			return err
		}
		record.Err = t.footerError(record, len(rows)-i)
		if !yield(record) {
			return nil
		}
	}
	return nil
}

// record converts a row, appending its cells to a buffer. It fails only for a wrong encoding.
func (t *Table) record(r row, cells []Cell) (Record, error) {
	for column, text := range r.cells {
		if t.hasInvalidBytes(text) {
			return Record{}, t.encodingError(r.line, t.Label(column), text)
		}
		if text != "" {
			cells = append(cells, unwrapped(column, text))
		}
	}
	lastFilled := cells[len(cells)-1].Column // a row is never empty
	return Record{Line: r.line, Cells: cells, Err: t.checkRow(r, lastFilled)}, nil
}

// textWrapper matches ="007", and an apostrophe before digits or before what would start a formula.
var textWrapper = regexp.MustCompile(`(?s)^(?:="((?:[^"]|"")*)"|'([-+=@].*|\d[\d.,:/eE -]*))$`)

func unwrapped(column int, text string) Cell {
	if strings.HasPrefix(text, "=") || strings.HasPrefix(text, "'") {
		if parts := textWrapper.FindStringSubmatch(text); parts != nil {
			text = strings.ReplaceAll(parts[1], `""`, `"`) + parts[2]
			return Cell{Column: column, Text: text, IsText: !strings.HasPrefix(text, "-")} // Shops wrap negative numbers too.
		}
	}
	return Cell{Column: column, Text: text}
}

// checkRow returns an error for a row that has the wrong number of cells, or that repeats the header.
func (t *Table) checkRow(r row, lastFilled int) error {
	// Spreadsheets add and drop empty columns at the right, so a row may lack those that have no name.
	minWidth := t.headerWidth
	for t.header != nil && t.header[minWidth-1] == "" {
		minWidth--
	}
	width := len(r.cells)
	tooShort := width < minWidth
	tooLong := width > max(t.headerWidth, t.usualWidth) || lastFilled >= t.headerWidth
	if tooShort || tooLong {
		err := fmt.Errorf("line %d has %d cells, and the table has %d columns", r.line, width, t.headerWidth)
		if width != t.usualWidth {
			return err
		}
		// Most rows are as wide as this one, so the fault is probably in the header.
		return fmt.Errorf("%w; if the header is not line %d, give --skip-lines, and if it lacks a name, --skip-lines %[2]d --header-rows 0",
			err, t.layout.SkipLines+1)
	}
	equalsHeader := minWidth > 1 && slices.Equal(r.cells, t.header)
	if equalsHeader && !r.hasNumberOrTime() {
		return fmt.Errorf("line %d repeats the header", r.line)
	}
	return nil
}

var totalLabel = regexp.MustCompile(`(?i)^(grand |sub)?(totals?( g[eé]n[eé]ral)?|totale|(eind)?totaal|sum|suma|(gesamt)?(summe|ergebnis)|gesamt|итого|[合総总][計计]) ?:?$`)

// footerError returns the Err for one of the last records, which may be a footer such as a row of totals.
// The very last record has a fromEnd of 1.
func (t *Table) footerError(r Record, fromEnd int) error {
	if r.Err != nil && fromEnd == 1 {
		return fmt.Errorf("%w; if it is a footer, give --footer-rows", r.Err)
	}
	label := r.Cells[0]
	isNumberOrTime := func(c Cell) bool { return cell.IsNumberOrTime(c.Text) }
	isTotals := totalLabel.MatchString(label.Text) && slices.ContainsFunc(r.Cells[1:], isNumberOrTime)
	if !isTotals {
		return r.Err
	}
	return fmt.Errorf("line %d, column %s: %q looks like a row of totals; give --footer-rows %d to leave it out, or --footer-rows 0 to keep it",
		r.Line, t.Label(label.Column), label.Text, fromEnd)
}
