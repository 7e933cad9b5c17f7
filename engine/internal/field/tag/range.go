package tag

import (
	"math"
	"slices"

	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/engine/internal/field/postings"
	"github.com/shortlist/shortlist/engine/internal/match"
	"github.com/shortlist/shortlist/engine/internal/tuning"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

// between returns the node for the rows that have a value within a range.
func (x *tagIndex) between(env *exec.Env, within value.TagRange) *match.Node {
	if within.Empty() {
		return match.Nothing(env)
	}
	span := within.Span()
	values := x.postings.Values.Order().Summarize(span).Rows
	if values < tuning.LazyListFrom {
		c := x.newAnyOf(env)
		c.Codes = x.postings.AppendCodes(c.Codes, span)
		return c.Node(env, c)
	}
	r := exec.Alloc[valueRange](env)
	r.tags = x
	r.within = within
	r.values = values
	return match.New(env, r)
}

// A valueRange is the condition for a range that holds many of a tag's values. It never lists them, so
// its memory does not depend on how many there are.
type valueRange struct {
	tags    *tagIndex
	within  value.TagRange
	values  int // how many the range holds
	refined bool
	rows    *index.Dense // all the matches, kept only if there is no forward index to test rows by
}

func (r *valueRange) Reset() { *r = valueRange{} }

// blocks visits the values in the range, a block of the dictionary at a time, until the query stops.
func (r *valueRange) blocks(env *exec.Env, visit func(postings.Union)) {
	r.tags.postings.Values.Order().Scan(r.within.Span(), false, func(b sorted.Block) bool {
		visit(postings.Union{Index: &r.tags.postings, Codes: b.Rows})
		return !env.Stopped()
	})
}

func (r *valueRange) Refine(*exec.Env) { r.refined = true }

func (r *valueRange) Estimate(env *exec.Env) match.Estimate {
	e := r.tags.guess(r.values)
	if r.refined {
		e = r.measure(env)
	}
	e.Repeats = r.tags.multiValued
	e.ProbeCost = max(r.tags.probeCost(), tuning.ProbeSparse)
	return e
}

// measure opens the set of every value.
func (r *valueRange) measure(env *exec.Env) match.Estimate {
	e := match.Estimate{First: math.MaxUint32, Exact: !r.tags.multiValued}
	r.blocks(env, func(values postings.Union) {
		block := values.Measure(env, 0)
		e.Size += block.Size
		e.First = min(e.First, block.First)
		e.Last = max(e.Last, block.Last)
		e.FindCost += block.FindCost
	})
	e.Size = min(e.Size, env.Live.Len())
	return e
}

func (r *valueRange) Filter(env *exec.Env, dst, rows []uint32, want bool) []uint32 {
	if r.tags.setsOnly {
		if r.rows == nil {
			r.rows = env.KeepBitmap(func(rows *index.Scratch) { r.AddTo(env, rows) })
		}
		return r.rows.Sift(dst, rows, want)
	}
	inRange := func(code uint32) bool { return r.within.Holds(r.tags.postings.Values.Key(code)) }
	dst = dst[:0]
	for _, row := range rows {
		env.Codes = r.tags.appendCodesOf(env.Codes[:0], row)
		if slices.ContainsFunc(env.Codes, inRange) == want {
			dst = append(dst, row)
		}
	}
	return dst
}

func (r *valueRange) AppendRows(env *exec.Env, dst []uint32) []uint32 {
	r.blocks(env, func(values postings.Union) { dst = values.AppendRows(env, dst) })
	return dst
}

func (r *valueRange) AddTo(env *exec.Env, dst *index.Scratch) {
	r.blocks(env, func(values postings.Union) { values.AddTo(env, dst) })
}

// Intersect makes one range of two, unless a row could pass both by two different values.
func (r *valueRange) Intersect(env *exec.Env, other match.Condition) *match.Node {
	o, ok := other.(*valueRange)
	if !ok || o.tags != r.tags {
		return nil
	}
	both := r.within.Intersect(o.within)
	if nested := both == r.within || both == o.within; r.tags.multiValued && !nested {
		return nil
	}
	return r.tags.between(env, both)
}

// CanMerge accepts a range that overlaps this one, since the two then make one range.
func (r *valueRange) CanMerge(other match.Condition) bool {
	o, ok := other.(*valueRange)
	return ok && o.tags == r.tags && !r.within.Intersect(o.within).Empty()
}

func (r *valueRange) Merge(env *exec.Env, nodes []*match.Node) *match.Node {
	union := r.within
	for _, n := range nodes {
		union = union.Cover(n.Condition().(*valueRange).within)
	}
	return r.tags.between(env, union)
}
