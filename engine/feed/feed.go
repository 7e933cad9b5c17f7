// Package feed works out each reader's feed when it is read, from posts that are stored once.
//
// Nothing is copied to followers, so a post costs the same however many its author has, a new
// friend's whole history appears at once, and a feed never ends early. Follows and read markers are
// kept in the posts' collection: they are as durable as its items, are in backups, and outlive a rebuild.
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
	"github.com/shortlist/shortlist/engine/internal/store"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/engine/internal/watch"
	"github.com/shortlist/shortlist/sorted"
)

// A Feed is who follows whom, and how far each has read, over posts with ids of type K by users with
// ids of type U. It is safe for concurrent use, and needs no closing.
type Feed[U, K engine.ID] struct {
	inside

	view     func() engine.View[K]
	store    *store.Collection
	links    link.ID
	author   field.Def
	time     string
	newest   engine.Order
	watchers *watch.Hub
}

// inside is what package mirror sees of a feed.
type inside = seam.Embedded[seam.Follows]

// New returns the feed of that name, with whatever the database has stored for it. author names an
// [engine.Tag] field of the posts, and created an [engine.Time] field. Name the type of user id:
//
//	wall, err := feed.New[int64](posts, "friends", "author", "created")
//
// A collection can have several feeds, such as one for friends and one for mutes.
func New[U engine.ID, T any, K engine.ID](posts *engine.Collection[T, K], name, author, created string) (*Feed[U, K], error) {
	if posts == nil {
		return nil, errors.New("feed: the collection is nil")
	}
	f := newFeed[U](posts.View, name, created)
	f.watchers = seam.OpenEmbedded(posts).Watchers
	if _, err := f.definition(created, "times", "time", func(t field.Traits) bool { return t.Temporal }); err != nil {
		return nil, fmt.Errorf("feed %s: %w", fault.Quote(name), err)
	}
	if err := f.declare(author); err != nil {
		return nil, fmt.Errorf("feed %s: %w", fault.Quote(name), err)
	}
	return f, nil
}

// Named returns a feed's follows and markers, for tools that do not have the collection's Go type.
// Users are given as text. It knows no time field, so reading or watching posts fails with [engine.ErrQuery].
// Once it has written, the stored definition is the collection's until the database is closed.
func Named(db *engine.DB, collection, name, author string) (*Feed[string, string], error) {
	if db == nil {
		return nil, errors.New("feed: the database is nil")
	}
	view, err := db.View(collection)
	if err != nil {
		return nil, err
	}
	c := seam.Open(view).Collection
	newest := func() engine.View[string] { return engine.View[string](seam.Seal(seam.ViewOf(c))) }
	f := newFeed[string](newest, name, "")
	f.watchers = watch.NewHub(c)

	// Follows outlive their field. If it is gone, they say all that is needed of it.
	_, defined := c.Schema().Definition(author)
	stored, err := f.stored(view)
	if err == nil && !defined && author != "" && stored.Field == author {
		f.author = field.Def{Name: author, Kind: tag.One, Type: value.String, Fold: stored.Folded}
		return f, nil
	}
	if err := f.declare(author); err != nil {
		return nil, fmt.Errorf("feed %s: %w", fault.Quote(name), err)
	}
	return f, nil
}

func newFeed[U, K engine.ID](view func() engine.View[K], name, created string) *Feed[U, K] {
	return &Feed[U, K]{
		view:   view,
		store:  seam.Open(view()).Collection,
		links:  link.ID{Kind: link.Follows, Name: name},
		time:   created,
		newest: engine.Desc(created),
	}
}

// declare checks the authors' field, and makes the feed known to filters.
func (f *Feed[U, K]) declare(author string) (err error) {
	if err := schema.CheckName(f.links.Name); err != nil {
		return err
	}
	f.author, err = f.definition(author, "authors", "tag", func(t field.Traits) bool { return t.Followable })
	if err != nil {
		return err
	}
	users := value.TypeFor[U]()
	if !canHoldUsers(f.author.Type, users) {
		return fault.Query("users have %s ids, and the values of %q are of type %s", users, author, f.author.Type)
	}
	f.inside = seam.Embed(seam.Follows{Collection: f.store, Links: f.links, Author: f.author})
	return f.store.DeclareFeed(f.links.Name, author)
}

// canHoldUsers reports whether a tag with values of one type can hold the ids of users of another.
func canHoldUsers(authors, users value.Type) bool {
	switch {
	case authors == value.Bool:
		return false
	case authors == value.String || users == value.String:
		return true // a tag's value is its text, so a string can stand for any id
	}
	return (authors == value.UUID) == (users == value.UUID)
}

// definition returns that of a field whose traits must suit its use. For the error, holding says what
// the field is for, and kind names a kind that would suit.
func (f *Feed[U, K]) definition(name, holding, kind string, suits func(field.Traits) bool) (field.Def, error) {
	s := f.store.Schema()
	def, found := s.Definition(name)
	switch {
	case !found:
		return def, s.Unknown(name)
	case !suits(def.Kind.Traits):
		return def, fault.Query("%q is a %s field, and the %s must be in a %s field", name, def.Kind, holding, kind)
	}
	return def, nil
}

// key returns the value that a user's posts have as their author.
func (f *Feed[U, K]) key(user U) (sorted.Key, error) {
	key, err := f.author.LinkKey(value.Of(user))
	if err != nil {
		return key, fmt.Errorf("a user's id: %w", err)
	}
	return key, nil
}

// user is the inverse of key. A stored id may have been written by a program with another type of user.
func (f *Feed[U, K]) user(key sorted.Key) (user U, err error) {
	userType := value.TypeFor[U]()
	stored := value.OfTag(key)
	id, possible, err := value.ID(userType, stored)
	fits := err == nil && possible && value.StoreID(&user, userType, id)
	if !fits {
		return user, fmt.Errorf("the stored user %s does not fit in %T", fault.Quote(stored.String()), user)
	}
	return user, nil
}

// stored returns the follows and markers in a view.
func (f *Feed[U, K]) stored(view engine.View[K]) (*link.Set, error) {
	inside := seam.Open(view)
	if err := inside.Usable(); err != nil {
		return nil, err
	}
	if links := inside.Version.LinksOf(f.links); links != nil {
		return links, nil
	}
	return &link.Set{}, nil
}
