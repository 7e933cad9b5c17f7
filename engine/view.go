package engine

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"math"

	"github.com/shortlist/shortlist/engine/internal/plan"
	"github.com/shortlist/shortlist/engine/internal/store"
	"github.com/shortlist/shortlist/engine/internal/value"
)

// A View is a collection frozen at one moment. Taking one is free and it needs no closing; while it
// is kept, so is the memory of whatever has changed since.
type View[K ID] struct {
	db     *store.DB
	frozen store.View
	force  plan.Plan // for tests
}

func viewOf[K ID](c *store.Collection) View[K] { return View[K]{db: c.DB(), frozen: c.Current()} }

// start returns a run on the view, which the caller closes.
func (v View[K]) start(ctx context.Context) (*plan.Run, error) {
	if v.db == nil {
		return nil, errors.New("the zero View belongs to no collection")
	}
	if err := cmp.Or(v.db.Err(), v.frozen.Err); err != nil {
		return nil, err
	}
	return plan.Start(ctx, v.frozen.Version), nil
}

// Find returns a page of the ids that match a query.
func (v View[K]) Find(ctx context.Context, q Query) (Page[K], error) {
	request, err := q.plan(v.force)
	if err != nil {
		return Page[K]{}, err
	}
	return v.find(ctx, request)
}

func (v View[K]) find(ctx context.Context, q plan.Query) (Page[K], error) {
	run, err := v.start(ctx)
	if err != nil {
		return Page[K]{}, err
	}
	defer run.Close()
	result, err := run.Find(q)
	if err != nil {
		return Page[K]{}, err
	}
	page, version := Page[K]{IDs: make([]K, len(result.Rows)), Total: result.Total}, v.frozen.Version
	for i, row := range result.Rows {
		value.StoreID(&page.IDs[i], version.Schema.ID, version.IDs.Key(row))
	}
	return page, nil
}

// Count returns how many items match a filter.
func (v View[K]) Count(ctx context.Context, where Filter) (int, error) {
	page, err := v.find(ctx, plan.Query{Where: where.expr})
	return page.Total, err
}

// All yields the ids that match a query, in order. There is no limit unless the query sets one.
// It works ahead of the caller by at most a few times what has been taken, so stopping early is cheap.
// An error is the last thing yielded.
func (v View[K]) All(ctx context.Context, q Query) iter.Seq2[K, error] {
	return func(yield func(K, error) bool) {
		var none K
		request, err := q.plan(v.force)
		if err != nil {
			yield(none, err)
			return
		}
		request.SkipTotal = true
		// Each batch passes over the earlier ones again, but they grow so fast that this adds a third.
		for left, batch := cmp.Or(q.Limit, math.MaxInt), 64; left > 0; batch = 4 * min(batch, math.MaxInt/4) {
			request.Limit = min(batch, left)
			page, err := v.find(ctx, request)
			for i := 0; i < len(page.IDs) && err == nil; i++ {
				if err = ctx.Err(); err == nil && !yield(page.IDs[i], nil) {
					return
				}
			}
			if err != nil {
				yield(none, err)
			}
			if err != nil || len(page.IDs) < request.Limit {
				return
			}
			request.Offset, left = request.Offset+request.Limit, left-request.Limit
		}
	}
}
