package ingest

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/shortlist/shortlist/cmd/shortlist/internal/cell"
	"github.com/shortlist/shortlist/cmd/shortlist/internal/table"
	"github.com/shortlist/shortlist/engine"
)

// A Report says what a load indexed, and what --bad skip left out.
type Report struct {
	Items   int
	Skipped []Skipped // in order of the first of each
}

// Skipped counts the bad cells of one column, or the bad rows of one sort.
type Skipped struct {
	Count int
	What  string // in the singular
	Where string
	First error
}

// Load reads the table again, and makes it the whole content of a collection. If it fails, nothing changes.
func (p *Plan) Load(ctx context.Context, db *engine.DB, collection string, options ...engine.RebuildOption) (Report, error) {
	l := &loader{Plan: p, ctx: ctx, db: db, collection: collection, rebuildOptions: options, skips: map[[2]string]int{}}
	var err error
	switch {
	case p.id == nil:
		err = load(l, func(it *item) (int64, error) { return it.number, nil })
	case !p.ids.notSigned.Seen():
		err = load(l, func(it *item) (int64, error) { return strconv.ParseInt(it.id, 10, 64) })
	case !p.ids.notUnsigned.Seen():
		err = load(l, func(it *item) (uint64, error) { return strconv.ParseUint(it.id, 10, 64) })
	default:
		err = load(l, func(it *item) (string, error) { return strings.Clone(it.id), nil })
	}
	return l.report, err
}

// A loader is the second pass.
type loader struct {
	*Plan
	ctx            context.Context
	db             *engine.DB
	collection     string
	rebuildOptions []engine.RebuildOption

	report Report
	skips  map[[2]string]int // places in the report, by What and Where
}

func load[K engine.ID](l *loader, parseID func(*item) (K, error)) error {
	var id K
	c, err := engine.Define(l.db, l.collection, func(*item) K { return id }, l.definition()...)
	if err != nil {
		return err
	}
	it, lineOf := &item{slots: make([]slot, len(l.fields))}, map[K]int{}
	fieldAt := slices.Repeat([]int{-1}, len(l.table.Names))
	for i, f := range l.fields {
		fieldAt[f.column] = i
	}

	// accept reports whether a record is indexed, and if so makes it the item.
	accept := func(r table.Record) (_ bool, err error) {
		if it.number++; r.Flaw != nil {
			return false, l.bad("row", "that could not be read", r.Flaw)
		}
		if it.id, err = l.idOf(r); err == nil {
			id, err = parseID(it)
		}
		if err != nil {
			return false, l.bad("row", "without a usable id", err)
		}
		if earlier, repeated := lineOf[id]; repeated {
			at := l.at(l.id.column, cell.Witness{Line: r.Line, Text: it.id})
			return false, l.bad("row", "with a repeated id", fmt.Errorf("%s is also the id on line %d", at, earlier))
		} else if l.id != nil {
			lineOf[id] = r.Line
		}
		return true, l.fill(it, r, fieldAt)
	}

	var failure error // ours, which needs none of the rebuild's words around it
	refused := 0      // the line at which the engine stopped
	err = c.Rebuild(l.ctx, func(yield func(*item, error) bool) {
		defer func() { lineOf = nil }() // before the rebuild's peak
		for record, err := range l.table.Records(l.ctx) {
			accepted := false
			if err == nil {
				accepted, err = accept(record)
			}
			if failure = err; err != nil {
				yield(nil, err)
				return
			} else if accepted && !yield(it, nil) {
				refused = record.Line
				return
			} else if accepted {
				l.report.Items++
			}
		}
	}, l.rebuildOptions...)
	if refused > 0 {
		err = fmt.Errorf("line %d: %w", refused, err)
	}
	return cmp.Or(failure, err)
}

// idOf returns the text of a record's id, if ids come from a column.
func (l *loader) idOf(r table.Record) (id string, err error) {
	if l.id == nil {
		return "", nil
	}
	for _, c := range r.Cells {
		if c.Column != l.id.column {
			continue
		}
		if id != "" || c.Object {
			return "", fmt.Errorf("%s is an object or a second id", l.at(c.Column, cell.Witness{Line: r.Line, Text: c.Text}))
		}
		if id = l.text(c); len(id) > maxTagBytes {
			return "", fmt.Errorf("%s is longer than the limit of %d bytes", l.at(c.Column, cell.Witness{Line: r.Line, Text: id}), maxTagBytes)
		}
	}
	if id == "" {
		return "", fmt.Errorf("line %d, column %s is empty, and every row needs an id%s", r.Line, l.table.Label(l.id.column), l.headerHint(r.Line))
	}
	return id, nil
}

func (l *loader) fill(it *item, r table.Record, fieldAt []int) error {
	for i := range it.slots {
		it.slots[i] = slot{texts: it.slots[i].texts[:0]}
	}
	for _, c := range r.Cells {
		if c.Text = l.text(c); c.Text == "" || c.Column >= len(fieldAt) || fieldAt[c.Column] < 0 {
			continue
		}
		i := fieldAt[c.Column]
		if c.Object && (l.Proposed != nil || l.options.AllMeasures) { // its paths are indexed too
			continue
		}
		if cause := l.fields[i].read(&it.slots[i], c); cause != nil {
			cause = fmt.Errorf("%s %w%s", l.at(c.Column, cell.Witness{Line: r.Line, Text: c.Text}), cause, l.headerHint(r.Line))
			if err := l.bad("cell", "in column "+l.table.Label(c.Column), cause); err != nil {
				return err
			}
		}
	}
	return nil
}

// bad counts something that is skipped, or returns the error that stops the build.
func (l *loader) bad(what, where string, cause error) error {
	if !l.options.SkipBad {
		return fmt.Errorf("%w; --bad skip leaves out such a %s", cause, what)
	}
	place, met := l.skips[[2]string{what, where}]
	if !met {
		place = len(l.report.Skipped)
		l.skips[[2]string{what, where}] = place
		l.report.Skipped = append(l.report.Skipped, Skipped{What: what, Where: where, First: cause})
	}
	l.report.Skipped[place].Count++
	return nil
}
