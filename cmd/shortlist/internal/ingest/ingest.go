// Package ingest turns a table into a collection.
//
// It reads the table twice, so that memory holds the index and not the file:
//
//  1. The user's flags choose the fields (choose.go), each of one of the kinds in kind.go.
//  2. The first pass learns what each column holds (profile.go).
//  3. If the user chose no fields, they are proposed (propose.go) with kinds that fit (infer.go).
//  4. Each field gets the format of numbers or dates that its cells allow (format.go).
//  5. The second pass feeds the rows to a rebuild (load.go).
package ingest

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/shortlist/shortlist/cmd/shortlist/internal/cell"
	"github.com/shortlist/shortlist/cmd/shortlist/internal/table"
)

// Options are the user's choices. The names of columns are as the user typed them.
type Options struct {
	ID string
	// Columns has the arguments of the flag of each of the [Kinds].
	Columns       map[*Kind][]string
	Fold, Measure []string
	Points        []string // the arguments of --point
	AllMeasures   bool

	Decimal     cell.Mark  // or 0 to detect it
	DateOrder   cell.Order // or "" to detect it
	Language    string     // of the words, or ""
	Missing     []string   // texts that mean no value
	SkipBad     bool
	NoOriginals bool
}

// A field is one column as it is indexed.
type field struct {
	name      string
	column    int
	kind      *Kind
	separator string // of a list within one cell, or ""
	fold      bool

	// These are set after the first pass, for the kinds that need them.
	decimalMark cell.Mark
	integers    bool // every number in the column is an integer
	dateFormat  cell.DateFormat
	language    string
}

// noColumn is the id column of a table whose ids are the numbers of its rows.
const noColumn = -1

// A Plan is how a table will be indexed.
type Plan struct {
	// Proposed has the flags that ask for the proposed fields, each with its argument. It is nil if the
	// user chose the fields.
	Proposed [][]string
	// Notes describe the choices that were made for the user.
	Notes []string

	table    *table.Table
	options  Options
	idColumn int // or noColumn
	fields   []*field
	points   []point

	// These are the results of the first pass.
	ids           idProfile
	profiles      []*profile // by column; nil for a column that is not indexed
	rows          int
	firstDataLine int
}

// Prepare reads a table once, and decides how to index it.
func Prepare(ctx context.Context, t *table.Table, options Options) (*Plan, error) {
	p := &Plan{table: t, options: options, idColumn: noColumn, profiles: make([]*profile, len(t.Names))}
	if t.TitleLines > 0 {
		p.note("The header is taken to be line %d, and what is above it a title; --skip-lines says otherwise.", t.TitleLines+1)
	}
	if err := p.chooseFields(); err != nil {
		return nil, errors.Join(err, t.AmbiguousHeader)
	}
	if t.AmbiguousHeader != nil && !p.headerConfirmed() {
		return nil, t.AmbiguousHeader
	}
	proposing := len(p.fields) == 0 && !options.AllMeasures
	if err := p.checkLanguage(proposing); err != nil {
		return nil, err
	}
	if err := p.profileColumns(ctx, proposing); err != nil {
		return nil, err
	}
	if proposing {
		p.proposeFields()
	}
	p.noteSingleRecord()
	if err := p.resolveFormats(); err != nil {
		return nil, err
	}
	p.noteTextIDs()
	return p, nil
}

// headerConfirmed reports whether the user has asked for a column by a name from the header, which
// shows that the right row was taken for the header. A name given by --rename shows nothing.
func (p *Plan) headerConfirmed() bool {
	return slices.ContainsFunc(p.options.ColumnNames(), func(name string) bool {
		column, _, err := p.table.Find(name)
		renamed := err == nil && p.table.Renamed(column)
		return !renamed
	})
}

// noteSingleRecord warns of a JSON file that may be one object wrapped around the real records.
func (p *Plan) noteSingleRecord() {
	hasArray := func(c *profile) bool { return c != nil && c.hasArray }
	if p.table.JSON && p.rows == 1 && slices.ContainsFunc(p.profiles, hasArray) {
		p.note("The file has one record. If the items are in an array inside it, pipe that array in, as with jq .data.")
	}
}

func (p *Plan) note(format string, args ...any) {
	p.Notes = append(p.Notes, fmt.Sprintf(format, args...))
}

// describeCell returns a cell's line, column and text, for a message.
func (p *Plan) describeCell(column int, o cell.Occurrence) string {
	return fmt.Sprintf("line %d, column %s: %.200q", o.Line, p.table.Label(column), o.Text)
}

// headerHint returns advice to append to the message about a bad cell in the first row of data,
// because that row may hold the units under the columns' names. It returns "" for any other line.
func (p *Plan) headerHint(line int) string {
	if line != p.firstDataLine || p.table.JSON {
		return ""
	}
	return fmt.Sprintf("; if line %d is part of the header, give --header-rows", line)
}

// cellText returns a cell's text as it is indexed, or "" if the cell means no value.
func (p *Plan) cellText(c table.Cell) string {
	text := table.Trim(c.Text)
	if slices.Contains(p.options.Missing, text) {
		return ""
	}
	return text
}
