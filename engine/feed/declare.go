package feed

import (
	"errors"
	"fmt"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/field/tag"
	"github.com/shortlist/shortlist/engine/internal/link"
	"github.com/shortlist/shortlist/engine/internal/schema"
	"github.com/shortlist/shortlist/engine/internal/seam"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/engine/internal/watch"
)

// A declaration is what a program says of a feed.
type declaration struct {
	name, field string
	followed    value.Type // of the ids of the authors, or of the topics
	topics      bool
}

func (d declaration) wrap(err error) error {
	return fmt.Errorf("feed %s: %w", fault.Quote(d.name), err)
}

// timelineOf declares a feed of a collection, and returns the timeline of that feed alone.
func timelineOf[U engine.ID, T any, K engine.ID](posts *engine.Collection[T, K], d declaration, created string) (Timeline[U, K], error) {
	if posts == nil {
		return Timeline[U, K]{}, errors.New("feed: the collection is nil")
	}
	t := newTimeline[U](posts.View, d, created)
	t.watchers = seam.OpenEmbedded(posts).Watchers
	if _, err := t.follows.definition(created, "times", "time", func(t field.Traits) bool { return t.Temporal }); err != nil {
		return t, d.wrap(err)
	}
	if err := t.follows.declare(d); err != nil {
		return t, d.wrap(err)
	}
	return t, nil
}

// namedTimeline is timelineOf for a collection that is known only by its name.
func namedTimeline(db *engine.DB, collection string, d declaration) (t Timeline[string, string], err error) {
	if db == nil {
		return t, errors.New("feed: the database is nil")
	}
	view, err := db.View(collection)
	if err != nil {
		return t, err
	}
	c := seam.Open(view).Collection
	newest := func() engine.View[string] { return engine.View[string](seam.Seal(seam.ViewOf(c))) }
	t = newTimeline[string](newest, d, "")
	t.watchers = watch.NewHub(c)

	// Follows outlive their field. If it is gone, they say all that is needed of it.
	_, defined := c.Schema().Definition(d.field)
	stored, err := t.follows.stored(seam.Open(view))
	if err == nil && !defined && d.field != "" && stored.Field == d.field {
		t.follows.Author = field.Def{Name: d.field, Kind: tag.One, Type: value.String, Fold: stored.Folded}
		return t, t.follows.checkSort()
	}
	if err := t.follows.declare(d); err != nil {
		return t, d.wrap(err)
	}
	return t, nil
}

func newTimeline[U, K engine.ID](view func() engine.View[K], d declaration, created string) Timeline[U, K] {
	stored := seam.Follows{Collection: seam.Open(view()).Collection, Links: link.ID{Kind: link.Follows, Name: d.name}, Topics: d.topics}
	return Timeline[U, K]{view: view, follows: follows{Follows: stored}, time: created, newest: engine.Desc(created)}
}

// declare checks the followed field, and makes the feed known to filters.
func (f *follows) declare(d declaration) (err error) {
	if err := schema.CheckName(d.name); err != nil {
		return err
	}
	holding, ids := "authors", "users"
	if d.topics {
		holding, ids = "topics", "topics"
	}
	f.Author, err = f.definition(d.field, holding, "tag", func(t field.Traits) bool { return t.Followable })
	if err != nil {
		return err
	}
	if !canHold(f.Author.Type, d.followed) {
		return fault.Query("%s have %s ids, and the values of %q are of type %s", ids, d.followed, d.field, f.Author.Type)
	}
	if err := f.checkSort(); err != nil {
		return err
	}
	f.declared = true
	return f.Collection.DeclareFeed(d.name, d.field)
}

// checkSort refuses a name under which the other sort of feed has stored something.
func (f *follows) checkSort() error {
	stored, err := f.current()
	if err != nil || stored.Empty() || stored.HasTopics() == f.Topics {
		return nil //nolint:nilerr // Whatever needs the collection next reports that it cannot be read.
	}
	if f.Topics {
		return errors.New("the name is that of a feed of users; load its follows into a feed of topics with another name")
	}
	return errors.New("the name is that of a feed of topics")
}

// canHold reports whether a tag with values of one type can hold ids of another.
func canHold(values, ids value.Type) bool {
	switch {
	case values == value.Bool:
		return false
	case values == value.String || ids == value.String:
		return true // a tag's value is its text, so a string can stand for any id
	}
	return (values == value.UUID) == (ids == value.UUID)
}

// definition returns that of a field whose traits must suit its use. For the error, holding says what
// the field is for, and kind names a kind that would suit.
func (f *follows) definition(name, holding, kind string, suits func(field.Traits) bool) (field.Def, error) {
	s := f.Collection.Schema()
	def, found := s.Definition(name)
	switch {
	case !found:
		return def, s.Unknown(name)
	case !suits(def.Kind.Traits):
		return def, fault.Query("%q is a %s field, and the %s must be in a %s field", name, def.Kind, holding, kind)
	}
	return def, nil
}
