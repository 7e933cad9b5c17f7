package query

import (
	"cmp"
	"slices"

	"github.com/shortlist/shortlist/engine/internal/aggregate"
	"github.com/shortlist/shortlist/engine/internal/collect"
	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/engine/internal/expr"
	"github.com/shortlist/shortlist/engine/internal/plan"
	"github.com/shortlist/shortlist/engine/internal/stamp"
	"github.com/shortlist/shortlist/engine/internal/value"
)

// A Result is valid until its Runner is closed.
type Result struct {
	Rows   []uint32
	Total  int // -1 with SkipTotal
	Next   string
	Facets [][]aggregate.ValueCount // in the query's order
	// SortValues is nil unless the query asks for them. It belongs to the caller.
	SortValues [][]SortValue
}

// Find returns a page of rows, and whatever else the query asks for.
func (r *Runner) Find(q *expr.Query) (Result, error) {
	c, err := r.compile(q)
	if err != nil {
		return Result{}, err
	}
	ordering := c.scope.Ordering
	out := r.collector(q)
	result := Result{Total: -1}

	// The counts come before the page. They may find all the matches, which the plan then gets for nothing.
	if c.facets != nil && !q.OnlyRows {
		result.Facets = r.counter.Facets(c.where, c.matches, c.facets)
	}
	switch {
	case q.SkipTotal:
	case c.cap != nil:
		result.Total = r.counter.CappedTotal(c.matches, c.cap)
	default:
		result.Total = plan.Total(out, c.matches, ordering)
	}

	if c.matches.Exact {
		out.ExpectAtMost(c.matches.Size)
	} else {
		out.ExpectAtMost(r.env.Live.Len())
	}
	switch {
	case out.Full():
	case c.cap != nil:
		plan.CollectCapped(out, c.matches, ordering, c.cap)
	default:
		plan.Collect(out, c.matches, ordering)
	}
	if err := r.env.Err(); err != nil {
		return Result{}, err
	}

	result.Rows = out.Rows()
	if hasMore := len(result.Rows) > q.Limit; hasMore {
		result.Rows = result.Rows[:q.Limit]
		if !q.OnlyRows {
			result.Next = r.cursors.Encode(&c.scope, result.Rows[q.Limit-1])
		}
	}
	if q.SortValues && !q.OnlyRows {
		result.SortValues = r.sortValues(&ordering, result.Rows)
	}
	if err := r.env.Err(); err != nil {
		return Result{}, err
	}
	return result, nil
}

// collector returns one for a query's page and one row more, which tells whether there is another page.
// The offset and the limit are cut to the number of items, so that no sum of them can overflow.
func (r *Runner) collector(q *expr.Query) *collect.Collector {
	items := r.env.Live.Len()
	limit := 0
	if q.Limit > 0 {
		limit = min(q.Limit, items-1) + 1
	}
	return collect.New(&r.env, min(q.Offset, items), limit)
}

// Explain runs a query and returns the account of it.
func (r *Runner) Explain(q *expr.Query) (*exec.Trace, error) {
	trace := new(exec.Trace)
	r.env.Trace = trace
	if _, err := r.Find(q); err != nil {
		return nil, err
	}
	trace.Work = r.env.Work
	slices.SortStableFunc(trace.Sets, func(a, b exec.SetSize) int { return cmp.Compare(a.Size, b.Size) })
	return trace, nil
}

// Rank returns an item's position among the matches, from 0. The query's paging has no part in it.
func (r *Runner) Rank(q expr.Query, id value.Value) (position int, found bool, err error) {
	q.After = ""
	c, err := r.compile(&q)
	if err != nil {
		return 0, false, err
	}
	row, exists, err := r.compiler.Row(id)
	if !exists {
		return 0, false, err
	}
	position, found = plan.Rank(c.matches, c.scope.Ordering, c.cap, row)
	if err := r.env.Err(); err != nil {
		return 0, false, err
	}
	return position, found, nil
}

// Stamp returns the stamp of a query, given the clocks of the Runner's version.
func (r *Runner) Stamp(q *expr.Query, clocks *stamp.Clocks) (string, error) {
	c, err := r.compile(q)
	if err != nil {
		return "", err
	}
	return clocks.Of(&r.env, r.compiler.Version, q, &c.scope), nil
}
