package engine

import (
	"cmp"
	"context"
	"iter"
	"math"

	"github.com/shortlist/shortlist/engine/internal/expr"
	"github.com/shortlist/shortlist/engine/internal/query"
	"github.com/shortlist/shortlist/engine/internal/seam"
	"github.com/shortlist/shortlist/engine/internal/store"
	"github.com/shortlist/shortlist/engine/internal/value"
)

// A View is a collection frozen at one moment. Taking one is free and it needs no closing; while it
// is kept, so is the memory of whatever has changed since.
type View[K ID] seam.Sealed[seam.View]

func viewOf[K ID](c *store.Collection) View[K] { return View[K](seam.Seal(seam.ViewOf(c))) }

// start returns a runner for one query on the view. The caller closes it.
func (v View[K]) start(ctx context.Context) (*query.Runner, error) { return seam.Open(v).Start(ctx) }

// Find returns a page of the ids that match a query.
func (v View[K]) Find(ctx context.Context, q Query) (Page[K], error) {
	request, err := q.request()
	if err != nil {
		return Page[K]{}, err
	}
	return v.find(ctx, &request)
}

func (v View[K]) find(ctx context.Context, q *expr.Query) (Page[K], error) {
	runner, err := v.start(ctx)
	if err != nil {
		return Page[K]{}, err
	}
	defer runner.Close()
	result, err := runner.Find(q)
	if err != nil {
		return Page[K]{}, err
	}
	page := Page[K]{IDs: make([]K, len(result.Rows)), Total: result.Total, Next: result.Next}
	version := seam.Open(v).Version
	value.StoreIDs(page.IDs, version.Schema.ID, &version.IDs, result.Rows)
	for _, values := range result.SortValues {
		converted := make([]SortValue, len(values))
		for i, v := range values {
			converted[i] = SortValue(v)
		}
		page.SortValues = append(page.SortValues, converted)
	}
	if result.Facets != nil {
		page.Facets = make(map[string][]ValueCount, len(result.Facets))
		for i, counts := range result.Facets {
			page.Facets[q.Facets[i].Field] = valueCounts(counts)
		}
	}
	return page, nil
}

// Count returns how many items match a filter.
func (v View[K]) Count(ctx context.Context, where Filter) (int, error) {
	page, err := v.find(ctx, &expr.Query{Where: where.expr()})
	return page.Total, err
}

// All yields the ids that match a query, in order. There is no limit unless the query sets one.
// It works ahead of the caller by at most a few times what has been taken, so stopping early is cheap.
// An error is the last thing yielded.
func (v View[K]) All(ctx context.Context, q Query) iter.Seq2[K, error] {
	return func(yield func(K, error) bool) {
		err := v.each(ctx, &q, func(id K) bool { return yield(id, nil) })
		if err != nil {
			var none K
			yield(none, err)
		}
	}
}

// All finds its ids in growing batches. Each passes over the earlier ones again, but they grow so fast
// that this adds only a third to the work.
const (
	firstBatch  = 64
	batchGrowth = 4
)

// each visits the ids that match a query in order, until visit returns false.
func (v View[K]) each(ctx context.Context, q *Query, visit func(K) bool) error {
	request, err := q.request()
	if err != nil {
		return err
	}
	request.SkipTotal = true
	request.OnlyRows = true
	left := cmp.Or(q.Limit, math.MaxInt)
	batch := firstBatch
	for left > 0 {
		request.Limit = min(batch, left)
		page, err := v.find(ctx, &request)
		if err != nil {
			return err
		}
		for _, id := range page.IDs {
			if err := ctx.Err(); err != nil {
				return err
			}
			if !visit(id) {
				return nil
			}
		}
		if len(page.IDs) < request.Limit {
			return nil
		}
		request.Offset += request.Limit
		left -= request.Limit
		batch = batchGrowth * min(batch, math.MaxInt/batchGrowth)
	}
	return nil
}

// Rank returns an item's position among the matches of a query, from 0, and whether it is one.
// The query's After, Offset and Limit have no part in it.
func (v View[K]) Rank(ctx context.Context, q Query, id K) (position int, found bool, err error) {
	request, runner, err := v.startQuery(ctx, &q)
	if err != nil {
		return 0, false, err
	}
	defer runner.Close()
	return runner.Rank(request, value.Of(id))
}

// Values returns what a field holds for each of the ids, as text that a filter reads back: no values
// for an item that has none or does not exist, and several in ascending order for a [Tags] field. They
// are as indexed, so a folded tag is in lower case. A [Text] has lost its accents too, and [Words] their
// punctuation, unless the field has [Field.KeepOriginal].
func (v View[K]) Values(ctx context.Context, field string, ids ...K) ([][]string, error) {
	runner, err := v.start(ctx)
	if err != nil {
		return nil, err
	}
	defer runner.Close()
	return runner.Values(field, valuesOf(ids))
}

// Stamp returns a short text that stays the same only while the query's result, and every item in
// it, does: a Put moves it even if no indexed value changed. It is never used again for other content,
// in any process, so it serves as a cache key or an ETag. It costs far less than Find.
//
// If Where requires tag or flag values, writes to items that neither have nor had them leave the
// stamp as it is. A rebuild, a restart or the compaction that follows many deletions moves every stamp.
func (v View[K]) Stamp(ctx context.Context, q Query) (string, error) {
	request, runner, err := v.startQuery(ctx, &q)
	if err != nil {
		return "", err
	}
	defer runner.Close()
	return runner.Stamp(&request, seam.Open(v).Clocks)
}

// startQuery is start, and also checks a query and returns its internal form.
func (v View[K]) startQuery(ctx context.Context, q *Query) (expr.Query, *query.Runner, error) {
	request, err := q.request()
	if err != nil {
		return request, nil, err
	}
	runner, err := v.start(ctx)
	return request, runner, err
}
