package feed

import (
	"context"
	"time"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/internal/expr"
	"github.com/shortlist/shortlist/engine/internal/seam"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/sorted"
)

// Filter matches the posts of those whom a reader follows when the query runs, for combining with
// other filters on the same collection. Filters never read the clock, so unlike [Feed.Page] it does
// not hide posts dated in the future.
func (f *Feed[U, K]) Filter(reader U) engine.Filter {
	return engine.Filter(seam.Seal(expr.Feed(f.links.Name, value.Of(reader))))
}

// Page returns a page of a reader's feed: the posts of followed authors that pass q.Where and are not
// dated in the future. The zero Order is newest first, with any posts that have no time last.
// Every part of the query applies; SkipTotal makes a page's cost independent of the feed's length.
func (f *Feed[U, K]) Page(ctx context.Context, reader U, q engine.Query) (engine.Page[K], error) {
	view := f.view()
	return view.Find(ctx, f.query(view, reader, q))
}

// Explain runs [Feed.Page] and reports how it was answered.
func (f *Feed[U, K]) Explain(ctx context.Context, reader U, q engine.Query) (engine.Explanation, error) {
	view := f.view()
	return view.Explain(ctx, f.query(view, reader, q))
}

// query narrows q to a reader's feed. It reads the clock after the view was taken, so a post dated by
// the same clock is never hidden from the one who has just put it.
func (f *Feed[U, K]) query(view engine.View[K], reader U, q engine.Query) engine.Query {
	where := f.Filter(reader)
	now := time.Now()
	if f.mayHavePostsAfter(view, now) {
		where = engine.And(where, engine.Not(engine.Above(f.time, now)))
	}
	if seam.Open(q.Where) != nil {
		where = engine.And(where, q.Where)
	}
	q.Where = where
	if len(seam.Open(q.Order)) == 0 {
		q.Order = f.newest
	}
	return q
}

// mayHavePostsAfter reports whether any post may be dated after now. Usually none is, which spares the
// page a condition. If it cannot tell it returns true, and the query then says what is wrong.
func (f *Feed[U, K]) mayHavePostsAfter(view engine.View[K], now time.Time) bool {
	inside := seam.Open(view)
	if inside.Err != nil {
		return true
	}
	created, err := inside.Version.Field(f.time)
	if err != nil {
		return true
	}
	times := created.Scores()
	if times == nil {
		return false
	}
	var newest uint64
	times.Order(&inside.Version.IDs).Scan(sorted.Span{}, true, func(b sorted.Block) bool {
		newest, _ = times.Score(b.Rows[len(b.Rows)-1])
		return false
	})
	return newest > value.TimeScore(now.UnixMicro())
}
