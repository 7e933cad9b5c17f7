// Package feed works out each reader's feed when it is read, from posts that are stored once.
//
// Nothing is copied to followers, so a post costs the same however many its author has, a new
// friend's whole history appears at once, and a feed never ends early. Follows and read markers are
// kept in the posts' collection: they are as durable as its items, are in backups, and outlive a rebuild.
package feed

import (
	"context"
	"iter"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/internal/link"
	"github.com/shortlist/shortlist/engine/internal/value"
)

// A Feed is who follows whom, and how far each has read, over posts with ids of type K by users with
// ids of type U. Its [Timeline] has the pages and the unread counts. It is safe for concurrent use, and needs
// no closing.
type Feed[U, K engine.ID] struct {
	inside
	Timeline[U, K]
}

// New returns the feed of that name, with whatever the database has stored for it. author names an
// [engine.Tag] or [engine.Tags] field of the posts, and created an [engine.Time] field. Name the type of user id:
//
//	wall, err := feed.New[int64](posts, "friends", "author", "created")
//
// A collection can have several feeds, such as one for friends and one for mutes. If readers follow something
// other than users, use [NewTopics].
func New[U engine.ID, T any, K engine.ID](posts *engine.Collection[T, K], name, author, created string) (*Feed[U, K], error) {
	t, err := timelineOf[U](posts, declaration{name: name, field: author, followed: value.TypeFor[U]()}, created)
	if err != nil {
		return nil, err
	}
	return &Feed[U, K]{inside: t.follows.inside(), Timeline: t}, nil
}

// Named returns a feed's follows and markers, for tools that do not have the collection's Go type.
// Users are given as text. It knows no time field, so reading or watching posts fails with [engine.ErrQuery].
// Once it has written, the stored definition is the collection's until the database is closed.
func Named(db *engine.DB, collection, name, author string) (*Feed[string, string], error) {
	t, err := namedTimeline(db, collection, declaration{name: name, field: author, followed: value.String})
	if err != nil {
		return nil, err
	}
	return &Feed[string, string]{inside: t.follows.inside(), Timeline: t}, nil
}

// A Follow puts an author's posts in a reader's feed. A friendship is two of them.
type Follow[U engine.ID] struct {
	Reader, Author U
}

// Follow adds up to 1,000,000 authors to a reader's feed, as one transaction. They need not have
// posted yet, and following again changes nothing. A reader who follows themself sees their own posts.
func (f *Feed[U, K]) Follow(reader U, authors ...U) error {
	return edit(&f.follows, link.Add, reader, authors)
}

// Unfollow takes authors out of a reader's feed, as one transaction. One who is not followed is no error.
func (f *Feed[U, K]) Unfollow(reader U, authors ...U) error {
	return edit(&f.follows, link.Remove, reader, authors)
}

// Forget removes a user's follows, every follow of that user, and the user's read marker, as one
// transaction. The user's posts are items like any other: delete them from the collection.
func (f *Feed[U, K]) Forget(user U) error {
	return f.follows.forget(f.follows.readerKey(value.Of(user)))
}

// Load replaces all the feed's follows with those of a source, such as [engine.SQL], at once. It is
// far faster than a call for each. If it fails or is cancelled, nothing changes.
//
// Reads and writes go on meanwhile, and a Follow, Unfollow or Forget made meanwhile wins over the
// source. Read markers stay as they are.
func (f *Feed[U, K]) Load(ctx context.Context, source iter.Seq2[Follow[U], error]) error {
	return load(ctx, &f.follows, source, func(follow Follow[U]) (U, U) { return follow.Reader, follow.Author })
}

// Following returns the authors that a reader follows, in the order of [engine.Asc].
func (f *Feed[U, K]) Following(reader U) ([]U, error) { return following[U](&f.follows, reader) }

// Followers returns the readers who follow an author, in the order of [engine.Asc].
func (f *Feed[U, K]) Followers(author U) ([]U, error) { return followers[U](&f.follows, author) }

// Follows yields every follow as of one moment, by reader and then by author, in the form that
// [Feed.Load] takes. An error is the last thing yielded.
func (f *Feed[U, K]) Follows() iter.Seq2[Follow[U], error] {
	return all(&f.follows, func(reader, author U) Follow[U] { return Follow[U]{reader, author} })
}
