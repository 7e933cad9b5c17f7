package engine

import (
	"context"
	"iter"
	"time"

	"github.com/shortlist/shortlist/engine/internal/seam"
	"github.com/shortlist/shortlist/engine/internal/watch"
)

// Watch yields a query's page, and then each page whose ids, total, facets or sort values differ from the last one
// yielded. A slow reader gets the newest page and skips those between; it never holds up a writer. An error,
// such as [ErrClosed], is the last thing yielded. When ctx ends, it stops with none.
//
// If Where requires tag values, ids or a feed, writes to other items do not wake the watcher, unless the
// order is by [Relevance]. Watchers of
// one query share its work. The query must not be changed meanwhile.
func (c *Collection[T, K]) Watch(ctx context.Context, q Query) iter.Seq2[Page[K], error] {
	return watch.Watch(ctx, seam.OpenEmbedded(c).Watchers, func() (watch.Question[Page[K]], error) {
		question := watch.Question[Page[K]]{
			Answer: func(ctx context.Context) (Page[K], time.Time, error) {
				page, err := c.Find(ctx, q)
				return page, time.Time{}, err
			},
			Equal: watch.EqualPages[Page[K]],
			Clone: watch.ClonePage[Page[K]],
		}
		view := c.View()
		stamp, err := view.Stamp(ctx, q)
		if err == nil {
			question.Key, question.Interest = seam.Open(view).Question(stamp, q.Where.expr(), seam.Open(q.Order))
		}
		return question, err
	})
}
