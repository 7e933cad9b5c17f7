package ingest

import (
	"context"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/shortlist/shortlist/cmd/shortlist/internal/cell"
	"github.com/shortlist/shortlist/cmd/shortlist/internal/table"
)

// A profile is what the first pass learns of one column.
type profile struct {
	kind     *Kind           // nil if the kind is to be inferred
	first    cell.Occurrence // the first cell with a value
	filled   int             // how many cells have a value
	hasArray bool            // some cell is in a JSON array

	numbers                                    cell.Detector[cell.Number] // between decimalPoint and decimalComma
	hasFraction                                [2]bool                    // by number format
	firstWithComma                             cell.Occurrence            // the first number that contains a comma
	unit                                       string                     // that of the first number with one
	firstWithUnit, firstWithoutUnit, otherUnit cell.Occurrence
	times                                      cell.Detector[time.Time] // between dayFirst and monthFirst

	// These are used only to infer a kind.
	flags             cell.Detector[bool] // flags have one format, so only the counts matter
	hasTrue, hasFalse bool
	hasFlagWord       bool     // some flag is a word, and not a single letter or a number
	hasText           bool     // a spreadsheet has marked some cell as text
	hasCode           bool     // some number satisfies cell.LooksLikeCode
	longest           int      // the length of the longest cell, in bytes
	sample            []string // the starts of some cells, from all over the file
	random            rand.PCG // chooses the sample, alike in every run
}

// profileColumns is the first pass. It profiles the id column and the columns of the chosen fields,
// or every column if the fields are to be proposed.
func (p *Plan) profileColumns(ctx context.Context, proposing bool) error {
	for column := range p.profiles {
		if proposing && column != p.idColumn {
			p.profiles[column] = &profile{}
		}
	}
	for _, f := range p.fields {
		p.profiles[f.column] = &profile{kind: f.kind}
	}
	for record, err := range p.table.Records(ctx) {
		if err != nil {
			return err
		}
		if p.firstDataLine == 0 {
			p.firstDataLine = record.Line
		}
		if record.Err != nil {
			if p.options.SkipBad {
				continue
			}
			return record.Err
		}
		p.observeRecord(record)
	}
	return nil
}

func (p *Plan) observeRecord(record table.Record) {
	p.rows++
	for _, c := range record.Cells {
		c.Text = p.cellText(c)
		if c.Text == "" || c.IsObject {
			continue
		}
		if c.Column == p.idColumn {
			p.ids.add(record.Line, c.Text)
		}
		if column := p.profiles[c.Column]; column != nil {
			p.observeCell(column, record.Line, c)
		}
	}
}

func (p *Plan) observeCell(column *profile, line int, c table.Cell) {
	column.first.KeepFirst(line, c.Text)
	column.filled++
	if c.InArray {
		column.hasArray = true
	}
	switch {
	case column.kind == nil:
		p.observeUnknownKind(column, line, c)
	case column.kind.observe != nil:
		column.kind.observe(p, column, line, c)
	}
}

// observeUnknownKind parses a cell as each kind that its column may still be, and adds it to the sample.
func (p *Plan) observeUnknownKind(column *profile, line int, c table.Cell) {
	if column.stillPlausible(column.numbers.Counts) {
		p.observeNumber(column, line, c)
	}
	if column.stillPlausible(column.times.Counts) {
		p.observeTime(column, line, c)
	}
	if column.stillPlausible(column.flags.Counts) {
		column.observeFlag(line, c.Text)
	}
	column.hasText = column.hasText || c.IsText
	p.observeSample(column, line, c)
}

const (
	maxSampleCells = 4000
	maxSampleBytes = 400 // of one cell
)

// observeSample keeps a reservoir sample, because the first rows of a file may be unlike the rest.
func (*Plan) observeSample(column *profile, _ int, c table.Cell) {
	column.longest = max(column.longest, len(c.Text))
	start := c.Text[:min(len(c.Text), maxSampleBytes)]
	if len(column.sample) < maxSampleCells {
		column.sample = append(column.sample, strings.Clone(start))
	} else if place := column.random.Uint64() % uint64(column.filled); place < maxSampleCells {
		column.sample[place] = strings.Clone(start)
	}
}

// stillPlausible reports whether to go on parsing a column as one kind. After the first cells, a kind
// is given up if fewer than half of them fit it.
func (c *profile) stillPlausible(parsed cell.Counts) bool {
	const alwaysParsed = 200
	return c.filled <= alwaysParsed || 2*parsed.Valid >= c.filled
}

func (p *Plan) observeNumber(column *profile, line int, c table.Cell) {
	number, valid := column.numbers.Add(line, c.Text, func(format int) (cell.Number, error) {
		n, err := numberIn(c, p.decimalMark(format))
		if err == nil && !n.Whole {
			column.hasFraction[format] = true
		}
		return n, err
	})
	if !valid {
		return
	}
	column.observeUnit(line, c.Text, number)
	column.hasCode = column.hasCode || cell.LooksLikeCode(c.Text)
	if strings.Contains(c.Text, ",") {
		column.firstWithComma.KeepFirst(line, c.Text)
	}
}

func (c *profile) observeUnit(line int, text string, n cell.Number) {
	switch {
	case n.Unit == "" && n.Float != 0:
		c.firstWithoutUnit.KeepFirst(line, text)
	case n.Unit != "" && c.unit != "" && n.Unit != c.unit:
		c.otherUnit.KeepFirst(line, text)
	case n.Unit != "" && c.unit == "":
		c.unit = n.Unit
		c.firstWithUnit = cell.Occurrence{Line: line, Text: text}
	}
}

func (p *Plan) observeTime(column *profile, line int, c table.Cell) {
	column.times.Add(line, c.Text, func(format int) (time.Time, error) {
		return cell.ParseTime(c.Text, p.dateFormat(format))
	})
}

func (c *profile) observeFlag(line int, text string) {
	set, valid := c.flags.Add(line, text, func(int) (bool, error) { return cell.ParseFlag(text) })
	if !valid {
		return
	}
	if set {
		c.hasTrue = true
	} else {
		c.hasFalse = true
	}
	if !c.hasFlagWord {
		c.hasFlagWord = len(text) > 1 && !cell.IsNumberOrTime(text)
	}
}
