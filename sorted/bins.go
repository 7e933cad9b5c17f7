package sorted

import (
	"sort"

	"github.com/shortlist/shortlist/index"
)

const (
	binCount = 1 << index.SliceBits
	// minBinnedRows is the length from which an order has bins. A shorter one is as quick to scan.
	minBinnedRows = 8192
	// maxBinGrowth is how many times its fair share of the rows a bin may hold.
	maxBinGrowth = 3
)

// Bins cut an order into 64 stretches of about equal length, and know each row's bin by its bits. That
// finds the part of any set that lies in some bins, at a cost that does not depend on how the rows lie.
// A short order is a single bin.
//
// The bounds stay where they were cut, so a write changes only its own row's number. When one bin has
// grown to three times its share, all are cut again, at a few nanoseconds a row. Such growth takes at least
// one write for every 32 rows, so the cost for each write is small.
type Bins struct {
	// starts[i] is the lowest position of bin i+1. The slice is never changed.
	starts  []Position
	numbers index.BitSlices // arbitrary for a row that is not in the order
	rows    int             // in the order, when it was cut
}

// Bins returns the order's bins.
func (o Order) Bins() *Bins { return &o.tree.bins }

// Len returns the number of bins, which is a power of two.
func (b *Bins) Len() int { return len(b.starts) + 1 }

// Numbers returns the bin of each row in the order, if there is more than one bin.
func (b *Bins) Numbers() *index.BitSlices { return &b.numbers }

// Covering returns the first and the last bin in which a span may have rows.
func (b *Bins) Covering(span Span) (first, last int) {
	if !span.bounded {
		return b.find(span.from), len(b.starts)
	}
	return b.find(span.from), b.find(span.to)
}

// Clip returns the part of a span that lies in the bins from first to last.
func (b *Bins) Clip(span Span, first, last int) Span {
	if first > 0 {
		span = span.From(b.starts[first-1])
	}
	if last < len(b.starts) {
		span = span.Before(b.starts[last])
	}
	return span
}

// find returns the bin in which p belongs.
func (b *Bins) find(p Position) int {
	return sort.Search(len(b.starts), func(i int) bool { return p.before(b.starts[i]) })
}

// place gives a row the number of the bin that holds its position.
func (b *Bins) place(e *index.Edit, row uint32, p Position) {
	if len(b.starts) > 0 {
		b.numbers.Set(e, row, uint8(b.find(p)))
	}
}

// keepBinsEven cuts the bins again if the one at p has grown too long, or the order has lost half its
// rows. It counts rows, so it is called only when a block is split or merged.
func (o Order) keepBinsEven(p Position) {
	b := o.Bins()
	rows := o.Summarize(Span{}).Rows
	var uneven bool
	if b.Len() == 1 {
		uneven = rows >= minBinnedRows
	} else {
		bin := b.find(p)
		length := o.Summarize(b.Clip(Span{}, bin, bin)).Rows
		uneven = length > maxBinGrowth*rows/binCount || rows < b.rows/2
	}
	if uneven {
		o.cutBins()
	}
}

// cutBins replaces the bins with even ones.
func (o Order) cutBins() {
	whole := o.Summarize(Span{})
	if whole.Rows < minBinnedRows {
		o.tree.bins = Bins{}
		return
	}
	starts := make([]Position, 0, binCount-1)
	numbers := make([]uint8, int(whole.Last)+1)
	passed := 0
	end := whole.Rows / binCount // of the present bin
	o.Scan(Span{}, false, func(b Block) bool {
		for _, row := range b.Rows {
			if passed == end {
				starts = append(starts, o.bound(row))
				end = int(int64(len(starts)+1) * int64(whole.Rows) / binCount)
			}
			numbers[row] = uint8(len(starts))
			passed++
		}
		return true
	})
	o.tree.bins = Bins{starts: starts, numbers: index.BitSlicesOf(numbers), rows: whole.Rows}
}
