package match

import (
	"math"

	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/engine/internal/tuning"
	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

// A wide range is some whole bins of its order, and a part of the bin at each end. The whole bins take
// one pass over words. Each end is rounded to the nearer bound of its bin, and the rows between the two
// are then added or removed one by one.

// binsCost returns the cost of findByBins, given the estimate of listing the rows.
func (r *scoreRange) binsCost(env *exec.Env, listing *Estimate) tuning.Cost {
	members := r.scores.Members()
	binRows := members.Len() / r.scores.Order(env.IDs).Bins().Len()
	if members.Dense() == nil || listing.Size <= binRows {
		return math.Inf(1)
	}
	const edges, edgeShare = 2, 0.25 // of a bin, on average
	edgeCost := tuning.EdgeSeeks*tuning.SeekOrder + edgeShare*float64(binRows)*tuning.ListRow
	return tuning.RangePasses*listing.PassCost() + edges*edgeCost
}

// findByBins returns the range's rows as a bitmap.
func (r *scoreRange) findByBins(env *exec.Env) Rows {
	order := r.scores.Order(env.IDs)
	bins := order.Bins()
	span := SpanOf(r.within)
	first, last := bins.Covering(span)
	result := env.Borrow()
	if first == last {
		r.addSpan(env, &result.Bitmap, span)
		return Rows{Bitmap: result.Bitmap.Dense(), buffer: result}
	}

	lower := edge{inside: bins.Clip(span, first, first), outside: bins.Clip(r.below(), first, first)}
	upper := edge{inside: bins.Clip(span, last, last), outside: bins.Clip(r.above(), last, last)}
	lower.round(order)
	upper.round(order)
	if !lower.whole {
		first++
	}
	if !upper.whole {
		last--
	}
	if first <= last {
		bins.Numbers().Between(&result.Bitmap, r.scores.Members().Dense(), uint8(first), uint8(last), r.first, r.last)
		env.Work.WordsRead += (1 + index.SliceBits) * wordsBetween(r.first, r.last)
	}
	r.mend(env, &result.Bitmap, &lower)
	r.mend(env, &result.Bitmap, &upper)
	return Rows{Bitmap: result.Bitmap.Dense(), buffer: result}
}

// below returns the stretch of the order before the range.
func (r *scoreRange) below() sorted.Span {
	return sorted.Span{}.Before(sorted.Position{Score: r.within.Low})
}

// above returns the stretch of the order after the range.
func (r *scoreRange) above() sorted.Span {
	if r.within.High == math.MaxUint64 {
		return sorted.Span{}.Before(sorted.Position{}) // nothing
	}
	return sorted.Span{}.From(sorted.Position{Score: r.within.High + 1})
}

// An edge is the bin at one end of a range, in two parts.
type edge struct {
	inside, outside sorted.Span
	// whole is set if the bin is taken whole, so that its outside must be removed. Otherwise it is left
	// out, and its inside must be added.
	whole bool
}

func (e *edge) round(order sorted.Order) {
	e.whole = order.Summarize(e.outside).Rows < order.Summarize(e.inside).Rows
}

// mend makes up for the rounding of an edge.
func (r *scoreRange) mend(env *exec.Env, dst *index.Scratch, e *edge) {
	if !e.whole {
		r.addSpan(env, dst, e.inside)
		return
	}
	r.scores.Order(env.IDs).Scan(e.outside, false, func(b sorted.Block) bool {
		dst.RemoveRows(b.Rows)
		env.Work.RowsListed += len(b.Rows)
		return true
	})
}
