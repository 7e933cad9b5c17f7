package feed

import (
	"context"
	"iter"
	"time"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/internal/bulk"
	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/link"
	"github.com/shortlist/shortlist/engine/internal/value"
)

// A Marker says that a reader has read every post dated up to and including Read.
type Marker[U engine.ID] struct {
	Reader U
	Read   time.Time
}

// Unread counts the posts in a reader's feed that pass the filters and are dated after the reader's
// marker, or all that have a date if there is none. It is worked out from the posts and follows as
// they are, so it cannot drift.
func (f *Feed[U, K]) Unread(ctx context.Context, reader U, filters ...engine.Filter) (int, error) {
	view := f.view()
	where, err := f.unread(view, reader, filters)
	if err != nil {
		return 0, err
	}
	return view.Count(ctx, where)
}

// UnreadUpTo is [Feed.Unread], but stops counting at most, for a badge that shows "99+".
func (f *Feed[U, K]) UnreadUpTo(ctx context.Context, reader U, most int, filters ...engine.Filter) (int, error) {
	if most < 1 {
		return 0, fault.Query("cannot count up to %d: it must be at least 1", most)
	}
	view := f.view()
	where, err := f.unread(view, reader, filters)
	if err != nil {
		return 0, err
	}
	page, err := view.Find(ctx, engine.Query{Where: where, Order: f.newest, Limit: most, SkipTotal: true})
	return len(page.IDs), err
}

// unread returns the filter for a reader's unread posts that pass some filters.
func (f *Feed[U, K]) unread(view engine.View[K], reader U, filters []engine.Filter) (engine.Filter, error) {
	read, err := f.marker(view, reader)
	if err != nil {
		return engine.Filter{}, err
	}
	dated := engine.Has(f.time)
	if !read.IsZero() {
		dated = engine.Above(f.time, read)
	}
	q := engine.Query{Where: engine.And(dated, engine.And(filters...))}
	return f.query(view, reader, q).Where, nil
}

// MarkRead moves a reader's marker to the time of the newest post shown. It only moves forward, and
// never past now. A call that would not move it writes nothing, so every page view can make one.
func (f *Feed[U, K]) MarkRead(reader U, newestShown time.Time) error {
	key, err := f.key(reader)
	if err != nil {
		return err
	}
	if now := time.Now().Round(0); newestShown.After(now) {
		newestShown = now
	}
	read, err := f.marker(f.view(), reader)
	if err != nil {
		return err
	}
	if !newestShown.Truncate(time.Microsecond).After(read) {
		return f.store.Writable() // so that the call fails alike whether or not it would write
	}
	return f.store.Link(link.Op{
		Kind:  link.Mark,
		Of:    f.links,
		Field: f.author.Name,
		From:  key,
		Score: value.TimeScore(newestShown.UnixMicro()),
	})
}

// Marker returns how far a reader has read, or the zero time if nothing was ever marked.
func (f *Feed[U, K]) Marker(reader U) (time.Time, error) { return f.marker(f.view(), reader) }

func (f *Feed[U, K]) marker(view engine.View[K], reader U) (time.Time, error) {
	links, err := f.stored(view)
	if err != nil {
		return time.Time{}, err
	}
	// An id that cannot be stored has no marker.
	if key, err := f.key(reader); err == nil {
		if score, found := links.Marker(key); found {
			return timeOf(score), nil
		}
	}
	return time.Time{}, nil
}

func timeOf(score uint64) time.Time { return time.UnixMicro(value.Micros(score)).UTC() }

// Markers yields every read marker as of one moment, by reader. An error is the last thing yielded.
func (f *Feed[U, K]) Markers() iter.Seq2[Marker[U], error] {
	return func(yield func(Marker[U], error) bool) {
		links, err := f.stored(f.view())
		if err != nil {
			yield(Marker[U]{}, err)
			return
		}
		for row := range bulk.InOrder(&links.Markers.Readers) {
			reader, err := f.user(links.Markers.Readers.Key(row))
			if !yield(Marker[U]{reader, timeOf(links.Markers.Scores.Get(row))}, err) || err != nil {
				return
			}
		}
	}
}
