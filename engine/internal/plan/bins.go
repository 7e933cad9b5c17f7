package plan

import (
	"math/bits"

	"github.com/shortlist/shortlist/engine/internal/collect"
	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/engine/internal/match"
	"github.com/shortlist/shortlist/engine/internal/order"
	"github.com/shortlist/shortlist/engine/internal/tuning"
	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

// With all the matches at hand, a page is found by a search over the bins of the order. One pass over words
// counts the matches below any bin, which divides them into two parts. A part that lies before the page is
// skipped, and one after it is never looked at. What is left is scanned, or picked from.
//
// The first few steps assume that the matches are spread evenly, and then one pass is usually enough. The
// rest bisect, which takes at most six passes however the matches lie. That bounds the cost of every page.

// A binSearch fills a search's collector from matches that have all been found, and all have a place in the order.
type binSearch struct {
	env     *exec.Env
	out     *collect.Collector
	order   order.Ordering
	path    path
	matches *match.Node
	bins    *sorted.Bins
	// All the matches lie in the bins from lowest to highest.
	lowest, highest int
	// guesses is how many more steps may assume that the matches are spread evenly.
	guesses int
}

// A part is the matches that lie in the bins from first to last.
type part struct {
	first, last int
	size        int
	below       int // the matches in lower bins
}

func (p *part) bins() int { return p.last - p.first + 1 }

// finish finds all the matches, and fills the page from them.
func (s *search) finish() {
	n := s.matches
	env := n.Env()
	n.Materialize()
	if scores := s.order.Stored(); scores != nil && !env.Covers(scores.Members()) {
		// Only a count needs the matches that have no score taken out. A short scan never meets them.
		short := n.Bitmap() != nil && s.walkCost() < tuning.CombinePasses*n.PassCost()
		if env.Force == exec.Auto && short && s.walk(exec.Scan, budgetAgainst(s.bisectionCost())) {
			return
		}
		n = match.Both(n, match.OfSet(env, scores.Members()))
		n.Materialize()
	}
	if env.Force == exec.Pick || env.Force == exec.Auto && isTrivial(s.out, n) {
		pick(s.out, n, &s.order)
		return
	}

	b := binSearch{env: env, out: s.out, order: s.order, path: s.path, matches: n, guesses: tuning.BinGuesses}
	b.bins = s.path.order.Bins()
	all := part{last: b.bins.Len() - 1, size: n.Size}
	if s.order.After == nil {
		all.first, all.last = b.bins.Covering(s.path.span) // Only a cursor leaves matches off the path.
	}
	if s.path.wasted >= b.passCost()*tuning.TrialShare {
		b.guesses = 0 // A walk has shown that they are not spread evenly.
	}
	b.collect(all)
}

// collect gives the collector the matches of a part.
func (b *binSearch) collect(p part) {
	if b.out.Full() || p.size == 0 || !b.isOnPath(p) || b.env.Stopped() {
		return
	}
	// Where a cursor cuts through a part, only some of its matches count towards the offset.
	if !b.holdsCursor(p) && b.out.Skip(p.size) {
		return
	}
	if !b.worthDividing(p) {
		b.collectWhole(p)
		return
	}
	if b.tryScan(p) {
		return
	}
	lower, upper := b.divide(p, b.divider(p))
	if b.path.descending {
		b.collect(upper)
		b.collect(lower)
	} else {
		b.collect(lower)
		b.collect(upper)
	}
}

// isOnPath reports whether any of a part's bins is on the path.
func (b *binSearch) isOnPath(p part) bool {
	if b.order.After == nil {
		return true
	}
	first, last := b.bins.Covering(b.path.span)
	return p.first <= last && first <= p.last
}

// holdsCursor reports whether a part on the path may also have matches before the ordering's start.
func (b *binSearch) holdsCursor(p part) bool {
	if b.order.After == nil {
		return false
	}
	first, last := b.bins.Covering(b.path.span)
	if b.path.descending {
		return p.last >= last
	}
	return p.first <= first
}

// worthDividing reports whether a pass is likely to save more than it costs. It saves about half the work
// on the matches that are not on the page. A scan is priced at its worst here, so that the bound holds.
func (b *binSearch) worthDividing(p part) bool {
	if p.bins() == 1 {
		return false
	}
	if b.env.Force == exec.Scan {
		return true
	}
	whole := min(b.pickCost(p), b.rowsOf(p)*tuning.ProbeDense+bitmapCost(b.matches))
	offPage := 1 - float64(b.out.Limit())/float64(p.size)
	return whole*offPage/2 > b.passCost()+bitmapCost(b.matches)
}

// tryScan scans from the start of a part, if the page should lie within about a bin of it. It reports
// whether the page did.
func (b *binSearch) tryScan(p part) (finished bool) {
	reach := max(b.passCost(), tuning.ScanBins*b.path.binRows*tuning.ProbeDense)
	if b.guesses == 0 || b.scanCost(p) > reach {
		return false
	}
	b.guesses = 0
	return b.scan(p, budget{trial: reach, alternative: 2 * reach})
}

// divider returns the bin at which to divide a part, which is the first of its upper part.
func (b *binSearch) divider(p part) int {
	if b.guesses == 0 || b.holdsCursor(p) {
		// Of the bins in the part, this is the one with the most low bits clear. It takes the fewest slices.
		low := bits.Len(uint(p.first^p.last)) - 1
		return p.last >> low << low
	}
	b.guesses--
	share := float64(b.out.Offset()) / float64(p.size)
	passed := int(share*float64(p.bins()) - tuning.GuessMargin)
	passed = min(max(passed, 1), p.bins()-1)
	if b.path.descending {
		return p.last + 1 - passed
	}
	return p.first + passed
}

// divide counts the matches of a part on each side of a bin's start.
func (b *binSearch) divide(p part, bin int) (lower, upper part) {
	if p.size == b.matches.Size {
		b.lowest, b.highest = p.first, p.last
	}
	below := b.bins.Numbers().CountBelow(b.matches.MaterializeBitmap(), uint8(bin), uint8(b.lowest), uint8(b.highest))
	slicesRead := bits.Len(uint(b.lowest^b.highest)) - bits.TrailingZeros(uint(bin))
	b.env.Work.WordsRead += (1 + slicesRead) * b.matches.Words()
	b.env.Note("count the matches below bin %d", bin)
	lower = part{first: p.first, last: bin - 1, size: below - p.below, below: p.below}
	upper = part{first: bin, last: p.last, size: p.size - lower.size, below: below}
	return lower, upper
}

// collectWhole scans a part's bins, or picks from its matches.
func (b *binSearch) collectWhole(p part) {
	scan := b.scanCost(p) < b.pickCost(p)
	if b.env.Force == exec.Scan {
		scan = p.first%2 == 0 // so that tests see both ways
	}
	if scan {
		b.scan(p, unlimited)
		return
	}
	if p.size == b.matches.Size {
		pick(b.out, b.matches, &b.order)
		return
	}
	space := b.env.Borrow()
	defer b.env.Release(space)
	n := b.matches
	b.bins.Numbers().Between(&space.Bitmap, n.MaterializeBitmap(), uint8(p.first), uint8(p.last), n.First, n.Last)
	b.env.Work.WordsRead += (1 + index.SliceBits) * n.Words()
	b.env.Finished(exec.Scan)
	pick(b.out, match.OfBitmap(b.env, space.Bitmap.Dense()), &b.order)
}

// scan follows the order through a part's bins.
func (b *binSearch) scan(p part, within budget) (finished bool) {
	stretch := b.path
	stretch.span = b.bins.Clip(stretch.span, p.first, p.last)
	stretch.length = int(b.rowsOf(p))
	stretch.share = float64(p.size) / float64(b.matches.Size)
	b.matches.MaterializeBitmap()
	return walk(exec.Scan, b.out, b.matches, &stretch, within)
}

// rowsOf estimates how many rows of the path lie in a part's bins.
func (b *binSearch) rowsOf(p part) float64 {
	return min(float64(b.path.length), b.path.binRows*float64(p.bins()))
}

func (b *binSearch) passCost() tuning.Cost { return tuning.BinPasses * b.matches.PassCost() }

// scanCost is the cost of a scan of a part whose matches are spread evenly.
func (b *binSearch) scanCost(p part) tuning.Cost {
	rows := b.rowsOf(p) * min(1, b.out.Needed()/float64(p.size))
	return tuning.SeekOrder + rows*tuning.ProbeDense + bitmapCost(b.matches)
}

// pickCost is the cost of a pick from a part.
func (b *binSearch) pickCost(p part) tuning.Cost {
	if p.size == b.matches.Size {
		return pickCost(b.out, b.matches, 1)
	}
	candidates := float64(p.size)
	return tuning.RangePasses*b.matches.PassCost() + candidates*(tuning.ListRow+tuning.PickRow) + sortCost(b.out, candidates)
}
