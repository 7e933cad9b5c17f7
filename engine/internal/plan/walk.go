package plan

import (
	"slices"

	"github.com/shortlist/shortlist/sorted"
)

// A walker is the progress of one walk.
type walker struct {
	*Run
	filter     *node
	descending bool
	budget     cost
	stride     int // rows to test at a time
	seen       int // matches so far
}

// walk follows a route and adds the matches to the page. If the budget runs out first, it undoes
// its additions and returns false.
func (x *Run) walk(plan Plan, n *node, r route, budget cost) bool {
	start, skip, want, walked := len(x.page), x.skip, x.want, x.work.RowsWalked
	// Most pages end within a block, so start with no more rows than this one should need.
	stride := int(min(x.expected(n, r)*1.25+16, siftRows))
	w := walker{Run: x, filter: n, descending: r.descending, budget: budget, stride: stride}
	x.hits = slices.Grow(x.hits[:0], siftRows)
	skipped := r.order.ScanRows(r.span, r.descending, n.first, n.last, w.visit)
	x.work.BlocksSkipped += skipped

	if !w.done() && w.budget < 0 {
		x.page, x.skip, x.want = x.page[:start], skip, want
		x.note("give up following the order after %d rows", x.work.RowsWalked-walked)
		return false
	}
	x.note("follow the order, testing %d rows", x.work.RowsWalked-walked)
	x.finished(plan)
	return true
}

func (w *walker) done() bool { return w.want == 0 || w.filter.exact && w.seen == w.filter.size }

func (w *walker) visit(b sorted.Block) bool {
	if count, known := w.countWhole(b); known && count <= w.skip {
		w.skip, w.seen = w.skip-count, w.seen+count
		w.work.BlocksSkipped++
	} else {
		w.test(b.Rows)
	}
	return !w.done() && w.budget >= 0 && !w.stopped()
}

// countWhole counts a block's matches, if that is cheaper than listing them and may be enough.
func (w *walker) countWhole(b sorted.Block) (count int, known bool) {
	switch {
	case w.isEverything(w.filter):
		return len(b.Rows), true
	case !isWords(w.filter):
		return 0, false
	}
	// Where the order follows the rows, as times mostly do, a few words cover the block.
	if span := int(b.Last - b.First); span < 16*len(b.Rows) {
		w.budget -= stepBlock + cost(span/64)
		if count = w.filter.dense.CountBetween(b.First, b.Last); count == 0 || b.Full() {
			return count, true
		}
	}
	if w.skip < len(b.Rows) {
		return 0, false
	}
	w.budget -= cost(len(b.Rows)) * probeWords
	w.work.RowsWalked += len(b.Rows)
	w.work.RowsProbed += len(b.Rows)
	return w.filter.dense.CountAmong(b.Rows), true
}

func (w *walker) test(rows []uint32) {
	for len(rows) > 0 && !w.done() {
		var batch []uint32
		if size := min(w.stride, len(rows)); w.descending {
			rows, batch = rows[:len(rows)-size], rows[len(rows)-size:]
		} else {
			batch, rows = rows[:size], rows[size:]
		}
		w.stride = min(2*w.stride, siftRows)
		w.budget -= cost(len(batch)) * w.filter.probe
		w.work.RowsWalked += len(batch)

		hits := w.siftBatch(w.hits, batch, w.filter, true)
		w.seen += len(hits)
		if w.descending && len(hits) > w.skip {
			slices.Reverse(hits)
		}
		w.deliver(hits)
	}
}

// deliver takes the next matches in order: first to be skipped, then for the page.
func (x *Run) deliver(rows []uint32) {
	skipped := min(x.skip, len(rows))
	taken := min(x.want, len(rows)-skipped)
	x.page = append(x.page, rows[skipped:skipped+taken]...)
	x.skip, x.want = x.skip-skipped, x.want-taken
}
