package replica_test

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/feed"
	"github.com/shortlist/shortlist/engine/replica"
)

func TestEverythingReplicates(t *testing.T) {
	t.Parallel()
	ctx, c := t.Context(), startCluster(t, 1)
	a, b := openSite(t, tempPath(t), c.config()), openSite(t, "", c.config())
	require.NoError(t, errors.Join(
		a.posts.Put(post{1, 7, 5, "sofa"}, post{2, 8, 6, "couch"}, post{3, 8, 7, "sofa"}, post{4, 9, 8, "desk"}), a.posts.Delete(4),
		a.wall.Follow(1, 7, 8, 9), b.wall.Unfollow(1, 7), a.wall.MarkRead(1, post{ID: 2}.created()),
		a.answers.Equate("topic", "couch", "sofa"), b.answers.Equate("topic", "sofa", "couch"),
		a.answers.Include("topic", "desk", "sofa"), b.answers.Unlink("topic", "desk", "sofa"),
	))
	require.NoError(t, a.shared.Wait(ctx, b.shared.Position()))
	for _, s := range []*site{a, b} {
		unread, err := s.wall.Unread(ctx, 1)
		require.NoError(t, err)
		assert.Equal(t, 1, unread)
		d, err := s.answers.Scoped().Distribution(ctx, "topic")
		require.NoError(t, err)
		assert.Equal(t, []engine.ValueCount{{Value: "sofa", Count: 3}}, d.Counts)
		assert.NoError(t, s.shared.Status().Err)
	}

	first, err := a.wall.Page(ctx, 1, engine.Query{Limit: 1})
	require.NoError(t, err)
	second, err := b.wall.Page(ctx, 1, engine.Query{After: first.Next})
	require.NoError(t, err)
	assert.Equal(t, []int{3, 2}, append(first.IDs, second.IDs...))

	require.NoError(t, a.wall.Load(ctx, func(yield func(feed.Follow[int], error) bool) {
		yield(feed.Follow[int]{Reader: 1, Author: 5}, nil)
		yield(feed.Follow[int]{Reader: 1, Author: 6}, nil)
		require.NoError(t, errors.Join(b.wall.Unfollow(1, 5), b.wall.Follow(1, 4)))
	}))
	following, err := b.caughtUp().wall.Following(1)
	require.NoError(t, err)
	assert.Equal(t, []int{4, 6}, following)

	assert.ErrorContains(t, a.shared.Wait(ctx, "1.2x"), "is not a position")
	assert.ErrorIs(t, a.shared.Wait(ctx, "1.2"), replica.ErrDiverged)
	require.NoError(t, a.db.Close())
	assert.ErrorIs(t, a.like(1), engine.ErrClosed)
	assert.ErrorIs(t, a.shared.Status().Err, engine.ErrClosed)
}

func TestServersThatRaceToCreateAnItemLoseNoAddition(t *testing.T) {
	t.Parallel()
	c := startCluster(t, 1)
	var writers sync.WaitGroup
	var sites []*site
	for range 3 {
		sites = append(sites, openSite(t, "", c.config()))
	}
	for _, s := range append(sites, sites...) {
		writers.Go(func() {
			for id := range 50 {
				assert.NoError(t, s.like(id))
			}
		})
	}
	writers.Wait()
	for _, s := range sites {
		assert.Len(t, s.caughtUp().likes(), 50)
		for id, likes := range s.likes() {
			assert.Equal(t, 6, likes, id)
		}
	}
}

func TestARebuildReachesServersThatRestartOrJoinDuringIt(t *testing.T) {
	t.Parallel()
	c := startCluster(t, 1)
	a, b := openSite(t, "", c.config()), openSite(t, tempPath(t), c.config())
	require.NoError(t, a.posts.Put(post{ID: 1, Likes: 10}, post{ID: 2}, post{ID: 9}))
	var late *site
	require.NoError(t, a.posts.Rebuild(t.Context(), func(yield func(post, error) bool) {
		engine.Slice([]post{{ID: 1, Likes: 10}, {ID: 2}, {ID: 3, Likes: 30}})(yield)
		require.NoError(t, errors.Join(b.like(1), b.posts.Delete(2), b.shared.Trim(t.Context()), b.like(4), b.db.Close()))
		b, late = openSite(t, b.path, c.config()), openSite(t, "", c.config())
		require.NoError(t, late.like(4))
	}))
	for _, s := range []*site{a, b, late} {
		assert.Equal(t, map[int]int{1: 11, 3: 30, 4: 2}, s.caughtUp().likes())
		assert.True(t, a.posts.Built().Equal(s.posts.Built()))
	}
}

func TestTheRecurringRebuildRunsOnOneServerAtATime(t *testing.T) {
	t.Parallel()
	c := startCluster(t, 1)
	ctx, stop := context.WithCancel(t.Context())
	var running, runs atomic.Int32
	var jobs sync.WaitGroup
	for range 3 {
		s := openSite(t, "", c.config())
		jobs.Go(func() {
			assert.NoError(t, s.posts.RebuildEvery(ctx, engine.Schedule{Every: 5 * time.Millisecond}, func(yield func(post, error) bool) {
				assert.EqualValues(t, 1, running.Add(1))
				defer running.Add(-1)
				time.Sleep(20 * time.Millisecond)
				yield(post{ID: int(runs.Add(1))}, nil)
			}))
		})
	}
	eventually(t, "many rebuilds", func() bool { return runs.Load() > 20 })
	stop()
	jobs.Wait()
}

func TestWritesLargerThanAMessageWorkAndAreCleanedUp(t *testing.T) {
	t.Parallel()
	ctx, c := t.Context(), startCluster(t, 1, func(o *server.Options) { o.MaxPayload = 8 << 10 })
	config := c.config()
	config.SnapshotEvery = 200 << 10
	a, absent := openSite(t, "", config), openSite(t, tempPath(t), config)
	require.NoError(t, errors.Join(absent.like(-1), absent.db.Close()))

	// Sizes on both sides of the limit, until the servers have trimmed the stream by themselves.
	size := 180
	eventually(t, "the stream is trimmed", func() bool {
		size += 1 + size/20
		require.NoError(t, a.posts.Put(numbered(min(size, 3000))...))
		return size > 3000 && c.stream().CachedInfo().State.FirstSeq > 2
	})
	assert.Equal(t, a.likes(), openSite(t, absent.path, config).likes())

	require.NoError(t, a.shared.Trim(ctx))
	require.NoError(t, a.like(1))
	require.NoError(t, a.shared.Trim(ctx))
	objects, err := c.admin().ObjectStore(ctx, streamName)
	require.NoError(t, err)
	eventually(t, "one snapshot is all that is left", func() bool {
		require.NoError(t, errors.Join(a.like(1), a.shared.Trim(ctx)))
		left, err := objects.List(ctx)
		return err == nil && len(left) == 2
	})
	assert.EqualValues(t, 1, c.stream().CachedInfo().State.Msgs)
	assert.Equal(t, a.likes(), openSite(t, "", config).likes())
}

func TestAFileOfOneServerBecomesTheSharedIndex(t *testing.T) {
	t.Parallel()
	c := startCluster(t, 1)
	alone := func(likes int) string {
		path := tempPath(t)
		db, err := engine.Open(path)
		require.NoError(t, err)
		s := defineSite(t, db)
		require.NoError(t, errors.Join(s.posts.Put(post{ID: 1, Likes: likes}), s.wall.Follow(1, 2), db.Close()))
		return path
	}
	waiting := openSite(t, "", c.config())
	first := openSite(t, alone(5), c.config())
	require.NoError(t, first.like(1))
	assert.Equal(t, map[int]int{1: 6}, waiting.caughtUp().likes())
	following, err := openSite(t, "", c.config()).wall.Following(1)
	require.NoError(t, err)
	assert.Equal(t, []int{2}, following)

	second := alone(50)
	_, _, err = replica.Open(t.Context(), second, c.config())
	require.ErrorContains(t, err, "move the file aside")
	require.NoError(t, first.shared.Trim(t.Context()))
	_, _, err = replica.Open(t.Context(), second, c.config())
	require.ErrorContains(t, err, "move the file aside")
	db, err := engine.Open(second)
	require.NoError(t, err)
	assert.Equal(t, map[int]int{1: 50}, defineSite(t, db).likes())
}

func TestOpenNamesWhatIsWrong(t *testing.T) {
	t.Parallel()
	c := startCluster(t, 1, func(o *server.Options) { o.Authorization = "right" })
	path := tempPath(t)
	for cause, config := range map[string]replica.Config{
		"URL of NATS is empty":  {Name: "shop"},
		`"a.b" is not 1 to 64`:  {URL: c.url(), Name: "a.b"},
		"copies must be":        {URL: c.url(), Name: "shop", Copies: 9},
		"uthorization":          {URL: c.url(), Name: "shop", Timeout: time.Second, Connect: []nats.Option{nats.Token("wrong")}},
		"in non-clustered mode": {URL: c.url(), Name: "shop", Timeout: time.Second, Connect: []nats.Option{nats.Token("right")}, Copies: 3},
	} {
		_, _, err := replica.Open(t.Context(), path, config)
		assert.ErrorContains(t, err, cause)
	}
	config := c.config()
	config.Connect = []nats.Option{nats.Token("right")}
	require.NoError(t, openSite(t, path, config).like(1))
}
