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

// Auto is a count in a Layout that is to be found from the file.
const Auto = -1

// A Layout says how to read a file. What it leaves empty or Auto is found from the file.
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
	// HeaderDoubt is set if the row taken for the header may be data or a title.
	HeaderDoubt error

	file       File
	layout     Layout
	encoding   encoding.Encoding
	width      int            // of a delimited file's header
	usualWidth int            // of its rows
	header     []string       // as the file has it
	places     map[string]int // of a JSON file's paths
}

// A Record is one row that is not empty.
type Record struct {
	Line int
	// Cells are those with text, untrimmed if it is JSON's. A list gives several with one Column.
	Cells []Cell
	// Flaw is why the row cannot be used, if so. The rows after it can be.
	Flaw error
}

// A Cell is one value.
type Cell struct {
	Column int
	Text   string
	// Literal marks a number of JSON, which always has a decimal point, and Listed a part of an array.
	Literal, Listed bool
	// Object marks a JSON object where other records have a value. Its insides have paths of their own.
	Object bool
}

// Open finds a file's format and columns.
func Open(ctx context.Context, file File, layout Layout) (*Table, error) {
	t := &Table{file: file, layout: layout}
	var err error
	if t.encoding, err = htmlindex.Get(layout.Encoding); err != nil {
		return nil, fmt.Errorf("--encoding %q is not a name such as utf-8, utf-16le, windows-1252 or shift_jis", layout.Encoding)
	}
	start, err := t.start()
	if err != nil {
		return nil, err
	}
	extension := strings.ToLower(filepath.Ext(file.Name))
	switch t.JSON = layout.Format == "jsonl"; {
	case len(start) == 0:
		return nil, ErrEmpty
	case bytes.HasPrefix(start, []byte("PK\x03\x04")), bytes.HasPrefix(start, []byte("\xd0\xcf\x11\xe0")):
		return nil, errors.New("it is a workbook or an archive; save the sheet as CSV")
	case bytes.HasPrefix(start, []byte("\x1f\x8b")):
		return nil, errors.New("it is compressed; pipe it through gunzip, and give - for the file")
	case bytes.IndexByte(start[:min(len(start), 4)], 0) >= 0:
		return nil, errors.New("line 1 has zero bytes, as UTF-16 without a byte-order mark does; try --encoding utf-16le or utf-16be")
	case bytes.HasPrefix(start, []byte("```")) && layout.SkipLines <= 0:
		return nil, errors.New("line 1 is a Markdown code fence; remove the fences around the data")
	case layout.Format == "" && layout.Delimiter == "":
		t.JSON = jsonStart.Match(start) || extension == ".jsonl" || extension == ".ndjson" || extension == ".json"
	}
	if t.JSON {
		return t, t.findPaths(ctx)
	}
	return t, t.findHeader(extension == ".tsv" || extension == ".tab")
}

// Size returns the length of the file.
func (t *Table) Size() int64 { return t.file.Size }

var jsonStart = regexp.MustCompile(`^(\[\s*)?\{\s*["}]`)

// text returns the file from its start, as UTF-8.
func (t *Table) text() *bufio.Reader {
	var decoder transform.Transformer = t.encoding.NewDecoder()
	if t.encoding == unicode.UTF8 {
		decoder = transform.Nop // that decoder would hide bytes that are not UTF-8
	}
	raw := bufio.NewReaderSize(io.NewSectionReader(t.file, 0, t.file.Size), 256<<10)
	return bufio.NewReader(transform.NewReader(raw, unicode.BOMOverride(decoder)))
}

// start returns the first of the text that is not blank.
func (t *Table) start() ([]byte, error) {
	start, err := io.ReadAll(io.LimitReader(t.text(), 64<<10))
	return bytes.TrimSpace(start), err
}

// undecoded reports whether text holds bytes that mean nothing in the file's encoding.
func (t *Table) undecoded(text string) bool {
	return !utf8.ValidString(text) || t.encoding != unicode.UTF8 && strings.ContainsRune(text, utf8.RuneError)
}

func (t *Table) encodingError(line int, column, text string) error {
	return fmt.Errorf("line %d, column %s: %.200q is not %s; name the file's encoding, as in --encoding windows-1252",
		line, column, text, strings.ToUpper(t.layout.Encoding))
}

// Records reads the file from its start. A record's cells last until the next is read. An error is
// the last thing yielded.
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
		if err = errors.Join(err, ctx.Err()); wanted && err != nil {
			yield(Record{}, err)
		}
	}
}
