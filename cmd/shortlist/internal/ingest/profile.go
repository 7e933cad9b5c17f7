package ingest

import (
	"cmp"
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/shortlist/shortlist/cmd/shortlist/internal/cell"
	"github.com/shortlist/shortlist/cmd/shortlist/internal/table"
)

// A profile is what the first pass learns of one column.
type profile struct {
	kind   kind // or "" if one is to be proposed
	first  cell.Witness
	filled int
	listed bool // it has a JSON array

	numbers   cell.Trial[cell.Number] // with a decimal point, and with a comma
	fractions [2]bool                 // under each
	hasComma  cell.Witness
	times     cell.Trial[time.Time] // with the day first, and with the month

	// Only for proposals.
	flags      cell.Trial[bool]
	flagValues [2]bool // whether a no and a yes were met
	flagWords  bool    // whether any was more than a digit or a letter
	coded      bool    // see cell.Code
	longest    int
	sample     []string
}

// idRange is what the first pass learns of the ids.
type idRange struct {
	notSigned, notUnsigned cell.Witness
	numeric                int // how many are numbers, however written
	count                  int
}

// add takes an id for an integer only if it is written the one way that keeps it exact, so not "007".
func (r *idRange) add(line int, text string) {
	r.count++
	signed, signedErr := strconv.ParseInt(text, 10, 64)
	if signedErr != nil || strconv.FormatInt(signed, 10) != text {
		r.notSigned.Note(line, text)
	}
	if unsigned, err := strconv.ParseUint(text, 10, 64); err != nil || strconv.FormatUint(unsigned, 10) != text {
		r.notUnsigned.Note(line, text)
	}
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		r.numeric++
	}
}

// survey is the first pass.
func (p *Plan) survey(ctx context.Context, proposing bool) error {
	for column := range p.profiles {
		if proposing && (p.id == nil || p.id.column != column) {
			p.profiles[column] = &profile{}
		}
	}
	for _, f := range p.fields {
		p.profiles[f.column] = &profile{kind: f.kind}
	}
	for record, err := range p.table.Records(ctx) {
		if p.firstLine = cmp.Or(p.firstLine, record.Line); err != nil {
			return err
		} else if record.Flaw != nil && !p.options.SkipBad {
			return record.Flaw
		} else if record.Flaw != nil {
			continue
		}
		p.rows++
		for _, c := range record.Cells {
			if c.Text = p.text(c); c.Text == "" || c.Object {
				continue
			}
			if p.id != nil && c.Column == p.id.column {
				p.ids.add(record.Line, c.Text)
			}
			if column := p.profiles[c.Column]; column != nil {
				p.observe(column, record.Line, c)
			}
		}
	}
	return nil
}

func (p *Plan) observe(column *profile, line int, c table.Cell) {
	column.first.Note(line, c.Text)
	column.filled, column.listed = column.filled+1, column.listed || c.Listed
	if column.tries(numberKind, column.numbers.Good) {
		_, fits := column.numbers.Add(line, c.Text, func(reading int) (cell.Number, error) {
			n, err := parseNumber(c, cmp.Or(p.options.Decimal, marks[reading]))
			column.fractions[reading] = column.fractions[reading] || err == nil && !n.Whole
			return n, err
		})
		column.coded = column.coded || fits && cell.Code(c.Text)
		if fits && strings.Contains(c.Text, ",") {
			column.hasComma.Note(line, c.Text)
		}
	}
	if column.tries(timeKind, column.times.Good) {
		column.times.Add(line, c.Text, func(reading int) (time.Time, error) { return cell.ParseTime(c.Text, p.calendar(reading)) })
	}
	if column.kind != "" {
		return
	}
	if column.tries(flagKind, column.flags.Good) {
		if set, fits := column.flags.Add(line, c.Text, func(int) (bool, error) { return cell.ParseFlag(c.Text) }); fits {
			column.flagValues = [2]bool{column.flagValues[0] || !set, column.flagValues[1] || set}
			column.flagWords = column.flagWords || len(c.Text) > 1 && !cell.Typed(c.Text)
		}
	}
	const sampleCells, sampleBytes = 4000, 400
	if column.longest = max(column.longest, len(c.Text)); len(column.sample) < sampleCells {
		column.sample = append(column.sample, strings.Clone(c.Text[:min(len(c.Text), sampleBytes)]))
	}
}

// tries reports whether cells are read as a kind. A proposal gives up on one that few of them fit.
func (c *profile) tries(k kind, good int) bool {
	const patience = 200
	return c.kind == k || c.kind == "" && (c.filled <= patience || 2*good >= c.filled)
}

var marks = [2]cell.Mark{cell.Point, cell.Comma}

func parseNumber(c table.Cell, mark cell.Mark) (cell.Number, error) {
	if c.Literal {
		mark = cell.Point
	}
	return cell.ParseNumber(c.Text, mark)
}

func (p *Plan) calendar(reading int) cell.Calendar {
	if p.options.DateOrder != "" {
		return cell.Calendar{Order: p.options.DateOrder, ShortYears: true}
	}
	return cell.Calendar{Order: [2]cell.Order{cell.DayFirst, cell.MonthFirst}[reading]}
}
