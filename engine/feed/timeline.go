package feed

import (
	"reflect"
	"slices"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/internal/expr"
	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/link"
	"github.com/shortlist/shortlist/engine/internal/seam"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/engine/internal/watch"
)

// A Timeline is what readers see: the posts of one feed or of several, in pages, with unread counts. Every feed
// has one of its own, from which [Timeline.With] and the like make others. Those are cheap, and store nothing.
// They use the time field and the read markers of the feed that they were made from.
//
//	home := friends.With(communities, tags).Without(mutes)
type Timeline[U, K engine.ID] struct {
	view     func() engine.View[K]
	watchers *watch.Hub
	follows  follows
	time     string
	newest   engine.Order

	with, without []Source[U]
	cap           engine.Cap
	since         *Bookmark[K] // nil if the stored marker counts
}

// A Source selects some posts for each reader. A [Feed], [Topics] and a [Timeline] are sources. Only its
// filter counts, and not its cap. A watcher follows the filter that it was first given, so a source that lists
// values anew on each call, as [Timeline.FilterOn] does, must not be watched.
type Source[U engine.ID] interface {
	Filter(reader U) engine.Filter
}

// With returns a timeline that also has the posts of some sources. A post that several of them have appears
// and counts once.
func (t *Timeline[U, K]) With(sources ...Source[U]) *Timeline[U, K] {
	derived := *t
	derived.with = slices.Concat(t.with, sources)
	return &derived
}

// Without returns a timeline that never has the posts of some sources, even if a later With adds them.
func (t *Timeline[U, K]) Without(sources ...Source[U]) *Timeline[U, K] {
	derived := *t
	derived.without = slices.Concat(t.without, sources)
	return &derived
}

// Capped returns a timeline whose pages have a cap, unless their query has its own. Its unread counts apply the
// cap among the unread posts.
func (t *Timeline[U, K]) Capped(c engine.Cap) *Timeline[U, K] {
	derived := *t
	derived.cap = c
	return &derived
}

// Filter matches the posts of those whom a reader follows when the query runs, for combining with
// other filters. Filters never read the clock, so unlike [Timeline.Page] it does not hide posts dated in the
// future.
//
// It names the feed and not the collection, so on another collection it means that one's feed of the same
// name. See [Timeline.FilterOn].
func (t *Timeline[U, K]) Filter(reader U) engine.Filter {
	where := filterOf(expr.Feed(t.follows.Links.Name, value.Of(reader), t.follows.Topics))
	if len(t.with) > 0 {
		where = engine.Or(where, t.anyOf(t.with, reader))
	}
	if len(t.without) > 0 {
		where = engine.And(where, engine.Not(t.anyOf(t.without, reader)))
	}
	return where
}

func filterOf(f *expr.Filter) engine.Filter { return engine.Filter(seam.Seal(f)) }

// anyOf returns the filter for the posts that any of some sources has.
func (t *Timeline[U, K]) anyOf(sources []Source[U], reader U) engine.Filter {
	filters := make([]engine.Filter, len(sources))
	for i, source := range sources {
		if err := t.check(source); err != nil {
			return filterOf(expr.Invalid(err))
		}
		filters[i] = source.Filter(reader)
	}
	return engine.Or(filters...)
}

func (t *Timeline[U, K]) ownFollows() *follows { return &t.follows }

// check refuses a feed of another collection, whose filter would mean something else here.
func (t *Timeline[U, K]) check(source Source[U]) error {
	if isNil(source) {
		return fault.Query("a source of the timeline is nil")
	}
	if other, isFeed := source.(interface{ ownFollows() *follows }); isFeed {
		if f := other.ownFollows(); f.Collection != t.follows.Collection {
			return fault.Query("feed %s belongs to another collection; give its FilterOn to the query's Where", fault.Quote(f.Links.Name))
		}
	}
	return nil
}

func isNil[U engine.ID](source Source[U]) bool {
	v := reflect.ValueOf(source)
	return !v.IsValid() || v.Kind() == reflect.Pointer && v.IsNil()
}

// FilterOn matches the items of any collection whose field has a value that a reader follows in this feed,
// such as the comments of muted users. It leaves out what With and Without add. The field must be folded if
// the feed's is.
//
// It lists the follows as they are now, so make a new one for each request.
func (t *Timeline[U, K]) FilterOn(field string, reader U) engine.Filter {
	links, err := t.follows.stored(seam.Open(t.view()))
	if err != nil {
		return filterOf(expr.Invalid(err))
	}
	var followed []value.Value
	if key, err := t.follows.readerKey(value.Of(reader)); err == nil { // An id that cannot be stored follows nobody.
		for _, target := range links.Targets(key) {
			followed = append(followed, link.ValueOf(target))
		}
	}
	return filterOf(expr.Compare(field, value.Equal, followed))
}
