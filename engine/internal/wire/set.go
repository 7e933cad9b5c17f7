package wire

import (
	"errors"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shortlist/shortlist/index"
)

// maxListedRows is the size up to which a set is stored as a list. Roaring's headers would cost such a
// set more than its rows do. It is part of the format, and must never change.
const maxListedRows = 512

// ErrNoSuchRow is a stored row that is past the last item.
var ErrNoSuchRow = errors.New("a set holds a row that does not exist")

// Set writes a set of rows, renumbered.
func (w *Writer) Set(set index.Set) {
	w.rows = set.AppendRows(w.rows[:0])
	for i, row := range w.rows {
		w.rows[i] = w.renumbered[row]
	}
	w.Count(len(w.rows))
	if len(w.rows) <= maxListedRows {
		w.writeGaps()
	} else {
		w.writeBitmap()
	}
}

func (w *Writer) writeGaps() {
	slices.Sort(w.rows)
	next := uint32(0)
	for _, row := range w.rows {
		w.Uint(uint64(row - next))
		next = row + 1
	}
}

func (w *Writer) writeBitmap() {
	if !slices.IsSorted(w.rows) {
		w.sorter.Reset()
		w.sorter.AddRows(w.rows)
		w.rows = w.sorter.Dense().AppendRows(w.rows[:0])
	}
	var bitmap roaring.Bitmap
	bitmap.AddMany(w.rows)
	bitmap.RunOptimize()
	w.portable.Reset()
	_, err := bitmap.WriteTo(&w.portable)
	if err != nil {
		w.err = err
	}
	w.Bytes(w.portable.Bytes())
}

// Set reads the ascending rows of a set, which must all be below limit.
func (d *Decoder) Set(limit int) []uint32 {
	size := d.Below(limit + 1)
	if size <= maxListedRows {
		return d.readGaps(size, limit)
	}
	rows, err := d.readBitmap(size, limit)
	d.Fail(err)
	return rows
}

func (d *Decoder) readGaps(size, limit int) []uint32 {
	rows := make([]uint32, size)
	next := 0
	for i := 0; i < size && d.err == nil; i++ {
		next += d.Below(limit - next)
		rows[i] = uint32(next)
		next++
	}
	return rows
}

func (d *Decoder) readBitmap(size, limit int) ([]uint32, error) {
	bitmap := &d.bitmap
	if err := bitmap.UnmarshalBinary(d.Bytes()); err != nil {
		return nil, err
	}
	// Decoding checks little, and an invalid bitmap can send Roaring into an endless loop.
	if err := bitmap.Validate(); err != nil {
		return nil, err
	}
	if bitmap.GetCardinality() != uint64(size) || uint64(bitmap.Maximum()) >= uint64(limit) {
		return nil, ErrNoSuchRow
	}
	return bitmap.ToArray(), nil
}
