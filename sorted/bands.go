package sorted

import (
	"sort"

	"github.com/shortlist/shortlist/index"
)

const (
	bandCount = 1 << index.SliceBits
	// minBandedRows is the length from which an order has bands. A shorter one is as quick to scan.
	minBandedRows = 8192
	// maxBandGrowth is how many times its fair share of the rows a band may hold.
	maxBandGrowth = 3
)

// Bands cut an order into 64 stretches of about equal length, and know each row's band by its bits. That
// finds the part of any set that lies in some bands, at a cost that does not depend on how the rows lie.
// A short order is a single band.
//
// The bounds stay where they were cut, so a write changes only its own row's number. When one band has
// grown to three times its share, all are cut again, at a few nanoseconds a row. Such growth takes at least
// one write for every 32 rows, so the cost for each write is small.
type Bands struct {
	// starts[i] is the lowest position of band i+1. The slice is never changed.
	starts  []Position
	numbers index.BitSlices // arbitrary for a row that is not in the order
	rows    int             // in the order, when it was cut
}

// Bands returns the order's bands.
func (o Order) Bands() *Bands { return &o.tree.bands }

// Len returns the number of bands, which is a power of two.
func (b *Bands) Len() int { return len(b.starts) + 1 }

// Numbers returns the band of each row in the order, if there is more than one band.
func (b *Bands) Numbers() *index.BitSlices { return &b.numbers }

// Covering returns the first and the last band in which a span may have rows.
func (b *Bands) Covering(span Span) (first, last int) {
	if !span.bounded {
		return b.find(span.from), len(b.starts)
	}
	return b.find(span.from), b.find(span.to)
}

// Clip returns the part of a span that lies in the bands from first to last.
func (b *Bands) Clip(span Span, first, last int) Span {
	if first > 0 {
		span = span.From(b.starts[first-1])
	}
	if last < len(b.starts) {
		span = span.Before(b.starts[last])
	}
	return span
}

// find returns the band in which p belongs.
func (b *Bands) find(p Position) int {
	return sort.Search(len(b.starts), func(i int) bool { return p.before(b.starts[i]) })
}

// place gives a row the number of the band that holds its position.
func (b *Bands) place(e *index.Edit, row uint32, p Position) {
	if len(b.starts) > 0 {
		b.numbers.Set(e, row, uint8(b.find(p)))
	}
}

// keepBandsEven cuts the bands again if the one at p has grown too long, or the order has lost half its
// rows. It counts rows, so it is called only when a block is split or merged.
func (o Order) keepBandsEven(p Position) {
	b := o.Bands()
	rows := o.Summarize(Span{}).Rows
	var uneven bool
	if b.Len() == 1 {
		uneven = rows >= minBandedRows
	} else {
		band := b.find(p)
		length := o.Summarize(b.Clip(Span{}, band, band)).Rows
		uneven = length > maxBandGrowth*rows/bandCount || rows < b.rows/2
	}
	if uneven {
		o.cutBands()
	}
}

// cutBands replaces the bands with even ones.
func (o Order) cutBands() {
	whole := o.Summarize(Span{})
	if whole.Rows < minBandedRows {
		o.tree.bands = Bands{}
		return
	}
	starts := make([]Position, 0, bandCount-1)
	numbers := make([]uint8, int(whole.Last)+1)
	passed := 0
	end := whole.Rows / bandCount // of the present band
	o.Scan(Span{}, false, func(b Block) bool {
		for _, row := range b.Rows {
			if passed == end {
				starts = append(starts, o.bound(row))
				end = int(int64(len(starts)+1) * int64(whole.Rows) / bandCount)
			}
			numbers[row] = uint8(len(starts))
			passed++
		}
		return true
	})
	o.tree.bands = Bands{starts: starts, numbers: index.BitSlicesOf(numbers), rows: whole.Rows}
}
