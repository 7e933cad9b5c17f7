package feed

import (
	"context"
	"iter"
	"time"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/internal/bulk"
	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/link"
	"github.com/shortlist/shortlist/engine/internal/seam"
	"github.com/shortlist/shortlist/engine/internal/value"
)

// A Marker says that a reader has read every post dated up to and including Read.
type Marker[U engine.ID] struct {
	Reader U
	Read   time.Time
}

// Unread counts the posts in a reader's feed that pass the filters and are dated after the reader's
// marker, or all that have a date if there is none. It is worked out from the posts and follows as
// they are. A post that arrives with a date at or before the marker is not counted; see [Bookmark].
func (t *Timeline[U, K]) Unread(ctx context.Context, reader U, filters ...engine.Filter) (int, error) {
	view := t.view()
	q, err := t.unread(view, reader, filters)
	if err != nil {
		return 0, err
	}
	if q.Cap == (engine.Cap{}) {
		return view.Count(ctx, q.Where)
	}
	q.Limit = 1
	page, err := view.Find(ctx, q)
	return page.Total, err
}

// UnreadUpTo is [Timeline.Unread], but stops counting at most, for a badge that shows "99+".
func (t *Timeline[U, K]) UnreadUpTo(ctx context.Context, reader U, most int, filters ...engine.Filter) (int, error) {
	if most < 1 {
		return 0, fault.Query("cannot count up to %d: it must be at least 1", most)
	}
	view := t.view()
	q, err := t.unread(view, reader, filters)
	if err != nil {
		return 0, err
	}
	q.Limit = most
	q.SkipTotal = true
	page, err := view.Find(ctx, q)
	return len(page.IDs), err
}

// unread returns the query for a reader's unread posts that pass some filters.
func (t *Timeline[U, K]) unread(view engine.View[K], reader U, filters []engine.Filter) (engine.Query, error) {
	var bookmark Bookmark[K]
	var err error
	if t.since != nil {
		bookmark = *t.since
	} else {
		bookmark.Read, err = t.marker(view, reader)
	}
	q := engine.Query{Where: engine.And(bookmark.unread(t.time), engine.And(filters...))}
	return t.query(view, reader, q), err
}

// MarkRead moves a reader's marker to the time of the newest post shown. It only moves forward, and
// never past now. A call that would not move it writes nothing, so every page view can make one.
func (t *Timeline[U, K]) MarkRead(reader U, newestShown time.Time) error {
	key, err := t.follows.readerKey(value.Of(reader))
	if err != nil {
		return err
	}
	if now := time.Now().Round(0); newestShown.After(now) {
		newestShown = now
	}
	read, err := t.marker(t.view(), reader)
	if err != nil {
		return err
	}
	if !newestShown.Truncate(time.Microsecond).After(read) {
		return t.follows.Collection.Writable() // so that the call fails alike whether or not it would write
	}
	return t.follows.write(link.Op{Kind: link.Mark, From: key, Score: value.TimeScore(newestShown.UnixMicro())})
}

// Marker returns how far a reader has read, or the zero time if nothing was ever marked.
func (t *Timeline[U, K]) Marker(reader U) (time.Time, error) { return t.marker(t.view(), reader) }

func (t *Timeline[U, K]) marker(view engine.View[K], reader U) (time.Time, error) {
	links, err := t.follows.stored(seam.Open(view))
	if err != nil {
		return time.Time{}, err
	}
	// An id that cannot be stored has no marker.
	if key, err := t.follows.readerKey(value.Of(reader)); err == nil {
		if score, found := links.Marker(key); found {
			return timeOf(score), nil
		}
	}
	return time.Time{}, nil
}

func timeOf(score uint64) time.Time { return time.UnixMicro(value.Micros(score)).UTC() }

// Markers yields every read marker as of one moment, by reader. An error is the last thing yielded.
func (t *Timeline[U, K]) Markers() iter.Seq2[Marker[U], error] {
	return func(yield func(Marker[U], error) bool) {
		links, err := t.follows.stored(seam.Open(t.view()))
		if err != nil {
			yield(Marker[U]{}, err)
			return
		}
		for row := range bulk.InOrder(&links.Markers.Readers) {
			reader, err := idOf[U](links.Markers.Readers.Key(row))
			if !yield(Marker[U]{reader, timeOf(links.Markers.Scores.Get(row))}, err) || err != nil {
				return
			}
		}
	}
}
