// Package ingest turns a table into a collection.
//
// It reads the table twice, so that memory holds the index and not the file. The first pass
// (profile.go) learns what each column holds. From that, the fields are those that the user chose
// (choose.go) or else proposed ones (propose.go), and each gets the one reading of numbers and dates
// that its cells allow (settle.go). The second pass (load.go) feeds a rebuild.
package ingest

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/shortlist/shortlist/cmd/shortlist/internal/cell"
	"github.com/shortlist/shortlist/cmd/shortlist/internal/table"
)

// Options are the user's choices. The names of columns are as typed.
type Options struct {
	ID                                                 string
	Tag, Tags, Flag, Number, Time, Text, Fold, Measure []string
	AllMeasures                                        bool

	Decimal   cell.Mark  // or 0
	DateOrder cell.Order // or ""
	Missing   []string   // texts that mean no value
	SkipBad   bool
}

// A kind is that of a field, and the name of the flag that asks for it.
type kind string

const (
	tagKind     kind = "tag"
	tagsKind    kind = "tags"
	flagKind    kind = "flag"
	numberKind  kind = "number"
	timeKind    kind = "time"
	textKind    kind = "text"
	measureKind kind = "measure"
	idKind      kind = "id"
)

// A field is one column as it is indexed.
type field struct {
	name      string
	column    int
	kind      kind
	separator string // of a list within one cell, or ""
	fold      bool

	mark     cell.Mark
	whole    bool
	calendar cell.Calendar
}

// A Plan is how a table will be indexed.
type Plan struct {
	// Proposed has the flags that ask for the same fields, if the user named none.
	Proposed [][]string
	// Notes tell of choices that were made for the user.
	Notes []string

	table     *table.Table
	options   Options
	id        *field // nil if rows are numbered
	ids       idRange
	fields    []*field
	profiles  []*profile // by column; nil for those that need none
	rows      int
	firstLine int // of the data
}

// Prepare reads a table once, and decides how to index it.
func Prepare(ctx context.Context, t *table.Table, options Options) (*Plan, error) {
	p := &Plan{table: t, options: options, profiles: make([]*profile, len(t.Names))}
	if t.TitleLines > 0 {
		p.note("The header is taken to be line %d, and what is above it a title; --skip-lines says otherwise.", t.TitleLines+1)
	}
	// To ask for a column by a name that the header has is to confirm the header.
	confirms := func(name string) bool {
		place, _, err := t.Find(name)
		return err != nil || !t.Renamed(place)
	}
	if err := p.choose(); err != nil || t.HeaderDoubt != nil && !slices.ContainsFunc(options.Named(), confirms) {
		return nil, errors.Join(err, t.HeaderDoubt)
	}
	proposing := len(p.fields) == 0 && !options.AllMeasures
	if err := p.survey(ctx, proposing); err != nil {
		return nil, err
	}
	if proposing {
		p.propose()
	}
	if t.JSON && p.rows == 1 && slices.ContainsFunc(p.profiles, func(c *profile) bool { return c != nil && c.listed }) {
		p.note("The file has one record. If the items are in an array inside it, pipe that array in, as with jq .data.")
	}
	return p, p.settle()
}

func (p *Plan) note(format string, args ...any) {
	p.Notes = append(p.Notes, fmt.Sprintf(format, args...))
}

// at names a cell, for a message.
func (p *Plan) at(column int, w cell.Witness) string {
	return fmt.Sprintf("line %d, column %s: %.200q", w.Line, p.table.Label(column), w.Text)
}

// headerHint is for a bad cell, which may be the unit under a column's name.
func (p *Plan) headerHint(line int) string {
	if line != p.firstLine || p.table.JSON {
		return ""
	}
	return fmt.Sprintf("; if line %d is part of the header, give --header-rows", line)
}

// text returns a cell as it is indexed, which is "" if it means no value.
func (p *Plan) text(c table.Cell) string {
	if text := table.Trim(c.Text); !slices.Contains(p.options.Missing, text) {
		return text
	}
	return ""
}
