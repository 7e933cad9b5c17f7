package match

import (
	"math"
	"slices"

	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/engine/internal/tuning"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

// OfRange returns the node for the rows whose score lies within a range.
func OfRange(env *exec.Env, scores *sorted.Set, within value.Range) *Node {
	if within.Empty() {
		return Nothing(env)
	}
	r := exec.Alloc[scoreRange](env)
	r.scores = scores
	r.within = within
	return New(env, r)
}

// SpanOf returns the stretch of a stored order that holds a range of scores, which must not be empty.
func SpanOf(within value.Range) sorted.Span {
	span := sorted.Span{}.From(sorted.Position{Score: within.Low})
	if within.High == math.MaxUint64 {
		return span
	}
	return span.Before(sorted.Position{Score: within.High + 1})
}

// AppendSpan appends the rows in a stretch of an order.
func AppendSpan(dst []uint32, order sorted.Order, span sorted.Span) []uint32 {
	order.Scan(span, false, func(b sorted.Block) bool {
		dst = append(dst, b.Rows...)
		return true
	})
	return dst
}

// A scoreRange is the condition for a range of scores.
type scoreRange struct {
	scores *sorted.Set
	within value.Range

	// Estimate sets the rest.
	first, last uint32 // no match lies outside these rows
	// byBins is set if the matches are cheaper to find from the order's bins than to list.
	byBins bool
}

func (r *scoreRange) Reset() { *r = scoreRange{} }

func (r *scoreRange) Intersect(env *exec.Env, other Condition) *Node {
	o, ok := other.(*scoreRange)
	if !ok || o.scores != r.scores {
		return nil
	}
	return OfRange(env, r.scores, r.within.Intersect(o.within))
}

// CanMerge accepts a range that overlaps this one, since the two then make one range.
func (r *scoreRange) CanMerge(other Condition) bool {
	o, ok := other.(*scoreRange)
	return ok && o.scores == r.scores && !r.within.Intersect(o.within).Empty()
}

func (r *scoreRange) Merge(env *exec.Env, nodes []*Node) *Node {
	union := r.within
	for _, n := range nodes {
		within := n.scoreRange().within
		union.Low = min(union.Low, within.Low)
		union.High = max(union.High, within.High)
	}
	return OfRange(env, r.scores, union)
}

func (r *scoreRange) Estimate(env *exec.Env) Estimate {
	summary := r.scores.Order(env.IDs).Summarize(SpanOf(r.within))
	r.first, r.last = summary.First, summary.Last
	e := Estimate{
		Size:      summary.Rows,
		Exact:     true,
		First:     r.first,
		Last:      r.last,
		ProbeCost: tuning.ProbeColumn,
		FindCost:  tuning.SeekOrder + float64(summary.Rows)*tuning.ListRow,
	}

	// A row whose score seems to match must also be checked for having a score at all.
	members := r.scores.Members()
	if !env.Covers(members) {
		memberCost := tuning.ProbeSparse
		if members.Dense() != nil {
			memberCost = tuning.ProbeDense
		}
		e.ProbeCost += memberCost * env.Share(e.Size)
	}

	if cost := r.binsCost(env, &e); cost < e.FindCost {
		r.byBins = true
		e.Form = AsBitmap
		e.FindCost = cost
	}
	return e
}

func (r *scoreRange) Filter(env *exec.Env, dst, rows []uint32, want bool) []uint32 {
	env.Values = r.scores.Gather(env.Values, rows)
	members := r.scores.Members()
	if env.Covers(members) {
		return index.SiftWithin(dst, rows, env.Values, r.within.Low, r.within.High, want)
	}

	// A row with no score reads as an arbitrary one, so it may seem to lie within the range.
	space := dst
	if !want {
		env.Codes = slices.Grow(env.Codes[:0], len(rows))
		space = env.Codes
	}
	inside := index.SiftWithin(space, rows, env.Values, r.within.Low, r.within.High, true)
	inside = members.Sift(inside, inside, true)
	if want {
		return inside
	}
	return without(dst, rows, inside)
}

func (r *scoreRange) AppendRows(env *exec.Env, dst []uint32) []uint32 {
	return AppendSpan(dst, r.scores.Order(env.IDs), SpanOf(r.within))
}

func (r *scoreRange) AddTo(env *exec.Env, dst *index.Scratch) {
	if r.byBins {
		rows := r.findByBins(env)
		rows.moveTo(env, dst)
		return
	}
	r.addSpan(env, dst, SpanOf(r.within))
}

// addSpan adds the rows of a span to a bitmap.
func (r *scoreRange) addSpan(env *exec.Env, dst *index.Scratch, span sorted.Span) {
	r.scores.Order(env.IDs).Scan(span, false, func(b sorted.Block) bool {
		if hasNoGaps(b) {
			dst.AddBetween(b.First, b.Last)
			return true
		}
		dst.AddRows(b.Rows)
		env.Work.RowsListed += len(b.Rows)
		return !env.Stopped()
	})
}
