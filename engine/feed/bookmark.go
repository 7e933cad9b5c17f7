package feed

import (
	"context"
	"slices"
	"time"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/internal/fault"
)

// A Bookmark is a read marker that the caller keeps, as in the user's row, so that every server counts alike.
// It can also tell a post that was shown from one that came later with the same date, or an earlier one.
// The zero Bookmark has nothing read.
type Bookmark[K engine.ID] struct {
	// Read says that every post dated up to and including it has been read.
	Read time.Time `json:"read,omitzero"`
	// Also lists the later posts that have been read.
	Also []K `json:"also,omitempty"`
}

// maxAlso is the most ids that Advance lists.
const maxAlso = 1000

// unread returns the filter for the posts that have a date in a field, and have not been read.
func (b *Bookmark[K]) unread(field string) engine.Filter {
	dated := engine.Has(field)
	if !b.Read.IsZero() {
		dated = engine.Above(field, b.Read)
	}
	if len(b.Also) == 0 {
		return dated
	}
	return engine.And(dated, engine.Not(engine.IDs(b.Also...)))
}

// Since returns a timeline that counts unread posts from a bookmark, and not from the stored marker.
func (t *Timeline[U, K]) Since(b Bookmark[K]) *Timeline[U, K] {
	derived := *t
	derived.since = &Bookmark[K]{Read: b.Read, Also: slices.Clone(b.Also)}
	return &derived
}

// Advance returns a bookmark moved forward to the newest post shown. That post, and those that the timeline
// now has below it, are then read. Call it as the page is served, and store the result.
//
// A post that arrives afterwards is unread unless its date is more than late before that of the post shown. So
// late should cover your longest transaction. The bookmark lists the posts of that period, and if it has more than
// 1,000 the period is cut short. A post that is gone, undated or dated in the future moves nothing.
func (t *Timeline[U, K]) Advance(ctx context.Context, reader U, b Bookmark[K], newestShown K, late time.Duration) (Bookmark[K], error) {
	if late < 0 {
		return b, fault.Query("late is %s, and must not be negative", late)
	}
	view := t.view()
	shown, err := t.dateOf(ctx, view, newestShown)
	if err != nil || !shown.After(b.Read) || shown.After(time.Now()) {
		return b, err
	}

	// Times are kept to the microsecond.
	moved := Bookmark[K]{Read: shown.Add(-late).Truncate(time.Microsecond).Add(-time.Microsecond)}
	if b.Read.After(moved.Read) {
		moved.Read = b.Read
	}
	inTimeline := engine.Or(t.Filter(reader), engine.IDs(newestShown))
	below := engine.Query{Where: engine.And(inTimeline, moved.unread(t.time), engine.AtMost(t.time, shown)), Order: t.newest}
	below.Offset, _, err = view.Rank(ctx, below, newestShown)
	if err != nil {
		return b, err
	}
	read, err := firstIDs(ctx, view, below)
	if err != nil {
		return b, err
	}
	moved, err = t.listing(ctx, view, moved.Read, slices.Concat(read, b.Also))
	if err != nil {
		return b, err
	}
	return moved, nil
}

// listing returns the bookmark for a time, and those of some posts that are dated after it.
func (t *Timeline[U, K]) listing(ctx context.Context, view engine.View[K], read time.Time, posts []K) (b Bookmark[K], err error) {
	b.Read = read
	b.Also, err = firstIDs(ctx, view, engine.Query{Where: engine.And(engine.IDs(posts...), b.unread(t.time)), Order: t.newest})
	if err != nil || len(b.Also) <= maxAlso {
		return b, err
	}
	read, err = t.dateOf(ctx, view, b.Also[maxAlso])
	if err != nil {
		return b, err
	}
	return t.listing(ctx, view, read, b.Also)
}

// firstIDs returns one more of a query's ids than a bookmark may list, if there are so many.
func firstIDs[K engine.ID](ctx context.Context, view engine.View[K], q engine.Query) ([]K, error) {
	q.Limit = maxAlso + 1
	q.SkipTotal = true
	page, err := view.Find(ctx, q)
	return page.IDs, err
}

// dateOf returns the zero time for a post that is gone or has no date.
func (t *Timeline[U, K]) dateOf(ctx context.Context, view engine.View[K], post K) (time.Time, error) {
	summary, err := view.Summarize(ctx, engine.IDs(post), t.time)
	return summary.Latest, err
}
