package feed

import (
	"context"
	"iter"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/internal/link"
	"github.com/shortlist/shortlist/engine/internal/value"
)

// Topics is a feed whose readers follow something other than users, such as communities or tags. Readers have
// ids of type U, topics are of type V, and posts have ids of type K. A reader is never taken for a topic with
// the same id, and is not folded if the topics are. Otherwise it is as a [Feed].
type Topics[U, V, K engine.ID] struct {
	inside
	Timeline[U, K]
}

// NewTopics returns the feed of topics of that name, with whatever the database has stored for it. topic names an
// [engine.Tag] or [engine.Tags] field of the posts, and created an [engine.Time] field. Name the types of reader and
// of topic:
//
//	tags, err := feed.NewTopics[int64, string](posts, "followed tags", "tags", "created")
func NewTopics[U, V engine.ID, T any, K engine.ID](posts *engine.Collection[T, K], name, topic, created string) (*Topics[U, V, K], error) {
	t, err := timelineOf[U](posts, declaration{name: name, field: topic, followed: value.TypeFor[V](), topics: true}, created)
	if err != nil {
		return nil, err
	}
	return &Topics[U, V, K]{inside: t.follows.inside(), Timeline: t}, nil
}

// NamedTopics is [Named] for a feed of topics.
func NamedTopics(db *engine.DB, collection, name, topic string) (*Topics[string, string, string], error) {
	t, err := namedTimeline(db, collection, declaration{name: name, field: topic, followed: value.String, topics: true})
	if err != nil {
		return nil, err
	}
	return &Topics[string, string, string]{inside: t.follows.inside(), Timeline: t}, nil
}

// A Subscription puts a topic's posts in a reader's feed.
type Subscription[U, V engine.ID] struct {
	Reader U
	Topic  V
}

// Follow adds up to 1,000,000 topics to a reader's feed, as one transaction.
func (f *Topics[U, V, K]) Follow(reader U, topics ...V) error {
	return edit(&f.follows, link.Add, reader, topics)
}

// Unfollow takes topics out of a reader's feed, as one transaction. One that is not followed is no error.
func (f *Topics[U, V, K]) Unfollow(reader U, topics ...V) error {
	return edit(&f.follows, link.Remove, reader, topics)
}

// Forget removes a reader's follows and read marker, as one transaction.
func (f *Topics[U, V, K]) Forget(reader U) error {
	return f.follows.forget(f.follows.readerKey(value.Of(reader)))
}

// ForgetTopic removes every follow of a topic, as one transaction.
func (f *Topics[U, V, K]) ForgetTopic(topic V) error {
	return f.follows.forget(f.follows.followedKey(value.Of(topic)))
}

// Load replaces all the feed's follows at once, as [Feed.Load] does.
func (f *Topics[U, V, K]) Load(ctx context.Context, source iter.Seq2[Subscription[U, V], error]) error {
	return load(ctx, &f.follows, source, func(s Subscription[U, V]) (U, V) { return s.Reader, s.Topic })
}

// Following returns the topics that a reader follows, in the order of [engine.Asc].
func (f *Topics[U, V, K]) Following(reader U) ([]V, error) { return following[V](&f.follows, reader) }

// Followers returns the readers who follow a topic, in the order of [engine.Asc].
func (f *Topics[U, V, K]) Followers(topic V) ([]U, error) { return followers[U](&f.follows, topic) }

// Follows yields every follow as of one moment, by reader and then by topic, in the form that
// [Topics.Load] takes. An error is the last thing yielded.
func (f *Topics[U, V, K]) Follows() iter.Seq2[Subscription[U, V], error] {
	return all(&f.follows, func(reader U, topic V) Subscription[U, V] { return Subscription[U, V]{reader, topic} })
}
