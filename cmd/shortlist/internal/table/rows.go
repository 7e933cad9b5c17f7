package table

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/shortlist/shortlist/cmd/shortlist/internal/cell"
)

// A row is the trimmed cells of one record of a delimited file.
type row struct {
	cells      []string
	line       int
	afterBlank bool // an empty row comes just before it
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

func (r row) hasNumberOrTime() bool { return slices.ContainsFunc(r.cells, cell.IsNumberOrTime) }

// A rowReader splits lines into cells.
type rowReader struct {
	lines     *lineReader
	csv       *csv.Reader
	delimiter rune
	noQuotes  bool
	skipped   int // the lines skipped at the start, which csv's line numbers leave out
}

func (t *Table) newRowReader(delimiter rune, skip int) *rowReader {
	l := newLineReader(t.text(), skip)
	return &rowReader{lines: l, csv: newCSV(l, delimiter), delimiter: delimiter, noQuotes: t.layout.NoQuotes, skipped: l.number}
}

func newCSV(text io.Reader, delimiter rune) *csv.Reader {
	reader := csv.NewReader(text)
	reader.Comma = delimiter
	reader.FieldsPerRecord = -1
	reader.TrimLeadingSpace = !unicode.IsSpace(delimiter)
	return reader
}

// next returns the next row that is not empty, or io.EOF.
func (r *rowReader) next() (row, error) {
	previousLine := r.lines.number
	for {
		cells, line, err := r.split()
		if err != nil {
			return row{}, err
		}
		for i, text := range cells {
			cells[i] = Trim(text)
		}
		if slices.ContainsFunc(cells, func(text string) bool { return text != "" }) {
			return row{cells: cells, line: line, afterBlank: line > previousLine+1}, nil
		}
	}
}

// Trim removes the spaces and padding around a cell.
func Trim(text string) string {
	return strings.TrimFunc(text, func(r rune) bool {
		return unicode.IsSpace(r) || r == 0 || r == '\x1a' || r == '\ufeff' || r == '\u200b'
	})
}

// split returns the untrimmed cells of the next record, and the line on which it starts.
func (r *rowReader) split() (cells []string, line int, err error) {
	r.lines.beginRecord()
	if r.noQuotes {
		if !r.lines.next() {
			return nil, 0, r.lines.err()
		}
		return strings.Split(string(r.lines.text), string(r.delimiter)), r.lines.number, nil
	}
	cells, err = r.csv.Read()
	if err == nil {
		line, _ = r.csv.FieldPos(0)
		line += r.skipped
		r.lines.restoreLineEnds(cells, line)
		return cells, line, nil
	}
	parseErr, ok := errors.AsType[*csv.ParseError](err)
	if !ok {
		return nil, 0, err
	}
	// A quote inside an unquoted cell, as in 5" disk, is text, so the line is parsed again with lazy
	// quotes. Only that one line is, because a lazy quote that is left open would swallow the later rows.
	if errors.Is(err, csv.ErrBareQuote) && parseErr.StartLine == parseErr.Line {
		lazy := newCSV(strings.NewReader(string(r.lines.text)+"\n"), r.delimiter)
		lazy.LazyQuotes = true
		cells, err = lazy.Read()
		if err != nil {
			return nil, 0, err
		}
		last := len(cells) - 1
		leftOpen := strings.HasSuffix(cells[last], "\n")
		if !leftOpen {
			return cells, r.lines.number, nil
		}
		cells = cells[:last]
	}
	return nil, 0, quoteError{line: r.skipped + parseErr.StartLine, column: len(cells)}
}

type quoteError struct{ line, column int }

func (e quoteError) Error() string {
	return fmt.Sprintf("line %d, column %s: the quote that opens the cell does not close at its end; "+
		"if quotes are plain text in this file, give --no-quotes", e.line, Numbered(e.column))
}
