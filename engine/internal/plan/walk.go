package plan

import (
	"slices"

	"github.com/shortlist/shortlist/engine/internal/collect"
	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/engine/internal/match"
	"github.com/shortlist/shortlist/engine/internal/tuning"
	"github.com/shortlist/shortlist/sorted"
)

// A walker follows a path, tests its rows against a filter, and gives the matches to a collector.
// With the matches at hand as a bitmap it counts whole blocks instead, and the plan is called a scan.
type walker struct {
	env     *exec.Env
	out     *collect.Collector
	matches *match.Node
	filter  *match.Node // the part of matches that the path does not imply
	path    path        // a copy, which keeps its owner off the heap
	budget  budget

	passedRows, passedMatches int
	spent                     tuning.Cost
	gaveUp                    bool

	batchRows int      // how many rows to test next
	hits      []uint32 // space for the matches of one batch
}

// walk fills a collector from a path. If it runs out of budget first, it undoes what it added and
// returns false.
func walk(plan exec.Plan, out *collect.Collector, n *match.Node, p *path, b budget) (finished bool) {
	env := n.Env()
	space := env.Borrow()
	defer env.Release(space)
	space.Rows = slices.Grow(space.Rows, tuning.BatchRows)
	filter := p.filter(n)
	w := walker{
		env:     env,
		out:     out,
		matches: n,
		filter:  filter,
		path:    *p,
		budget:  b,
		hits:    space.Rows,
	}
	w.batchRows = w.firstBatchRows()

	mark := out.Mark()
	walkedBefore := env.Work.RowsWalked
	skippedBlocks := p.order.ScanRows(p.span, p.descending, n.MayHold, w.visit)
	env.Work.BlocksSkipped += skippedBlocks
	walked := env.Work.RowsWalked - walkedBefore

	if w.gaveUp {
		out.Rollback(mark)
		p.wasted += w.spent
		env.Note("give up following the order after %d rows", walked)
		return false
	}
	env.Note("follow the order, testing %d rows", walked)
	env.Finished(plan)
	return true
}

// firstBatchRows is no more than the page should need, or the trial allows. Most pages end within a block.
func (w *walker) firstBatchRows() int {
	needed := w.path.expectedRows(w.matches, w.out) * tuning.FirstBatchMargin
	allowed := w.budget.trial / max(w.filter.ProbeCost, tuning.ProbeDense)
	return int(min(min(needed, allowed)+tuning.FirstBatchExtra, float64(tuning.BatchRows)))
}

// visit takes one block of the order, and reports whether to go on.
func (w *walker) visit(b sorted.Block) bool {
	count, counted := w.countBlock(b)
	if counted && w.out.Skip(count) {
		w.env.Work.BlocksSkipped++
		w.advance(len(b.Rows), count)
	} else {
		w.test(b.Rows)
	}
	return !w.done() && !w.gaveUp && !w.env.Stopped()
}

// countBlock counts a block's matches, if that is cheaper than listing them and may let it be skipped.
func (w *walker) countBlock(b sorted.Block) (count int, counted bool) {
	if w.filter.IsEverything() {
		return len(b.Rows), true
	}
	bitmap := w.filter.Bitmap()
	if bitmap == nil {
		return 0, false
	}

	// Where the order follows the rows, as times mostly do, a few words of the bitmap cover the block.
	if b.Narrow() {
		w.spent += tuning.StepBlock + float64((b.Last-b.First)/64)*tuning.CountWord
		count = bitmap.CountBetween(b.First, b.Last)
		if count == 0 || match.IsContiguous(w.env, b) {
			return count, true
		}
	}
	if w.out.Offset() < len(b.Rows) {
		return 0, false // the page may start in this block
	}
	w.spent += float64(len(b.Rows)) * tuning.ProbeDense
	w.env.Work.RowsWalked += len(b.Rows)
	w.env.Work.RowsProbed += len(b.Rows)
	return bitmap.CountAmong(b.Rows), true
}

// test filters a block's rows in growing batches, and gives the matches to the collector.
func (w *walker) test(rows []uint32) {
	for len(rows) > 0 && !w.done() && !w.gaveUp {
		var batch []uint32
		batch, rows = collect.CutBatch(rows, w.batchRows, w.path.descending)
		w.batchRows = min(2*w.batchRows, tuning.BatchRows)
		w.env.Work.RowsWalked += len(batch)

		costBefore := w.env.ProbeCost
		hits := w.filter.FilterBatch(w.hits, batch, true)
		w.spent += w.env.ProbeCost - costBefore

		// A block's rows ascend in either direction. Their order does not matter if all are skipped.
		if w.path.descending && len(hits) > w.out.Offset() {
			slices.Reverse(hits)
		}
		w.out.Add(hits)
		w.advance(len(batch), len(hits))
	}
}

// advance moves past so many rows and matches, and decides whether to give up.
func (w *walker) advance(rows, matches int) {
	w.passedRows += rows
	w.passedMatches += matches
	w.gaveUp = !w.done() && !w.promising()
}

// done reports whether the page is full, or there can be no more matches.
func (w *walker) done() bool {
	return w.out.Full() || w.matches.Exact && w.passedMatches == w.matches.Size
}
