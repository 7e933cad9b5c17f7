package table

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
)

// A row is the trimmed cells of one record of a delimited file.
type row struct {
	cells      []string
	line       int
	afterBlank bool
}

// filled counts the cells with text.
func (r row) filled() (n int) {
	for _, text := range r.cells {
		if text != "" {
			n++
		}
	}
	return n
}

// rows splits lines into cells.
type rows struct {
	lines     *lines
	csv       *csv.Reader
	delimiter rune
	noQuotes  bool
	skipped   int // the lines that csv never saw
}

func (t *Table) rows(delimiter rune, skip int) *rows {
	l := newLines(t.text(), skip)
	return &rows{lines: l, csv: newCSV(l, delimiter), delimiter: delimiter, noQuotes: t.layout.NoQuotes, skipped: l.number}
}

func newCSV(text io.Reader, delimiter rune) *csv.Reader {
	reader := csv.NewReader(text)
	reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = delimiter, -1, !unicode.IsSpace(delimiter)
	return reader
}

// next returns the next row that is not empty, or io.EOF.
func (r *rows) next() (row, error) {
	for after := r.lines.number; ; {
		cells, line, err := r.split()
		if err != nil {
			return row{}, err
		}
		for i, text := range cells {
			cells[i] = Trim(text)
		}
		if slices.ContainsFunc(cells, func(text string) bool { return text != "" }) {
			return row{cells, line, line > after+1}, nil
		}
	}
}

// Trim removes the spaces and padding around a cell.
func Trim(text string) string {
	return strings.TrimFunc(text, func(r rune) bool {
		return unicode.IsSpace(r) || r == 0 || r == '\x1a' || r == '\ufeff' || r == '\u200b'
	})
}

func (r *rows) split() (cells []string, line int, err error) {
	if r.lines.beginRecord(); r.noQuotes {
		if !r.lines.next() {
			return nil, 0, r.lines.err()
		}
		return strings.Split(string(r.lines.text), string(r.delimiter)), r.lines.number, nil
	}
	cells, err = r.csv.Read()
	if err == nil {
		line, _ = r.csv.FieldPos(0)
		line += r.skipped
		r.lines.restoreEnds(cells, line)
		return cells, line, nil
	}
	fault, ok := errors.AsType[*csv.ParseError](err)
	if !ok {
		return nil, 0, err
	}
	// A quote within a plain cell, as in 5" disk, is text. Lazy quotes are kept to its one line, since
	// with them a quote that is left open would swallow the rows after it.
	if errors.Is(err, csv.ErrBareQuote) && fault.StartLine == fault.Line {
		lazy := newCSV(strings.NewReader(string(r.lines.text)+"\n"), r.delimiter)
		lazy.LazyQuotes = true
		if cells, err = lazy.Read(); err != nil || !strings.HasSuffix(cells[len(cells)-1], "\n") {
			return cells, r.lines.number, err
		}
		cells = cells[:len(cells)-1]
	}
	return nil, 0, quoteError{line: r.skipped + fault.StartLine, column: len(cells)}
}

type quoteError struct{ line, column int }

func (e quoteError) Error() string {
	return fmt.Sprintf("line %d, column %s: the quote that opens the cell does not close at its end; "+
		"if quotes are plain text in this file, give --no-quotes", e.line, Numbered(e.column))
}
