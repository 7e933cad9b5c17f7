// Package table reads the records of a CSV, TSV or JSON Lines file as people save it. A file can be
// read several times, and only one record is in memory at once.
package table

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"path/filepath"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxRecordBytes = 16 << 20
	maxColumns     = 100_000
)

// ErrEmpty is a file with no text.
var ErrEmpty = errors.New("it is empty")

// Auto stands for a count in a Layout that is to be detected from the file.
const Auto = -1

// A Layout says how to read a file. Whatever it leaves empty or Auto is detected from the file.
type Layout struct {
	Format, Encoding, Delimiter       string
	SkipLines, HeaderRows, FooterRows int
	NoQuotes                          bool
	// Expected are names that the header should have.
	Expected []string
}

// A File is the bytes of a table, and the name whose extension hints at their format.
type File struct {
	io.ReaderAt
	Size int64
	Name string
}

// A Table is a file whose columns are known.
type Table struct {
	Columns
	JSON      bool
	Delimiter rune
	// TitleLines counts the lines above the header that were found to be no part of the table.
	TitleLines int
	// AmbiguousHeader is set if the row taken for the header may be data or a title.
	AmbiguousHeader error

	file     File
	layout   Layout
	encoding encoding.Encoding

	// These describe a delimited file.
	header      []string // as the file has it, or nil if it has none
	headerWidth int      // the number of cells in the header, or in the first row if it has none
	usualWidth  int      // the commonest number of cells in a row

	columnOfPath map[string]int // for a JSON file
}

// A Record is one row that is not empty.
type Record struct {
	Line int
	// Cells has the cells that are not empty. Those from JSON are not trimmed, and an array gives several
	// with the same Column.
	Cells []Cell
	// Err says why the row cannot be used, or is nil. It does not affect the rows after it.
	Err error
}

// A Cell is one value.
type Cell struct {
	Column int
	Text   string
	// IsJSONNumber marks a JSON number, whose decimal mark is always a point.
	IsJSONNumber bool
	// IsText marks a cell that a spreadsheet has wrapped, so that it is not taken for a number or a date.
	IsText bool
	// InArray marks a value inside a JSON array.
	InArray bool
	// IsObject marks a JSON object at a path where other records have a plain value. The values inside
	// it have paths of their own.
	IsObject bool
}

// Open finds a file's format and columns.
func Open(ctx context.Context, file File, layout Layout) (*Table, error) {
	fileEncoding, err := htmlindex.Get(layout.Encoding)
	if err != nil {
		return nil, fmt.Errorf("--encoding %q is not a name such as utf-8, utf-16le, windows-1252 or shift_jis", layout.Encoding)
	}
	t := &Table{file: file, layout: layout, encoding: fileEncoding}
	start, err := t.start()
	if err != nil {
		return nil, err
	}
	if err := checkStart(start, layout); err != nil {
		return nil, err
	}
	extension := strings.ToLower(filepath.Ext(file.Name))
	t.JSON = isJSON(start, extension, layout)
	if t.JSON {
		return t, t.findPaths(ctx)
	}
	tabsExpected := extension == ".tsv" || extension == ".tab"
	return t, t.findHeader(tabsExpected)
}

// checkStart refuses a file whose first bytes show that it is not a table of text.
func checkStart(start []byte, layout Layout) error {
	const (
		zipMagic       = "PK\x03\x04"
		oldOfficeMagic = "\xd0\xcf\x11\xe0"
		gzipMagic      = "\x1f\x8b"
	)
	switch {
	case len(start) == 0:
		return ErrEmpty
	case bytes.HasPrefix(start, []byte(zipMagic)), bytes.HasPrefix(start, []byte(oldOfficeMagic)):
		return errors.New("it is a workbook or an archive; save the sheet as CSV")
	case bytes.HasPrefix(start, []byte(gzipMagic)):
		return errors.New("it is compressed; pipe it through gunzip, and give - for the file")
	case bytes.IndexByte(start[:min(len(start), 4)], 0) >= 0:
		return errors.New("line 1 has zero bytes, as UTF-16 without a byte-order mark does; try --encoding utf-16le or utf-16be")
	case bytes.HasPrefix(start, []byte("```")) && layout.SkipLines <= 0:
		return errors.New("line 1 is a Markdown code fence; remove the fences around the data")
	}
	return nil
}

// isJSON follows the layout if it gives a format or a delimiter, and otherwise guesses from the file.
func isJSON(start []byte, extension string, layout Layout) bool {
	if layout.Format != "" || layout.Delimiter != "" {
		return layout.Format == "jsonl"
	}
	return jsonStart.Match(start) || extension == ".jsonl" || extension == ".ndjson" || extension == ".json"
}

// Size returns the length of the file.
func (t *Table) Size() int64 { return t.file.Size }

var jsonStart = regexp.MustCompile(`^(\[\s*)?\{\s*["}]`)

// text returns the file from its start, as UTF-8.
func (t *Table) text() *bufio.Reader {
	var decoder transform.Transformer = t.encoding.NewDecoder()
	if t.encoding == unicode.UTF8 {
		decoder = transform.Nop // the UTF-8 decoder would replace invalid bytes, and so hide them
	}
	raw := bufio.NewReaderSize(io.NewSectionReader(t.file, 0, t.file.Size), 256<<10)
	return bufio.NewReader(transform.NewReader(raw, unicode.BOMOverride(decoder)))
}

// start returns the first 64 KiB of the text, without white space at either end.
func (t *Table) start() ([]byte, error) {
	start, err := io.ReadAll(io.LimitReader(t.text(), 64<<10))
	return bytes.TrimSpace(start), err
}

// hasInvalidBytes reports whether text holds bytes that mean nothing in the file's encoding.
func (t *Table) hasInvalidBytes(text string) bool {
	if !utf8.ValidString(text) {
		return true
	}
	// The decoders of other encodings replace such bytes with U+FFFD.
	return t.encoding != unicode.UTF8 && strings.ContainsRune(text, utf8.RuneError)
}

func (t *Table) encodingError(line int, column, text string) error {
	return fmt.Errorf("line %d, column %s: %.200q is not %s; name the file's encoding, as in --encoding windows-1252",
		line, column, text, strings.ToUpper(t.layout.Encoding))
}

// Records reads the file from its start. A record's cells are valid until the next is read. An error
// is the last thing yielded.
func (t *Table) Records(ctx context.Context) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		read := t.delimitedRecords
		if t.JSON {
			read = t.jsonRecords
		}
		wanted := true
		err := read(func(r Record) bool {
			wanted = yield(r, nil)
			return wanted && ctx.Err() == nil
		})
		err = errors.Join(err, ctx.Err())
		if wanted && err != nil {
			yield(Record{}, err)
		}
	}
}
