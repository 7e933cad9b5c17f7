package wire

import (
	"context"
	"encoding/binary"
	"io"

	"github.com/shortlist/shortlist/engine/internal/bulk"
	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

// flushBytes is how much a Writer encodes before it passes that on.
const flushBytes = 64 << 10

// A Writer is an [Encoder] for content too large to hold at once. It also renumbers rows: a row is
// written as the position of its key in a sorted list, so equal content always gives equal bytes.
//
// It keeps its first error. The zero Writer keeps everything in its Encoder.
type Writer struct {
	Encoder

	ctx context.Context
	out io.Writer
	err error

	flushed    int      // the bytes passed on
	renumbered []uint32 // by row; nil if every row keeps its number

	// Working space for sets.
	rows     []uint32
	sorter   index.Scratch
	portable index.Portable
}

// NewWriter returns a Writer that passes its bytes to out, until ctx ends.
func NewWriter(ctx context.Context, out io.Writer) *Writer { return &Writer{ctx: ctx, out: out} }

// Continue passes on what is encoded if there is enough of it, and reports whether to go on writing.
func (w *Writer) Continue() bool {
	if len(w.Encoder) >= flushBytes {
		return w.Flush() == nil
	}
	return w.err == nil
}

// Flush passes on all that is encoded, and returns the first error.
func (w *Writer) Flush() error {
	if w.err != nil || w.out == nil {
		return w.err
	}
	w.err = w.ctx.Err()
	if w.err == nil {
		_, w.err = w.out.Write(w.Encoder)
	}
	w.flushed += len(w.Encoder)
	w.Encoder = w.Encoder[:0]
	return w.err
}

// Offset returns how many bytes have been encoded in all.
func (w *Writer) Offset() int { return w.flushed + len(w.Encoder) }

// trailerSizeBytes is the size of the number that follows a trailer.
const trailerSizeBytes = 4

// Trailer ends the data with something that is known only then, and that a reader needs early.
func (w *Writer) Trailer(trailer Encoder) {
	w.Encoder = append(w.Encoder, trailer...)
	w.Encoder = binary.BigEndian.AppendUint32(w.Encoder, uint32(len(trailer)))
}

// Keys writes some keys in order. After each comes whatever after writes for its row.
func (w *Writer) Keys(keys *sorted.Keys, after func(row uint32)) {
	w.Count(keys.Len())
	previous := uint64(IntegerZero)
	for row := range bulk.InOrder(keys) {
		key := keys.Key(row)
		w.Key(key, previous)
		previous = key.N
		after(row)
		if !w.Continue() {
			return
		}
	}
}

// Renumber writes some keys in order. From now on their positions in that list stand for their rows.
func (w *Writer) Renumber(keys *sorted.Keys) {
	if keys.RanksDiffer() && keys.Len() == keys.Rows() {
		w.renumbered = nil
		w.Keys(keys, func(uint32) {})
		return
	}
	w.renumbered = make([]uint32, keys.Rows())
	next := uint32(0)
	w.Keys(keys, func(row uint32) {
		w.renumbered[row] = next
		next++
	})
}

// Row returns the number that stands for a row.
func (w *Writer) Row(row uint32) uint32 {
	if w.renumbered == nil {
		return row
	}
	return w.renumbered[row]
}
