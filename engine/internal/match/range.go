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
	// byComplement is set if the matches are cheaper to find from the rows outside the range.
	byComplement bool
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

	complementCost := tuning.ComplementSeeks*tuning.SeekOrder + tuning.ComplementPasses*e.PassCost()
	if members.Dense() == nil || complementCost >= e.FindCost {
		return e
	}
	complementCost += float64(r.rowsOutside(env, e.Size)) * tuning.ListRow
	if complementCost < e.FindCost {
		r.byComplement = true
		e.Form = AsBitmap
		e.FindCost = complementCost
	}
	return e
}

// rowsOutside estimates how many rows with a score outside the range lie within its bounds.
func (r *scoreRange) rowsOutside(env *exec.Env, size int) int {
	members := r.scores.Members()
	first, last := members.Bounds()
	if float64(r.last-r.first) >= float64(last-first)*tuning.WideRangeShare {
		return members.Len() - size
	}
	rows := 0
	for span := range r.outside {
		rows += r.scores.Order(env.IDs).RowsNear(span, r.first, r.last)
	}
	return rows
}

// outside yields the stretches of the order on either side of the range.
func (r *scoreRange) outside(yield func(sorted.Span) bool) {
	if r.within.Low > 0 && !yield(SpanOf(value.Range{High: r.within.Low - 1})) {
		return
	}
	if r.within.High < math.MaxUint64 {
		yield(SpanOf(value.Range{Low: r.within.High + 1, High: math.MaxUint64}))
	}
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
	if r.byComplement {
		rows := r.findByComplement(env)
		rows.moveTo(env, dst)
		return
	}
	r.addSpan(env, dst, SpanOf(r.within))
}

// addSpan adds the rows of a span to a bitmap. It may leave out any that lie outside the range's bounds.
func (r *scoreRange) addSpan(env *exec.Env, dst *index.Scratch, span sorted.Span) {
	inBounds := func(first, last uint32) bool { return max(first, r.first) <= min(last, r.last) }
	r.scores.Order(env.IDs).ScanRows(span, false, inBounds, func(b sorted.Block) bool {
		if hasNoGaps(b) {
			dst.AddBetween(b.First, b.Last)
			return true
		}
		dst.AddRows(b.Rows)
		env.Work.RowsListed += len(b.Rows)
		return !env.Stopped()
	})
}

// findByComplement takes the scored rows within the range's bounds, and subtracts those whose score is
// outside the range. That is quick when the range is wide, or the scores roughly follow the rows.
func (r *scoreRange) findByComplement(env *exec.Env) Rows {
	result := env.Borrow()
	outside := env.Borrow()
	defer env.Release(outside)
	for span := range r.outside {
		r.addSpan(env, &outside.Bitmap, span)
	}
	result.Bitmap.AddBetween(r.first, r.last)
	required := []*index.Dense{result.Bitmap.Dense(), r.scores.Members().Dense()}
	excluded := []*index.Dense{outside.Bitmap.Dense()}
	result.Bitmap.Intersect(required, excluded)
	env.Work.WordsRead += (len(required) + len(excluded)) * wordsBetween(r.first, r.last)
	return Rows{Bitmap: result.Bitmap.Dense(), buffer: result}
}
