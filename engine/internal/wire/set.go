package wire

import (
	"errors"
	"slices"

	"github.com/shortlist/shortlist/index"
)

// maxListedRows is the size up to which a set is stored as a list. Roaring's headers would cost such a
// set more than its rows do. It is part of the format, and must never change.
const maxListedRows = 512

// ErrNoSuchRow is a stored row that is past the last item.
var ErrNoSuchRow = errors.New("a set holds a row that does not exist")

// Set writes a set of rows, renumbered.
func (w *Writer) Set(set index.Set) {
	w.Count(set.Len())
	if set.Len() <= maxListedRows {
		w.writeGaps(w.renumberedRows(set))
		return
	}
	if w.renumbered != nil {
		w.sorter.AddRows(w.renumberedRows(set))
		set = w.sorter.Take()
	}
	encoded, err := w.portable.Encode(set)
	if err != nil {
		w.err = err
	}
	w.Bytes(encoded)
}

// renumberedRows returns a set's rows in no order. They are valid until the next call.
func (w *Writer) renumberedRows(set index.Set) []uint32 {
	w.rows = set.AppendRows(w.rows[:0])
	for i, row := range w.rows {
		w.rows[i] = w.Row(row)
	}
	return w.rows
}

func (w *Writer) writeGaps(rows []uint32) {
	slices.Sort(rows)
	next := uint32(0)
	for _, row := range rows {
		w.Uint(uint64(row - next))
		next = row + 1
	}
}

// Set reads a set, whose rows must all be below limit.
func (d *Decoder) Set(limit int) index.Set {
	size := d.Below(limit + 1)
	if size <= maxListedRows {
		return index.Of(d.readGaps(size, limit))
	}
	set, err := d.portable.Decode(d.Bytes(), limit)
	d.Fail(err)
	if set.Len() != size {
		d.Fail(errors.New("a set is not of its stated size"))
	}
	return set
}

// readGaps returns rows that are valid until the next call.
func (d *Decoder) readGaps(size, limit int) []uint32 {
	d.rows = d.rows[:0]
	next := 0
	for len(d.rows) < size && d.err == nil {
		next += d.Below(limit - next)
		d.rows = append(d.rows, uint32(next))
		next++
	}
	return d.rows
}
