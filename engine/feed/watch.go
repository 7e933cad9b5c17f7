package feed

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"time"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/internal/seam"
	"github.com/shortlist/shortlist/engine/internal/watch"
)

// Watch yields [Timeline.Page], and then each page that differs, as [engine.Collection.Watch] does. It is woken
// by the posts of those whom the reader follows, by a change of follows, and when a post's time comes.
func (t *Timeline[U, K]) Watch(ctx context.Context, reader U, q engine.Query) iter.Seq2[engine.Page[K], error] {
	question := watch.Question[engine.Page[K]]{Equal: watch.EqualPages[engine.Page[K]], Clone: watch.ClonePage[engine.Page[K]]}
	return watchFeed(ctx, t, "page", reader, q, question, func(ctx context.Context) (engine.Page[K], error) {
		return t.Page(ctx, reader, q)
	})
}

// WatchUnread yields [Timeline.Unread], and then each count that differs, as for a badge. Moving the reader's
// marker changes it too.
func (t *Timeline[U, K]) WatchUnread(ctx context.Context, reader U, filters ...engine.Filter) iter.Seq2[int, error] {
	question := watch.Question[int]{Equal: func(a, b int) bool { return a == b }, Clone: func(n int) int { return n }}
	kind := "unread"
	if t.since != nil {
		kind += " " + t.since.unread(t.time).String() // Watchers share an answer only if they share the bookmark.
	}
	return watchFeed(ctx, t, kind, reader, engine.Query{Where: engine.And(filters...)}, question, func(ctx context.Context) (int, error) {
		return t.Unread(ctx, reader, filters...)
	})
}

// watchFeed completes a question about the posts of a reader's feed that a query selects, and watches it.
func watchFeed[A any, U, K engine.ID](ctx context.Context, t *Timeline[U, K], kind string, reader U, q engine.Query,
	question watch.Question[A], answer func(context.Context) (A, error),
) iter.Seq2[A, error] {
	q.Where = engine.And(t.Filter(reader), q.Where)
	if len(seam.Open(q.Order)) == 0 {
		q.Order = t.newest
	}
	q.Cap = cmp.Or(q.Cap, t.cap)
	question.Answer = func(ctx context.Context) (A, time.Time, error) {
		// This comes first, so that a post whose time comes in between is in the answer or is waited for.
		until, err := t.nextPostTime(ctx, q.Where)
		if err != nil {
			var none A
			return none, until, err
		}
		a, err := answer(ctx)
		return a, until, err
	}
	return watch.Watch(ctx, t.watchers, func() (watch.Question[A], error) {
		asked := question
		view := t.view()
		stamp, err := view.Stamp(ctx, q)
		if err != nil {
			return asked, err
		}
		asked.Key, asked.Interest = seam.Open(view).Question(stamp, seam.Open(q.Where), seam.Open(q.Order))
		asked.Key = fmt.Sprintf("%q %q %s", kind, t.time, asked.Key)
		return asked, nil
	})
}

// nextPostTime returns the time of the first post that passes a filter and is dated in the future, if any is.
func (t *Timeline[U, K]) nextPostTime(ctx context.Context, where engine.Filter) (time.Time, error) {
	view := t.view()
	now := time.Now()
	if !t.mayHavePostsAfter(view, now) {
		return time.Time{}, nil
	}
	future, err := view.Summarize(ctx, engine.And(where, engine.Above(t.time, now)), t.time)
	return future.Earliest, err
}
