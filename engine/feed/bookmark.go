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
// late should cover your longest transaction, and be the same on every call. The bookmark lists the posts of that period, and if it has more than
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
	period := late.Truncate(time.Microsecond) + time.Microsecond
	moved := Bookmark[K]{Read: shown.Add(-period)}
	if b.Read.After(moved.Read) {
		moved.Read = b.Read
	}
	read, err := t.postsFrom(ctx, view, reader, newestShown, engine.And(moved.unread(t.time), engine.AtMost(t.time, shown)))
	if err != nil {
		return b, err
	}
	moved, err = t.bookmarkOf(ctx, view, moved.Read, slices.Concat(read, b.Also))
	if err != nil {
		return b, err
	}
	if allPassed := !moved.Read.Before(b.Read.Add(period)); allPassed {
		return moved, nil
	}

	// A listed post that is not here may have been shown by a server that is ahead of this one.
	absent, err := absentFrom(ctx, view, b.Also)
	if err != nil {
		return b, err
	}
	room := maxAlso - len(moved.Also)
	moved.Also = append(moved.Also, absent[:min(len(absent), room)]...)
	return moved, nil
}

// postsFrom returns one post, and those below it in a reader's timeline, as far as they pass a filter.
func (t *Timeline[U, K]) postsFrom(ctx context.Context, view engine.View[K], reader U, first K, where engine.Filter) (posts []K, err error) {
	q := engine.Query{Where: engine.And(engine.Or(t.Filter(reader), engine.IDs(first)), where), Order: t.newest}
	q.Offset, _, err = view.Rank(ctx, q, first) // This passes over the posts above it.
	if err != nil {
		return nil, err
	}
	return firstIDs(ctx, view, q)
}

// bookmarkOf returns the bookmark for a time, and those of some posts that are dated after it. If they are too
// many, it takes a later time.
func (t *Timeline[U, K]) bookmarkOf(ctx context.Context, view engine.View[K], read time.Time, posts []K) (b Bookmark[K], err error) {
	b.Read = read
	b.Also, err = firstIDs(ctx, view, engine.Query{Where: engine.And(engine.IDs(posts...), b.unread(t.time)), Order: t.newest})
	if err != nil || len(b.Also) <= maxAlso {
		return b, err
	}
	read, err = t.dateOf(ctx, view, b.Also[maxAlso])
	if err != nil {
		return b, err
	}
	return t.bookmarkOf(ctx, view, read, b.Also)
}

// absentFrom returns those of some ids that no item has.
func absentFrom[K engine.ID](ctx context.Context, view engine.View[K], ids []K) ([]K, error) {
	present := map[K]bool{}
	for id, err := range view.All(ctx, engine.Query{Where: engine.IDs(ids...)}) {
		if err != nil {
			return nil, err
		}
		present[id] = true
	}
	return slices.DeleteFunc(slices.Clone(ids), func(id K) bool { return present[id] }), nil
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
