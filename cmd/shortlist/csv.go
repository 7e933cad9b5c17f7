package main

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A layout is the flags that say how to read a file.
type layout struct {
	delimiter, encoding string
	headerRows          int
	renames             []string
}

// A sheet reads a CSV file whose first row names the columns.
type sheet struct {
	reader  *csv.Reader
	header  []string
	renamed []bool   // by column
	first   []string // a row that was read for its width, and is yet to be returned
}

func newSheet(file io.Reader, l layout) (*sheet, error) {
	delimiter := []rune(strings.ReplaceAll(l.delimiter, `\t`, "\t"))
	encoding, err := htmlindex.Get(l.encoding)
	switch {
	case len(delimiter) != 1:
		return nil, fmt.Errorf("--delimiter %q is not one character", l.delimiter)
	case err != nil:
		return nil, fmt.Errorf("--encoding %q is not a name such as utf-8, utf-16le, windows-1252 or shift_jis", l.encoding)
	case l.headerRows < 0:
		return nil, fmt.Errorf("--header-rows %d is negative", l.headerRows)
	}
	var decoder transform.Transformer = encoding.NewDecoder()
	if encoding == unicode.UTF8 {
		decoder = transform.Nop // that decoder would hide bytes that are not UTF-8
	}
	s := &sheet{reader: csv.NewReader(transform.NewReader(file, unicode.BOMOverride(decoder)))}
	s.reader.Comma, s.reader.FieldsPerRecord = delimiter[0], -1
	s.reader.TrimLeadingSpace = delimiter[0] != '\t' && delimiter[0] != ' '
	if err := s.readHeader(l.headerRows); errors.Is(err, io.EOF) {
		return nil, errors.New("it has no header row, or fewer than --header-rows")
	} else if err != nil {
		return nil, err
	}
	s.renamed = make([]bool, len(s.header))
	for _, spec := range l.renames {
		if err := s.rename(spec); err != nil {
			return nil, fmt.Errorf("--rename %q: %w", spec, err)
		}
	}
	return s, nil
}

func (s *sheet) readHeader(rows int) (err error) {
	if s.header, _, err = s.next(); rows == 0 {
		s.first, s.header = s.header, make([]string, len(s.header))
		for place := range s.header {
			s.header[place] = numbered(place)
		}
	}
	for ; rows > 1 && err == nil; rows-- {
		_, err = s.reader.Read()
	}
	return err
}

// numbered returns the name by which any column can be called.
func numbered(place int) string { return "#" + strconv.Itoa(place+1) }

var columnRange = regexp.MustCompile(`^#(\d+)(?:-#?(\d+))?$`)

func (s *sheet) rename(spec string) error {
	columns, name, _ := strings.Cut(spec, "=")
	ends := columnRange.FindStringSubmatch(strings.TrimSpace(columns))
	if name = strings.TrimSpace(name); ends == nil || name == "" {
		return errors.New("write '#N=NAME', or '#N-M=NAME' for a range of columns")
	}
	first, _ := strconv.Atoi(ends[1]) // too large a number comes out as the largest
	last, _ := strconv.Atoi(cmp.Or(ends[2], ends[1]))
	if first < 1 || first > last || last > len(s.header) {
		return fmt.Errorf("the columns are #1 to #%d", len(s.header))
	}
	for place := first - 1; place < last; place++ {
		s.header[place], s.renamed[place] = name, true
	}
	return nil
}

// next returns the trimmed cells of the next row that is not empty, and its line.
func (s *sheet) next() (cells []string, line int, err error) {
	if cells, s.first = s.first, nil; cells != nil {
		line, _ = s.reader.FieldPos(0)
	}
	for strings.Join(cells, "") == "" {
		if cells, err = s.reader.Read(); errors.Is(err, csv.ErrQuote) || errors.Is(err, csv.ErrBareQuote) {
			return nil, 0, fmt.Errorf("%w; if the cells are not separated by %q, use --delimiter", err, s.reader.Comma)
		} else if err != nil {
			return nil, 0, err
		}
		line, _ = s.reader.FieldPos(0)
		for i, cell := range cells {
			if cells[i] = strings.TrimSpace(cell); !utf8.ValidString(cell) {
				return nil, 0, fmt.Errorf("line %d, column %d: %q is not UTF-8; name the encoding, as in --encoding windows-1252", line, i+1, cell)
			}
		}
	}
	if s.header != nil && len(cells) != len(s.header) {
		return nil, 0, fmt.Errorf("line %d has %d cells, and the header has %d", line, len(cells), len(s.header))
	}
	return cells, line, nil
}

// find returns the place of the one column with a name.
func (s *sheet) find(name string) (int, error) {
	places, err := s.findAll(name)
	if err != nil {
		return 0, err
	} else if len(places) > 1 {
		return 0, s.repeated(places)
	}
	return places[0], nil
}

// findAll returns the places of the columns with a name, or of column #N. Case matters only to tell two apart.
func (s *sheet) findAll(name string) (places []int, err error) {
	exact := slices.Contains(s.header, name)
	for place, header := range s.header {
		if header == name || !exact && (strings.EqualFold(header, name) || numbered(place) == name) {
			places = append(places, place)
		}
	}
	switch {
	case places == nil && len(s.header) == 1:
		return nil, fmt.Errorf("no column is named %q: the header is the single cell %.200q; "+
			"remove any title above it, or use --delimiter", name, s.header[0])
	case places == nil:
		return nil, fmt.Errorf("no column is named %q; the header has %.60q", name, s.header)
	}
	return places, nil
}

func (s *sheet) repeated(places []int) error {
	return fmt.Errorf("the columns %s and %s are both named %q; give one another name with --rename '%[2]s=NAME'",
		numbered(places[0]), numbered(places[1]), s.header[places[0]])
}
