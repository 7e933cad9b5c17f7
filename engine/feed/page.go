package feed

import (
	"cmp"
	"context"
	"time"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/internal/seam"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/sorted"
)

// Page returns a page of a reader's feed: the posts of followed authors that pass q.Where and are not
// dated in the future. The zero Order is newest first, with any posts that have no time last.
// Every part of the query applies; SkipTotal makes a page's cost independent of the feed's length.
func (t *Timeline[U, K]) Page(ctx context.Context, reader U, q engine.Query) (engine.Page[K], error) {
	view := t.view()
	return view.Find(ctx, t.query(view, reader, q))
}

// Explain runs [Timeline.Page] and reports how it was answered.
func (t *Timeline[U, K]) Explain(ctx context.Context, reader U, q engine.Query) (engine.Explanation, error) {
	view := t.view()
	return view.Explain(ctx, t.query(view, reader, q))
}

// query narrows q to a reader's feed. It reads the clock after the view was taken, so a post dated by
// the same clock is never hidden from the one who has just put it.
func (t *Timeline[U, K]) query(view engine.View[K], reader U, q engine.Query) engine.Query {
	where := t.Filter(reader)
	now := time.Now()
	if t.mayHavePostsAfter(view, now) {
		where = engine.And(where, engine.Not(engine.Above(t.time, now)))
	}
	if seam.Open(q.Where) != nil {
		where = engine.And(where, q.Where)
	}
	q.Where = where
	if len(seam.Open(q.Order)) == 0 {
		q.Order = t.newest
	}
	q.Cap = cmp.Or(q.Cap, t.cap)
	return q
}

// mayHavePostsAfter reports whether any post may be dated after now. Usually none is, which spares the
// page a condition. If it cannot tell it returns true, and the query then says what is wrong.
func (t *Timeline[U, K]) mayHavePostsAfter(view engine.View[K], now time.Time) bool {
	inside := seam.Open(view)
	if inside.Err != nil {
		return true
	}
	created, err := inside.Version.Field(t.time)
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
