package tag

import (
	"slices"

	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/field/postings"
	"github.com/shortlist/shortlist/engine/internal/match"
	"github.com/shortlist/shortlist/engine/internal/tuning"
	"github.com/shortlist/shortlist/index"
)

// An anyOf is the condition for the rows that have any of some values.
//
// A walk for 10,000 authors ends sooner than looking each of them up would. So a long list of values is
// worked out in three stages, each only when a plan needs it:
//
//  1. The values are pending. Each row that is tested has its value looked for among them.
//  2. Their codes are known, but the sizes and bounds of their sets are guessed.
//  3. The sets have been opened, and the estimate is true.
type anyOf struct {
	postings.Union
	tags *tagIndex

	pending field.ValueSet // nil from stage 2
	refined bool           // stage 3 has been asked for
	rows    *index.Dense   // all the matches, kept only if there is no forward index to test rows by
}

func (x *tagIndex) newAnyOf(env *exec.Env) *anyOf {
	c := exec.Alloc[anyOf](env)
	c.tags = x
	c.Index = &x.postings
	c.MultiValued = x.multiValued
	return c
}

func (c *anyOf) Reset() {
	c.Union.Reset()
	*c = anyOf{Union: c.Union}
}

// lookUp moves on to stage 2.
func (c *anyOf) lookUp(env *exec.Env) {
	if c.pending == nil {
		return
	}
	if env.Err() == nil {
		c.Codes = c.pending.AppendCodes(env, c.Codes)
	}
	c.pending = nil
	c.Sort(env)
}

func (c *anyOf) Refine(*exec.Env) { c.refined = true }

func (c *anyOf) Estimate(env *exec.Env) match.Estimate {
	values := c.Sets()
	if c.refined || values < tuning.GuessListFrom || c.tags.setsOnly || c.Index.Values.Len() == 0 {
		c.lookUp(env)
		return c.Measure(env, c.tags.probeCost())
	}
	return c.roughEstimate(values)
}

// roughEstimate guesses from the number of values alone, without opening their sets. It adds the cost of
// looking up those that are still pending.
func (c *anyOf) roughEstimate(values int) match.Estimate {
	e := c.tags.guess(values)
	e.Repeats = c.MultiValued
	if c.pending != nil {
		lookUp, probe := c.pending.Costs()
		e.RefineCost += float64(values) * lookUp
		e.FindCost += float64(values) * lookUp
		e.ProbeCost += probe - tuning.ProbeColumn
	}
	return e
}

// Count adds up the sizes of the sets, if no row can be in two. It leaves their bounds unread, each of
// which would cost another miss of the cache.
func (c *anyOf) Count(env *exec.Env, guess match.Estimate) match.Estimate {
	if c.MultiValued {
		return guess
	}
	c.lookUp(env)
	e := guess
	e.Size = 0
	for _, code := range c.Codes {
		e.Size += c.Index.Set(code).Len()
	}
	env.Work.SetsOpened += len(c.Codes)
	e.Exact = true
	e.ProbeCost = tuning.ProbeColumn
	e.FindCost = float64(len(c.Codes))*tuning.OpenSet + float64(e.Size)*tuning.ListRow
	return e
}

func (c *anyOf) AppendBetween(env *exec.Env, dst []uint32, first, last uint32) []uint32 {
	c.lookUp(env)
	if c.refined || len(c.Codes) < tuning.GuessListFrom {
		return c.Union.AppendBetween(env, dst, first, last)
	}
	return c.OpenAndAppendBetween(env, dst, first, last)
}

func (c *anyOf) Sets() int {
	if c.pending != nil {
		return c.pending.Len()
	}
	return len(c.Codes)
}

func (c *anyOf) CanMerge(other match.Condition) bool {
	o, ok := other.(*anyOf)
	return ok && o.tags == c.tags && c.pending == nil && o.pending == nil
}

func (c *anyOf) Merge(env *exec.Env, nodes []*match.Node) *match.Node {
	merged := c.tags.newAnyOf(env)
	for _, n := range nodes {
		merged.Codes = append(merged.Codes, n.Condition().(*anyOf).Codes...)
	}
	return merged.Node(env, merged)
}

func (c *anyOf) Filter(env *exec.Env, dst, rows []uint32, want bool) []uint32 {
	switch {
	case c.tags.setsOnly:
		return c.filterBySets(env, dst, rows, want)
	case c.MultiValued:
		return c.filterByLists(env, dst, rows, want)
	}
	return c.filterByColumn(env, dst, rows, want)
}

func (c *anyOf) filterByColumn(env *exec.Env, dst, rows []uint32, want bool) []uint32 {
	env.Values = c.tags.column.Gather(env.Values, rows)
	column := env.Values
	if c.pending != nil {
		return c.pending.Filter(env, dst, rows, column, want)
	}
	if len(c.Codes) > 0 {
		low, high := c.Codes[0], c.Codes[len(c.Codes)-1]
		if consecutive := int(high-low) == len(c.Codes)-1; consecutive {
			return index.SiftWithin(dst, rows, column, uint64(low)+1, uint64(high)+1, want)
		}
	}
	// "No value" wraps around to the largest uint32, which is no value's code.
	env.Codes = slices.Grow(env.Codes[:0], len(rows))[:len(rows)]
	codes := env.Codes
	for i, plusOne := range column {
		codes[i] = uint32(plusOne - 1)
	}
	return c.CodeSet(env).SiftBy(dst, rows, codes, want)
}

func (c *anyOf) filterByLists(env *exec.Env, dst, rows []uint32, want bool) []uint32 {
	isWanted := func(code uint32) bool { return c.pending.Has(env, code) }
	if c.pending == nil {
		isWanted = c.CodeSet(env).Contains
	}
	dst = dst[:0]
	for _, row := range rows {
		env.Codes = c.tags.appendCodesOf(env.Codes[:0], row)
		if slices.ContainsFunc(env.Codes, isWanted) == want {
			dst = append(dst, row)
		}
	}
	return dst
}

func (c *anyOf) filterBySets(env *exec.Env, dst, rows []uint32, want bool) []uint32 {
	if len(c.Codes) == 1 {
		return c.Index.Set(c.Codes[0]).Sift(dst, rows, want)
	}
	if c.rows == nil {
		c.rows = env.KeepBitmap(func(rows *index.Scratch) { c.AddTo(env, rows) })
	}
	return c.rows.Sift(dst, rows, want)
}
