package ingest

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/shortlist/shortlist/cmd/shortlist/internal/cell"
	"github.com/shortlist/shortlist/cmd/shortlist/internal/table"
	"github.com/shortlist/shortlist/engine"
)

// Load reads the table again, and makes it the whole content of a collection. If it fails, nothing changes.
func (p *Plan) Load(ctx context.Context, db *engine.DB, collection string, options ...engine.RebuildOption) (Report, error) {
	switch {
	case p.idColumn == noColumn:
		rowNumber := func(it *item) (int64, error) { return it.number, nil }
		return newLoader(p, rowNumber).rebuild(ctx, db, collection, options)
	case p.ids.allSigned():
		signed := func(it *item) (int64, error) { return strconv.ParseInt(it.id, 10, 64) }
		return newLoader(p, signed).rebuild(ctx, db, collection, options)
	case p.ids.allUnsigned():
		unsigned := func(it *item) (uint64, error) { return strconv.ParseUint(it.id, 10, 64) }
		return newLoader(p, unsigned).rebuild(ctx, db, collection, options)
	default:
		text := func(it *item) (string, error) { return strings.Clone(it.id), nil }
		return newLoader(p, text).rebuild(ctx, db, collection, options)
	}
}

// A loader is the second pass, for ids of type K.
type loader[K engine.ID] struct {
	*Plan
	parseID    func(*item) (K, error)
	fieldIndex []int // by column: an index into fields, or -1

	item     item      // the current row
	id       K         // the current row's id
	lineOfID map[K]int // of the ids so far, to report a repeated one

	report      Report
	readErr     error // why the table could not be read to its end
	refusedLine int   // the line at which the engine stopped taking rows, or 0
}

func newLoader[K engine.ID](p *Plan, parseID func(*item) (K, error)) *loader[K] {
	fieldIndex := slices.Repeat([]int{-1}, len(p.table.Names))
	for i, f := range p.fields {
		fieldIndex[f.column] = i
	}
	return &loader[K]{
		Plan:       p,
		parseID:    parseID,
		fieldIndex: fieldIndex,
		item:       item{values: make([]value, len(p.fields))},
		lineOfID:   map[K]int{},
		report:     Report{skippedIndex: map[skipReason]int{}},
	}
}

func (l *loader[K]) rebuild(ctx context.Context, db *engine.DB, name string, options []engine.RebuildOption) (Report, error) {
	collection, err := engine.Define(db, name, func(*item) K { return l.id }, l.engineFields()...)
	if err != nil {
		return l.report, err
	}
	source := func(yield func(*item, error) bool) {
		l.readErr = l.yieldItems(ctx, yield)
		l.lineOfID = nil // frees it before the rebuild's memory use peaks
		if l.readErr != nil {
			yield(nil, l.readErr)
		}
	}
	err = collection.Rebuild(ctx, source, options...)
	switch {
	case l.readErr != nil:
		return l.report, l.readErr // it is clearer without the words that Rebuild wraps it in
	case l.refusedLine > 0:
		return l.report, fmt.Errorf("line %d: %w", l.refusedLine, err)
	}
	return l.report, err
}

// yieldItems yields the item once for each row that is indexed. It returns any error that stops the build.
func (l *loader[K]) yieldItems(ctx context.Context, yield func(*item, error) bool) error {
	for record, err := range l.table.Records(ctx) {
		if err != nil {
			return err
		}
		indexed, err := l.readRecord(record)
		if err != nil {
			return err
		}
		if !indexed {
			continue
		}
		if !yield(&l.item, nil) {
			l.refusedLine = record.Line
			return nil
		}
		l.report.Items++
	}
	return nil
}

// readRecord makes a record the current item. It returns false if the record is skipped.
func (l *loader[K]) readRecord(r table.Record) (indexed bool, err error) {
	l.item.number++
	if r.Err != nil {
		return false, l.skipOrFail("row", "that could not be read", r.Err)
	}
	if err := l.readID(r); err != nil {
		return false, l.skipOrFail("row", "without a usable id", err)
	}
	if l.idColumn != noColumn {
		if earlier, repeated := l.lineOfID[l.id]; repeated {
			id := l.describeCell(l.idColumn, cell.Occurrence{Line: r.Line, Text: l.item.id})
			return false, l.skipOrFail("row", "with a repeated id", fmt.Errorf("%s is also the id on line %d", id, earlier))
		}
		l.lineOfID[l.id] = r.Line
	}
	return true, l.readValues(r)
}

func (l *loader[K]) readID(r table.Record) (err error) {
	if l.idColumn != noColumn {
		l.item.id, err = l.idText(r)
		if err != nil {
			return err
		}
	}
	l.id, err = l.parseID(&l.item)
	return err
}

// idText returns the text of a record's id column.
func (p *Plan) idText(r table.Record) (string, error) {
	id := ""
	for _, c := range r.Cells {
		if c.Column != p.idColumn {
			continue
		}
		if id != "" || c.IsObject {
			return "", fmt.Errorf("%s is an object or a second id", p.describeCell(c.Column, cell.Occurrence{Line: r.Line, Text: c.Text}))
		}
		id = p.cellText(c)
		if len(id) > maxTagBytes {
			return "", fmt.Errorf("%s is longer than the limit of %d bytes", p.describeCell(c.Column, cell.Occurrence{Line: r.Line, Text: id}), maxTagBytes)
		}
	}
	if id == "" {
		return "", fmt.Errorf("line %d, column %s is empty, and every row needs an id%s", r.Line, p.table.Label(p.idColumn), p.headerHint(r.Line))
	}
	return id, nil
}

// readValues replaces the item's values with those of a record.
func (l *loader[K]) readValues(r table.Record) error {
	for i := range l.item.values {
		l.item.values[i].reset()
	}
	// If every column is indexed, so are the paths inside an object, and the object itself is no error.
	allColumnsIndexed := l.Proposed != nil || l.options.AllMeasures
	for _, c := range r.Cells {
		c.Text = l.cellText(c)
		hasField := c.Column < len(l.fieldIndex) && l.fieldIndex[c.Column] >= 0
		if c.Text == "" || !hasField || (c.IsObject && allColumnsIndexed) {
			continue
		}
		i := l.fieldIndex[c.Column]
		if cause := l.fields[i].addCell(&l.item.values[i], c); cause != nil {
			badCell := l.describeCell(c.Column, cell.Occurrence{Line: r.Line, Text: c.Text})
			described := fmt.Errorf("%s %w%s", badCell, cause, l.headerHint(r.Line))
			if err := l.skipOrFail("cell", "in column "+l.table.Label(c.Column), described); err != nil {
				return err
			}
		}
	}
	return l.checkPoints(r.Line)
}

// skipOrFail counts a bad cell or row under --bad skip, and otherwise returns the error that stops the build.
func (l *loader[K]) skipOrFail(what, which string, cause error) error {
	if !l.options.SkipBad {
		return fmt.Errorf("%w; --bad skip leaves out such a %s", cause, what)
	}
	l.report.countSkipped(what, which, cause)
	return nil
}
