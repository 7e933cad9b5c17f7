package plan

import (
	"math"

	"github.com/shortlist/shortlist/sorted"
)

// Where an order follows the rows, as times mostly do, the page lies in a narrow band of rows: that
// of the order's head. Reading just that band of each set beats both a walk, which would test
// thousands of other people's posts, and a pick, which would score a friend's whole history.

// A head is the start of a route, long enough to hold the page unless the matches are very uneven.
type head struct {
	sorted.Summary
	edge uint32 // its last row
}

// likelyMatches is how many matches a head should hold on average, to have enough nearly always.
func (x *Run) likelyMatches() float64 {
	need := float64(x.skip) + float64(x.want)
	return need + 3*math.Sqrt(need) + 2
}

// headLength is how many rows of the route hold that many. Blocks outside the node's bounds are
// passed over, which brings the matches closer together.
func (x *Run) headLength(n *node, r *route) int {
	return int(min(float64(r.length), float64(n.last-n.first)+1)*min(1, x.likelyMatches()/r.matches(n))) + 1
}

// banded returns the node or part that can list a band of its rows, and so give the candidates, or nil.
func banded(n *node) *node {
	if n.kind == intersection {
		n = n.all[0]
	}
	if n.kind == tagged || n.kind == stored || n.settled() {
		return n
	}
	return nil
}

// headCost is the cost of a pick from a band that holds a share of the rows.
func (x *Run) headCost(n, source *node, share float64) cost {
	total := cost(len(source.numbers)+1)*openSet + cost(len(source.rows))*probeWords
	if isWords(source) {
		total += share * 2 * passCost(source.first, source.last)
	}
	total += share * cost(source.size) * (listRow + n.probe - source.probe)
	return total + share*cost(n.size)*pickRow + x.sortCost(share*cost(n.size))
}

// takeHead fills the page from the head of the route, if that costs less than the alternative and
// the page proves to lie there. Otherwise it adds nothing and returns false.
func (x *Run) takeHead(n *node, r *route, o ordering, alternative cost) bool {
	source := banded(n)
	if source == nil || source.rough() || n.size == 0 || r.headless {
		return false
	}
	length := x.headLength(n, r)
	if seekOrder+cost(length)*summedRow+x.headCost(n, source, min(1, x.likelyMatches()/float64(n.size))) >= alternative {
		return false
	}
	var h head
	h.Summary, h.edge = r.order.Head(r.span, r.descending, n.first, n.last, length)
	share := min(1, float64(h.Last-h.First)/float64(n.last-n.first+1))
	if h.Rows == 0 || x.force != Head && share > 0.5 || x.headCost(n, source, share) >= alternative {
		return false
	}
	b := x.borrow()
	defer x.giveBack(b)
	// The band may hold far more than its share, and then the matches crowd the head.
	b.rows = x.appendBand(b.rows, source, h.First, h.Last)
	rest := x.headCost(n, source, float64(len(b.rows))/float64(source.size)) - x.headCost(n, source, 0)
	if trial, worthwhile := r.budgetFor(math.Inf(1), rest); worthwhile && x.force == Auto && x.walk(Walk, n, r, trial) {
		return true
	} else if rest >= alternative {
		return false
	}
	if source != n {
		for part, want := range n.parts {
			if part != source || !want {
				b.rows = x.sift(b.rows, b.rows, part, want)
			}
		}
	}
	start, skip, want := len(x.page), x.skip, x.want
	if o.after != nil {
		b.rows = x.keepFollowing(b.rows, b.rows, o)
	}
	// The band also holds rows from beyond the head, which rows outside the band may come before.
	if x.pickAmong(b.rows, o); x.want > 0 || x.compareRows(o, x.page[len(x.page)-1], h.edge) > 0 {
		x.page, x.skip, x.want = x.page[:start], skip, want
		r.headless = true
		x.note("find too few matches in the first %d rows of the order", h.Rows)
		return false
	}
	x.note("pick the best of the %d matches near the head of the order", len(b.rows))
	x.finished(Head)
	return true
}

// appendBand appends the rows of a banded node that lie in [first, last].
func (x *Run) appendBand(dst []uint32, n *node, first, last uint32) []uint32 {
	switch n.kind {
	case listed:
		for _, row := range n.rows {
			if row-first <= last-first {
				dst = append(dst, row)
			}
		}
		return dst
	case words:
		dst = n.dense.AppendBetween(dst, first, last)
		x.work.WordsRead += int(last-first) / 64
	case stored:
		dst = n.set.AppendBetween(dst, first, last)
	default:
		for _, number := range n.numbers {
			dst = n.postings.Set(number).AppendBetween(dst, first, last)
		}
	}
	if x.work.RowsListed += len(dst); n.overlaps() {
		dst = x.distinct(dst, first, last)
	}
	return dst
}
