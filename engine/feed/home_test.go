package feed_test

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/feed"
)

// An activity is a post or a repost.
type activity struct {
	ID, Post, Author, Community int
	Tags                        []string
	Created                     time.Time
}

// A community has a feed of each sort, and a home that merges them.
type community struct {
	activities     *engine.Collection[activity, int]
	friends, mutes *feed.Feed[int, int]
	clubs          *feed.Topics[int, int, int]
	tags           *feed.Topics[int, string, int]
	home           *feed.Timeline[int, int]
}

func newCommunity(t require.TestingT, db *engine.DB) (c community) {
	var errs [5]error
	c.activities, errs[0] = engine.Define(db, "activities", func(a activity) int { return a.ID },
		engine.Tag("post", func(a activity) int { return a.Post }),
		engine.Tag("author", func(a activity) int { return a.Author }),
		engine.Tag("community", func(a activity) int { return a.Community }),
		engine.Tags("tags", func(a activity) []string { return a.Tags }).Fold(),
		engine.Time("created", func(a activity) time.Time { return a.Created }))
	c.friends, errs[1] = feed.New[int](c.activities, "friends", "author", "created")
	c.mutes, errs[2] = feed.New[int](c.activities, "mutes", "author", "created")
	c.clubs, errs[3] = feed.NewTopics[int, int](c.activities, "clubs", "community", "created")
	c.tags, errs[4] = feed.NewTopics[int, string](c.activities, "tags", "tags", "created")
	require.Equal(t, [5]error{}, errs)
	c.home = c.friends.With(c.clubs).Without(c.mutes).With(c.tags)
	return c
}

func unreadIn(t *testing.T, timeline *feed.Timeline[int, int]) int {
	n, err := timeline.Unread(t.Context(), 7)
	require.NoError(t, err)
	return n
}

func TestAReaderIsNeverTakenForATopic(t *testing.T) {
	c := newCommunity(t, engine.OpenMemory())
	require.NoError(t, c.clubs.Follow(7, 9))
	require.NoError(t, c.clubs.Follow(9, 7))
	require.NoError(t, c.clubs.Follow(-1, 7))
	require.NoError(t, c.clubs.Forget(9))
	type subscription = feed.Subscription[int, int]
	assert.Equal(t, []subscription{{-1, 7}, {7, 9}}, collect(t, c.clubs.Follows()))
	require.NoError(t, c.clubs.ForgetTopic(7))
	assert.Equal(t, []subscription{{7, 9}}, collect(t, c.clubs.Follows()))
}

func TestReadersOfFoldedTopicsAreNotFolded(t *testing.T) {
	path := tempPath(t)
	tagsIn := func(db *engine.DB) *feed.Topics[string, string, int] {
		tags, err := feed.NewTopics[string, string](newCommunity(t, db).activities, "by name", "tags", "created")
		require.NoError(t, err)
		return tags
	}
	db := open(t, path)
	tags := tagsIn(db)
	require.NoError(t, tags.Follow("Alice", "Go"))
	require.NoError(t, tags.Follow("alice", "SQL", "Alice"))
	require.NoError(t, tags.MarkRead("Alice", minute(1)))
	require.NoError(t, db.Close())

	tags = tagsIn(open(t, path))
	assert.Equal(t, []feed.Subscription[string, string]{{"Alice", "go"}, {"alice", "alice"}, {"alice", "sql"}}, collect(t, tags.Follows()))
	assert.Equal(t, []feed.Marker[string]{{"Alice", minute(1)}}, collect(t, tags.Markers()))
	followers, err := tags.Followers("GO")
	require.NoError(t, err)
	assert.Equal(t, []string{"Alice"}, followers)
}

func TestANameBelongsToOneSortOfFeed(t *testing.T) {
	c := newCommunity(t, engine.OpenMemory())
	early, err := feed.New[int](c.activities, "clubs", "community", "created")
	require.NoError(t, err)
	require.NoError(t, c.clubs.Follow(7, 9))
	require.NoError(t, c.friends.MarkRead(7, minute(1)))

	require.ErrorContains(t, early.Follow(7, 9), "that of a feed of topics")
	_, err = feed.NewTopics[int, int](c.activities, "friends", "author", "created")
	require.ErrorContains(t, err, "that of a feed of users")
	_, err = early.Page(t.Context(), 7, engine.Query{})
	require.ErrorContains(t, err, "write @feed:clubs,7,topics")
	_, err = feed.NewTopics[int, [16]byte](c.activities, "other", "community", "created")
	require.ErrorContains(t, err, "topics have UUID ids")
}

func TestAFeedOfUsersTakesAFieldOfSeveral(t *testing.T) {
	c := newCommunity(t, engine.OpenMemory())
	mentioned, err := feed.New[string](c.activities, "mentioned", "tags", "created")
	require.NoError(t, err)
	require.NoError(t, mentioned.Follow("ann", "bo", "cy"))
	require.NoError(t, c.activities.Put(activity{ID: 1, Tags: []string{"cy", "bo"}}, activity{ID: 2, Tags: []string{"ann"}}))
	assert.Equal(t, []int{1}, whole(t, mentioned, "ann"))
}

func TestFollowsApplyToAnotherCollection(t *testing.T) {
	db := engine.OpenMemory()
	c, comments := newCommunity(t, db), newSite(t, db)
	require.NoError(t, comments.posts.Put(by(8, 1), by(9, 2)))
	require.NoError(t, c.mutes.Follow(7, 8))
	for reader, want := range map[int][]int{7: {2}, 8: {1, 2}} {
		got, err := comments.posts.Find(t.Context(), engine.Query{Where: engine.Not(c.mutes.FilterOn("author", reader))})
		require.NoError(t, err)
		assert.Equal(t, want, got.IDs)
	}

	for want, source := range map[string]feed.Source[int]{"another collection": c.friends, "is nil": (*feed.Feed[int, int])(nil)} {
		_, err := comments.Without(source).Page(t.Context(), 7, engine.Query{})
		require.ErrorIs(t, err, engine.ErrQuery)
		assert.ErrorContains(t, err, want)
	}
}

func TestABookmarkCountsTiesAndLatePosts(t *testing.T) {
	for name, c := range map[string]struct {
		shown, arrives post
		late           time.Duration
		want           int
	}{
		"a tie":                  {post{ID: 1, Created: minute(5)}, post{ID: 2, Created: minute(5)}, 0, 1},
		"a tie with a lower id":  {post{ID: 2, Created: minute(5)}, post{ID: 1, Created: minute(5)}, 0, 1},
		"a late post":            {post{ID: 2, Created: minute(5)}, post{ID: 1, Created: minute(4)}, time.Minute, 1},
		"one that is later yet":  {post{ID: 2, Created: minute(5)}, post{ID: 1, Created: minute(3)}, time.Minute, 0},
		"a mark from the future": {post{ID: 2, Created: time.Now().Add(time.Hour)}, post{ID: 1, Created: minute(3)}, 0, 1},
	} {
		s := newSite(t, engine.OpenMemory())
		require.NoError(t, s.Follow(7, 0))
		require.NoError(t, s.posts.Put(c.shown))
		b, err := s.Advance(t.Context(), 7, feed.Bookmark[int]{}, c.shown.ID, c.late)
		require.NoError(t, err)
		assert.Zero(t, unreadIn(t, s.Since(b)), name)
		require.NoError(t, s.posts.Put(c.arrives))
		assert.Equal(t, c.want, unreadIn(t, s.Since(b)), name)
	}
}

func TestAServerThatLagsKeepsWhatAnotherHasShown(t *testing.T) {
	ahead, behind := newSite(t, engine.OpenMemory()), newSite(t, engine.OpenMemory())
	for _, s := range []site{ahead, behind} {
		require.NoError(t, s.Follow(7, 8))
		require.NoError(t, s.posts.Put(by(8, 1), by(8, 2)))
	}
	require.NoError(t, ahead.posts.Put(by(8, 3)))
	b, err := ahead.Advance(t.Context(), 7, feed.Bookmark[int]{}, 3, time.Hour)
	require.NoError(t, err)
	b, err = behind.Advance(t.Context(), 7, b, 2, time.Hour)
	require.NoError(t, err)
	assert.Zero(t, unreadIn(t, ahead.Since(b)))

	require.NoError(t, behind.posts.Put(by(8, 100)))
	b, err = behind.Advance(t.Context(), 7, b, 100, time.Hour)
	require.NoError(t, err)
	assert.Equal(t, []int{100}, b.Also, "a post that never came is dropped once its period has passed")
}

func TestAPostWithSeveralOfManyFollowedTagsCountsOnce(t *testing.T) {
	c := newCommunity(t, engine.OpenMemory())
	var followed []string
	for i := range 600 {
		followed = append(followed, fmt.Sprint(i))
	}
	require.NoError(t, c.tags.Follow(7, followed...))
	all := make([]activity, 60_000)
	for id := range all {
		all[id] = activity{ID: id, Tags: []string{fmt.Sprint(id % 3000), fmt.Sprint((id + 1) % 3000)}, Created: minute(id)}
	}
	require.NoError(t, c.activities.Rebuild(t.Context(), engine.Slice(all)))
	assert.Equal(t, 601, unreadIn(t, c.tags.Since(feed.Bookmark[int]{Read: minute(56_999)})))
}

func TestABookmarkListsAtMostAThousandPosts(t *testing.T) {
	s := newSite(t, engine.OpenMemory())
	require.NoError(t, s.Follow(7, 0))
	var posts []post
	for id := range 1500 {
		posts = append(posts, post{ID: id, Created: minute(id / 300)})
	}
	require.NoError(t, s.posts.Put(posts...))
	b, err := s.Advance(t.Context(), 7, feed.Bookmark[int]{}, 1489, time.Hour)
	require.NoError(t, err)
	assert.Equal(t, minute(1), b.Read)
	assert.Len(t, b.Also, 890)
	assert.Equal(t, 10, unreadIn(t, s.Since(b)))

	_, err = s.Advance(t.Context(), 7, b, 1499, -1)
	require.ErrorIs(t, err, engine.ErrQuery)
}

func TestAHomeIsWatched(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCommunity(t, engine.OpenMemory())
		home := c.home.Capped(engine.Cap{Field: "post", Max: 1})
		old := time.Now().Add(-time.Hour)
		var pages []string
		var counts, countsSince []int
		go func() {
			for page, err := range home.Watch(t.Context(), 7, engine.Query{}) {
				assert.NoError(t, err)
				pages = append(pages, fmt.Sprint(page.IDs))
			}
		}()
		for timeline, seen := range map[*feed.Timeline[int, int]]*[]int{home: &counts, home.Since(feed.Bookmark[int]{Also: []int{1}}): &countsSince} {
			go func() {
				for n, err := range timeline.WatchUnread(t.Context(), 7) {
					assert.NoError(t, err)
					*seen = append(*seen, n)
				}
			}()
		}
		for _, step := range []func() error{
			func() error { return c.tags.Follow(7, "go") },
			func() error {
				return c.activities.Put(activity{ID: 1, Post: 1, Tags: []string{"x", "Go"}, Created: old})
			},
			func() error { return c.activities.Put(activity{ID: 2, Post: 2, Author: 8, Community: 7, Created: old}) },
			func() error { return c.clubs.Follow(7, 7) },
			func() error { return c.activities.Put(activity{ID: 3, Post: 2, Author: 8, Community: 7, Created: old}) },
			func() error { return c.mutes.Follow(7, 8) },
			func() error { return home.MarkRead(7, old) },
		} {
			synctest.Wait()
			require.NoError(t, step())
		}
		synctest.Wait()
		assert.Equal(t, []string{"[]", "[1]", "[2 1]", "[3 1]", "[1]"}, pages)
		assert.Equal(t, []int{0, 1, 2, 1, 0}, counts)
		assert.Equal(t, []int{0, 1, 0}, countsSince)
	})
}
