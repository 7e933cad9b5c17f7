package plan

import (
	"slices"

	"github.com/shortlist/shortlist/sorted"
)

// A walker is one walk under way.
type walker struct {
	*Run
	matches, filter *node // the filter holds only what the route does not imply
	route           *route
	budget          budget
	offset          int // the matches that lie before the page

	progress      // from the start of the route
	resumed   int // rows that earlier walks passed
	spent     cost
	stride    int  // rows to test at a time
	dry       bool // the last block had no matches
	abandoned bool
}

// walk follows a route and adds the matches to the page. If it runs out of budget first, it undoes
// its additions and returns false.
func (x *Run) walk(plan Plan, n *node, r *route, b budget) bool {
	start, want, walked := len(x.page), x.want, x.work.RowsWalked
	w := walker{Run: x, matches: n, filter: x.testFor(n, r), route: r, budget: b, offset: x.skip, progress: r.progress, resumed: r.passed}
	// Most pages end within a block, so start with no more rows than this one should need.
	w.stride = int(min(x.expected(n, r)*1.25+16, b.trial/max(w.filter.probe, probeWords)+16, siftRows))
	x.hits, x.skip = slices.Grow(x.hits[:0], siftRows), x.skip-r.seen
	skipped := r.order.ScanRows(r.ahead(), r.descending, n.mayHold, w.visit)
	x.work.BlocksSkipped += skipped

	if w.abandoned {
		x.page, x.skip, x.want = x.page[:start], w.offset, want
		r.wasted += w.spent
		x.note("give up following the order after %d rows", x.work.RowsWalked-walked)
		return false
	}
	x.note("follow the order, testing %d rows", x.work.RowsWalked-walked)
	x.finished(plan)
	return true
}

// advance takes account of some neighbours on the route, and decides whether to go on.
func (w *walker) advance(rows []uint32, matches int) {
	w.passed, w.seen, w.dry = w.passed+len(rows), w.seen+matches, matches == 0
	if w.edge = rows[len(rows)-1]; w.route.descending {
		w.edge = rows[0]
	}
	if w.seen <= w.offset {
		w.route.progress = w.progress
	}
	w.abandoned = !w.done() && !w.promising()
}

func (w *walker) done() bool { return w.want == 0 || w.matches.exact && w.seen == w.matches.size }

func (w *walker) visit(b sorted.Block) bool {
	if count, known := w.countWhole(b); known && count <= w.skip {
		w.skip -= count
		w.work.BlocksSkipped++
		w.advance(b.Rows, count)
	} else {
		w.test(b.Rows)
	}
	return !w.done() && !w.abandoned && !w.stopped()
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
	if span := int(b.Last - b.First); b.Narrow() || w.dry && span < 16*len(b.Rows) {
		w.spent += stepBlock + cost(span/64)
		if count = w.filter.dense.CountBetween(b.First, b.Last); count == 0 || w.holdsAllBetween(b) {
			return count, true
		}
	}
	if w.skip < len(b.Rows) {
		return 0, false
	}
	w.spent += cost(len(b.Rows)) * probeWords
	w.work.RowsWalked += len(b.Rows)
	w.work.RowsProbed += len(b.Rows)
	return w.filter.dense.CountAmong(b.Rows), true
}

// holdsAllBetween reports whether a block has every item from its first row to its last.
func (x *Run) holdsAllBetween(b sorted.Block) bool {
	live := x.v.Live.Dense()
	return full(b) || live != nil && b.Narrow() && live.CountBetween(b.First, b.Last) == len(b.Rows)
}

func (w *walker) test(rows []uint32) {
	for len(rows) > 0 && !w.done() && !w.abandoned {
		var batch []uint32
		if size := min(w.stride, len(rows)); w.route.descending {
			rows, batch = rows[:len(rows)-size], rows[len(rows)-size:]
		} else {
			batch, rows = rows[:size], rows[size:]
		}
		w.stride = min(2*w.stride, siftRows)
		w.work.RowsWalked += len(batch)

		before := w.probing
		hits := w.siftBatch(w.hits, batch, w.filter, true)
		w.spent += w.probing - before
		if w.route.descending && len(hits) > w.skip {
			slices.Reverse(hits)
		}
		w.deliver(hits)
		w.advance(batch, len(hits))
	}
}

// deliver takes the next matches in order: first to be skipped, then for the page.
func (x *Run) deliver(rows []uint32) {
	skipped := min(x.skip, len(rows))
	taken := min(x.want, len(rows)-skipped)
	x.page = append(x.page, rows[skipped:skipped+taken]...)
	x.skip, x.want = x.skip-skipped, x.want-taken
}
