package feed_test

import (
	"context"
	"errors"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/feed"
)

func TestAFeedNeverEndsEarly(t *testing.T) {
	s := newSite(t, engine.OpenMemory())
	require.NoError(t, s.Follow(7, 1, 2)) // before either has posted
	require.NoError(t, s.posts.Put(by(1, 1)))
	for id := 2; id <= 901; id++ {
		require.NoError(t, s.posts.Put(by(2, id)))
	}
	assert.Equal(t, []int{1}, page(t, s.Feed, 7, engine.Query{Offset: 900}).IDs)
	require.NoError(t, s.Unfollow(7, 2))
	assert.Equal(t, []int{1}, whole(t, s.Feed, 7))
}

func TestFollowingNobodyGivesAnEmptyFeed(t *testing.T) {
	s := newSite(t, engine.OpenMemory())
	require.NoError(t, s.posts.Put(by(1, 1), by(0, 2)))
	for _, write := range []func() error{
		func() error { return nil }, func() error { return s.Follow(0) }, func() error { return s.Follow(1, 0) },
		func() error { return errors.Join(s.Follow(0, 1), s.Unfollow(0, 1)) },
	} {
		require.NoError(t, write())
		assert.Equal(t, engine.Page[int]{IDs: []int{}}, page(t, s.Feed, 0, engine.Query{}))
	}
}

func TestTheClockHidesPostsAndBoundsMarkers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, now := newSite(t, engine.OpenMemory()), time.Now()
		unread := func() int {
			count, err := s.Unread(t.Context(), 7)
			require.NoError(t, err)
			return count
		}
		require.NoError(t, s.Follow(7, 1))
		require.NoError(t, s.posts.Put(post{ID: 1, Author: 1, Created: now}, post{ID: 2, Author: 1, Created: now.Add(time.Hour)}))
		assert.Equal(t, []int{1}, whole(t, s.Feed, 7))
		require.NoError(t, s.MarkRead(7, time.Time{}))
		assert.Equal(t, 1, unread())

		require.NoError(t, errors.Join(s.MarkRead(7, now.AddDate(20_000, 0, 0)), s.MarkRead(7, now.Add(-time.Hour))))
		marker, err := s.Marker(7)
		require.NoError(t, err)
		assert.True(t, marker.Equal(now), marker)
		assert.Equal(t, 0, unread())

		time.Sleep(time.Hour)
		assert.Equal(t, []int{2, 1}, whole(t, s.Feed, 7))
		assert.Equal(t, 1, unread())
	})
}

func TestStampsFollowFollowsAndIgnoreMarkers(t *testing.T) {
	s := newSite(t, engine.OpenMemory())
	require.NoError(t, s.posts.Put(post{ID: 1, Author: 1, Photo: true}))
	moves := func(where engine.Filter, write func() error) bool {
		before, err := s.posts.Stamp(t.Context(), engine.Query{Where: where})
		require.NoError(t, errors.Join(err, write()))
		after, err := s.posts.Stamp(t.Context(), engine.Query{Where: where})
		require.NoError(t, err)
		return before != after
	}
	photos := engine.And(engine.Is("photo", true), s.Filter(7))
	assert.True(t, moves(photos, func() error { return s.Follow(7, 1) }))
	assert.True(t, moves(photos, func() error { return s.posts.Put(post{ID: 1, Author: 1, Photo: true}) }))
	assert.False(t, moves(photos, func() error { return s.MarkRead(7, start) }))
	assert.True(t, moves(photos, func() error { return s.Forget(1) }))
	assert.False(t, moves(engine.Filter{}, func() error { return s.Follow(7, 2) }))
}

func TestNewNamesWhatIsWrong(t *testing.T) {
	s := newSite(t, engine.OpenMemory())
	for _, c := range [][4]string{
		{"wall", "authr", "created", `unknown field "authr"; the nearest is "author"`},
		{"wall", "likes", "created", `"likes" is a number field, and the authors must be in a tag field`},
		{"wall", "photo", "created", `"photo" is a flag field`},
		{"wall", "author", "likes", `"likes" is a number field, and the times must be in a time field`},
		{"", "author", "created", "the name is empty"},
	} {
		_, err := feed.New[int](s.posts, c[0], c[1], c[2])
		assert.ErrorContains(t, err, c[3])
	}
	_, err := feed.New[[16]byte](s.posts, "wall", "author", "created")
	assert.ErrorContains(t, err, "users have UUID ids")
	_, err = feed.New[int]((*engine.Collection[post, int])(nil), "wall", "author", "created")
	assert.ErrorContains(t, err, "nil")

	misspelt, err := engine.Parse("@feed:frends,7")
	require.NoError(t, err)
	_, err = s.posts.Count(t.Context(), misspelt)
	assert.ErrorIs(t, err, engine.ErrQuery)
	assert.ErrorContains(t, err, `the nearest is "friends"`)
	_, err = s.UnreadUpTo(t.Context(), 7, 0)
	assert.ErrorIs(t, err, engine.ErrQuery)
}

func TestBadWritesChangeNothing(t *testing.T) {
	db := engine.OpenMemory()
	wall, err := feed.New[string](newSite(t, db).posts, "wall", "author", "created")
	require.NoError(t, err)
	require.NoError(t, wall.Follow("7", "1"))
	broken := errors.New("broken")
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	good := feed.Follow[string]{Reader: "7", Author: "2"}

	assert.ErrorContains(t, wall.Follow("7", "2", ""), "empty")
	assert.ErrorContains(t, wall.Follow("7", "2", strings.Repeat("x", 5000)), "limit")
	assert.ErrorContains(t, wall.Follow("7", make([]string, 1_000_001)...), "limit")
	assert.ErrorContains(t, wall.Load(t.Context(), engine.Slice([]feed.Follow[string]{good, {Reader: "7"}})), "after 1 follows")
	assert.ErrorIs(t, wall.Load(cancelled, engine.Slice([]feed.Follow[string]{good})), context.Canceled)
	assert.ErrorIs(t, wall.Load(t.Context(), func(yield func(feed.Follow[string], error) bool) { _ = yield(good, nil) && yield(good, broken) }), broken)
	assert.ErrorIs(t, wall.Load(t.Context(), func(func(feed.Follow[string], error) bool) { panic(broken) }), broken)
	assert.Equal(t, []feed.Follow[string]{{Reader: "7", Author: "1"}}, collect(t, wall.Follows()))

	require.NoError(t, db.Close())
	_, pageErr := wall.Page(t.Context(), "7", engine.Query{})
	_, listErr := wall.Following("7")
	for _, err := range []error{pageErr, listErr, wall.Follow("7", "3"), wall.MarkRead("7", time.Time{})} {
		assert.ErrorIs(t, err, engine.ErrClosed)
	}
}

func TestUsersOfEveryTypeComeBackExactly(t *testing.T) {
	roundTrip(t, [16]byte{}, [16]byte{1, 15: 2})
	roundTrip(t, "007", "7")
	roundTrip[uint64](t, 0, 1<<63+5)
	roundTrip[int8](t, -128, 127)
}

func roundTrip[U engine.ID](t *testing.T, reader, author U) {
	posts, err := engine.Define(engine.OpenMemory(), "posts", postID, engine.Tag("author", func(post) U { return author }), createdField)
	require.NoError(t, err)
	wall, err := feed.New[U](posts, "wall", "author", "created")
	require.NoError(t, err)
	require.NoError(t, errors.Join(posts.Put(by(0, 1)), wall.Follow(reader, author)))
	assert.Equal(t, []feed.Follow[U]{{Reader: reader, Author: author}}, collect(t, wall.Follows()))
	assert.Equal(t, []int{1}, whole(t, wall, reader))
	assert.Empty(t, whole(t, wall, author))
}

func TestFollowsOutliveAChangedDefinition(t *testing.T) {
	path, names := tempPath(t), []string{"Ada", "ADA", "Bo"}
	name := func(p post) string { return names[p.Author] }
	items := []post{by(0, 1), by(1, 2), by(2, 3)}
	run := func(field engine.Field[post], fieldName string, use func(*engine.Collection[post, int], *feed.Feed[string, int])) {
		db := open(t, path)
		posts, err := engine.Define(db, "posts", postID, field, createdField)
		require.NoError(t, err)
		wall, err := feed.New[string](posts, "wall", fieldName, "created")
		require.NoError(t, err)
		use(posts, wall)
		require.NoError(t, db.Close())
	}
	run(engine.Tag("author", name), "author", func(posts *engine.Collection[post, int], wall *feed.Feed[string, int]) {
		require.NoError(t, errors.Join(posts.Put(items...), wall.Follow("Bo", "Ada"), wall.MarkRead("Bo", minute(1)), wall.MarkRead("BO", start)))
		assert.Equal(t, []int{1}, whole(t, wall, "Bo"))
	})
	for _, fieldName := range []string{"author", "writer"} {
		run(engine.Tag(fieldName, name).Fold(), fieldName, func(posts *engine.Collection[post, int], wall *feed.Feed[string, int]) {
			_, err := wall.Page(t.Context(), "Bo", engine.Query{})
			require.ErrorIs(t, err, engine.ErrNotBuilt)
			require.NoError(t, posts.Rebuild(t.Context(), engine.Slice(items)))
			assert.Equal(t, []int{2, 1}, whole(t, wall, "bO"))
			assert.Equal(t, []feed.Marker[string]{{Reader: "bo", Read: minute(1)}}, collect(t, wall.Markers()))
			require.NoError(t, wall.Follow("ada", "BO"))
			assert.Equal(t, []int{3}, whole(t, wall, "Ada"))
		})
	}
}

func TestConcurrentFollowsSurviveRebuildsAndLoads(t *testing.T) {
	const writers, each = 4, 40
	path := tempPath(t)
	db := open(t, path)
	s := newSite(t, db)
	var posts []post
	for id := range each {
		posts = append(posts, by(id, id))
	}
	reading, written := make(chan struct{}), make(chan struct{})
	var background, writing sync.WaitGroup
	background.Go(func() {
		assert.NoError(t, s.Load(t.Context(), func(func(follow, error) bool) {
			close(reading)
			time.Sleep(10 * time.Millisecond) // so that it ends among the writes
		}))
	})
	background.Go(func() {
		for done := false; !done; {
			select {
			case <-written:
				done = true
			default:
			}
			assert.NoError(t, s.posts.Rebuild(t.Context(), engine.Slice(posts)))
		}
	})
	<-reading
	for reader := range writers {
		writing.Go(func() {
			for author := range each {
				assert.NoError(t, s.Follow(reader, author))
				_, err := s.Unread(t.Context(), reader)
				assert.NoError(t, err)
			}
		})
	}
	writing.Wait()
	close(written)
	background.Wait()
	for range 2 {
		for reader := range writers {
			assert.Len(t, whole(t, s.Feed, reader), each)
		}
		require.NoError(t, db.Close())
		db = open(t, path, engine.ReadOnly())
		s = newSite(t, db)
	}
	assert.Equal(t, writers*each, db.Stats().Collections[0].Feeds[0].Follows)
}
