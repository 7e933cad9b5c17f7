package match

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/engine/internal/tuning"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

// OfRanges returns the node for the rows whose score lies within any of some ranges. Two of them must be
// equal or have no score in common. It does not keep the slice.
func OfRanges(env *exec.Env, scores *sorted.Set, ranges []value.Range) *Node {
	if len(ranges) < tuning.RangeListFrom {
		or := NewOr(env)
		for _, within := range ranges {
			or.Add(OfRange(env, scores, within))
		}
		return or.Node()
	}
	const rangeBytes = 16
	if !env.Reserve(rangeBytes * len(ranges)) {
		return Nothing(env)
	}
	l := exec.Alloc[rangeList](env)
	l.scores = scores
	l.ranges = append(l.ranges, ranges...)
	l.ranges = slices.DeleteFunc(l.ranges, value.Range.Empty)
	slices.SortFunc(l.ranges, func(a, b value.Range) int { return cmp.Compare(a.Low, b.Low) })
	l.ranges = slices.Compact(l.ranges)
	return New(env, l)
}

// A rangeList is the condition for many ranges of scores. It tests a row by one binary search, where an Or
// would try each range in turn.
type rangeList struct {
	scores *sorted.Set
	ranges []value.Range // ascending and disjoint
}

func (l *rangeList) Reset() { *l = rangeList{ranges: l.ranges[:0]} }

func (l *rangeList) Estimate(env *exec.Env) Estimate {
	e := Estimate{Exact: true, First: math.MaxUint32, ProbeCost: tuning.ProbeSparse}
	order := l.scores.Order(env.IDs)
	for i, within := range l.ranges {
		if env.StoppedAt(i) {
			break
		}
		if summary := order.Summarize(SpanOf(within)); summary.Rows > 0 {
			e.Size += summary.Rows
			e.First = min(e.First, summary.First)
			e.Last = max(e.Last, summary.Last)
		}
	}
	e.FindCost = float64(len(l.ranges))*tuning.SeekOrder + float64(e.Size)*tuning.ListRow
	return e
}

func (l *rangeList) Filter(_ *exec.Env, dst, rows []uint32, want bool) []uint32 {
	dst = dst[:0]
	for _, row := range rows {
		score, found := l.scores.Score(row)
		if (found && l.holds(score)) == want {
			dst = append(dst, row)
		}
	}
	return dst
}

func (l *rangeList) holds(score uint64) bool {
	i := sort.Search(len(l.ranges), func(i int) bool { return l.ranges[i].High >= score })
	return i < len(l.ranges) && l.ranges[i].Low <= score
}

func (l *rangeList) AppendRows(env *exec.Env, dst []uint32) []uint32 {
	for i, within := range l.ranges {
		if env.StoppedAt(i) {
			break
		}
		dst = AppendSpan(dst, l.scores.Order(env.IDs), SpanOf(within))
	}
	return dst
}

func (l *rangeList) AddTo(env *exec.Env, dst *index.Scratch) {
	b := env.Borrow()
	defer env.Release(b)
	b.Rows = l.AppendRows(env, b.Rows)
	env.Work.RowsListed += len(b.Rows)
	dst.AddRows(b.Rows)
}
