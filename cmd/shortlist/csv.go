package main

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A sheet reads a CSV file whose first row names the columns.
type sheet struct {
	reader *csv.Reader
	header []string
}

func newSheet(file io.Reader, delimiter rune) (*sheet, error) {
	s := &sheet{reader: csv.NewReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))}
	s.reader.Comma, s.reader.FieldsPerRecord = delimiter, -1
	s.reader.TrimLeadingSpace = delimiter != '\t' && delimiter != ' '
	header, _, err := s.next()
	if errors.Is(err, io.EOF) {
		return nil, errors.New("it has no header row")
	}
	s.header = header
	return s, err
}

// next returns the trimmed cells of the next row that is not empty, and its line.
func (s *sheet) next() (cells []string, line int, err error) {
	for strings.Join(cells, "") == "" {
		if cells, err = s.reader.Read(); errors.Is(err, csv.ErrQuote) || errors.Is(err, csv.ErrBareQuote) {
			return nil, 0, fmt.Errorf("%w; if the cells are not separated by %q, use --delimiter", err, s.reader.Comma)
		} else if err != nil {
			return nil, 0, err
		}
		line, _ = s.reader.FieldPos(0)
		for i, cell := range cells {
			if cells[i] = strings.TrimSpace(cell); !utf8.ValidString(cell) {
				return nil, 0, fmt.Errorf("line %d, column %d: %q is not UTF-8; save the file as UTF-8", line, i+1, cell)
			}
		}
	}
	if s.header != nil && len(cells) != len(s.header) {
		return nil, 0, fmt.Errorf("line %d has %d cells, and the header has %d", line, len(cells), len(s.header))
	}
	return cells, line, nil
}

// find returns the place of the one column with a name. Case matters only to tell two apart.
func (s *sheet) find(name string) (int, error) {
	matches := func(header string) bool { return strings.EqualFold(header, name) }
	if slices.Contains(s.header, name) {
		matches = func(header string) bool { return header == name }
	}
	place := slices.IndexFunc(s.header, matches)
	switch {
	case place < 0 && len(s.header) == 1:
		return 0, fmt.Errorf("no column is named %q: the header is the single cell %.200q; "+
			"remove any title above it, or use --delimiter", name, s.header[0])
	case place < 0:
		return 0, fmt.Errorf("no column is named %q; the header has %.60q", name, s.header)
	case slices.ContainsFunc(s.header[place+1:], matches):
		return 0, fmt.Errorf("several columns are named %q", name)
	}
	return place, nil
}
