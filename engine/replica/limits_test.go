package replica_test

import (
	"errors"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine/replica"
)

// requireRefusal checks a write's error and the status after it. A write that waited out the Timeout
// would say so.
func requireRefusal(t *testing.T, s *site, err error, cause string) {
	t.Helper()
	require.ErrorIs(t, err, replica.ErrUnavailable)
	require.ErrorContains(t, err, cause)
	require.NotContains(t, err.Error(), "no answer in")
	require.ErrorContains(t, s.shared.Status().Err, cause)
}

func TestAWritePastALimitOfTheStreamIsRefusedAlone(t *testing.T) {
	t.Parallel()
	for cause, limit := range map[string]func(*jetstream.StreamConfig){
		"maximum bytes":                func(c *jetstream.StreamConfig) { c.MaxBytes = 1000 },
		"message size exceeds maximum": func(c *jetstream.StreamConfig) { c.MaxMsgSize = 1000 },
	} {
		t.Run(cause, func(t *testing.T) {
			t.Parallel()
			c := startCluster(t, 1)
			a := openSite(t, "", c.config())
			c.limit(c.stream(), limit)
			requireRefusal(t, a, a.posts.Put(numbered(100)...), cause)
			require.NoError(t, a.like(1))
			require.NoError(t, a.shared.Status().Err)

			// Small writes pass, though they would not together, or with a large one.
			var writers sync.WaitGroup
			for range 30 {
				writers.Go(func() { assert.NoError(t, a.like(1)) })
			}
			require.ErrorIs(t, a.posts.Put(numbered(100)...), replica.ErrUnavailable)
			writers.Wait()
			assert.Equal(t, map[int]int{1: 31}, openSite(t, "", c.config()).likes())
		})
	}
}

func TestAFullStoreRefusesWritesAtOnce(t *testing.T) {
	t.Parallel()
	for name, items := range map[string]int{"in a message": 5000, "in a blob": 100_000} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := startCluster(t, 1, func(o *server.Options) { o.JetStreamMaxStore = 300 << 10 })
			a := openSite(t, "", c.config())
			var err error
			for tries := 0; err == nil && tries < 20; tries++ {
				err = a.posts.Put(numbered(items)...)
			}
			requireRefusal(t, a, err, "insufficient")
			require.NoError(t, a.shared.CatchUp(t.Context()))
			eventually(t, "the failed upload is removed", func() bool { return c.objects().CachedInfo().State.Msgs == originObject })
		})
	}
}

func TestARefusalLapsesWhenNoWriteFollows(t *testing.T) {
	t.Parallel()
	c := startCluster(t, 1)
	a := openSite(t, "", hasty(c.config()))
	c.limit(c.stream(), func(config *jetstream.StreamConfig) { config.MaxMsgSize = 10 })
	require.ErrorIs(t, a.like(1), replica.ErrUnavailable)
	eventually(t, "the status is good", func() bool { return a.shared.Status().Err == nil })
}

func TestAStreamWithALimitIsTrimmedInTime(t *testing.T) {
	t.Parallel()
	const snapshotEvery = 32 << 10
	for name, limit := range map[string]func(*jetstream.StreamConfig){
		"twice SnapshotEvery": func(c *jetstream.StreamConfig) { c.MaxBytes = 2 * snapshotEvery },
		"below SnapshotEvery": func(c *jetstream.StreamConfig) { c.MaxBytes = snapshotEvery / 4 },
		"of messages":         func(c *jetstream.StreamConfig) { c.MaxMsgs = 50 },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := startCluster(t, 1)
			config := c.config()
			config.SnapshotEvery = snapshotEvery
			a := openSite(t, "", config)
			c.limit(c.stream(), limit)
			for range 1500 {
				require.NoError(t, a.like(1))
			}
			assert.Equal(t, map[int]int{1: 1500}, openSite(t, "", config).likes())
		})
	}
}

func TestConsumersKeepToTheServersLimits(t *testing.T) {
	t.Parallel()
	c := startCluster(t, 1, func(o *server.Options) { o.JetStreamLimits.MaxRequestBatch = 10 })
	a := openSite(t, "", c.config())
	for range 50 {
		require.NoError(t, a.like(1))
	}
	require.NoError(t, errors.Join(a.shared.Trim(t.Context()), a.like(1)))
	for range 3 {
		restarted := openSite(t, "", c.config())
		assert.Equal(t, map[int]int{1: 51}, restarted.likes())
		require.NoError(t, restarted.db.Close())
		assert.Equal(t, 1, c.stream().CachedInfo().State.Consumers)
		assert.Zero(t, c.objects().CachedInfo().State.Consumers)
	}
}

func TestALargeWriteBegunInAnOutageFitsTheServerThatComesBack(t *testing.T) {
	t.Parallel()
	c := startCluster(t, 1, func(o *server.Options) { o.MaxPayload = 64 << 10 })
	link := newProxy(t, c.address(0))
	a := openSite(t, "", c.through(link.url()))
	link.disconnect()
	eventually(t, "the outage is seen", func() bool { return a.shared.Status().Err != nil })

	var writers sync.WaitGroup
	writers.Go(func() { assert.NoError(t, a.posts.Put(numbered(5000)...)) })
	eventually(t, "the write is queued", func() bool { return a.shared.Queued() == 1 })
	writers.Go(func() { assert.NoError(t, a.posts.Put(post{ID: -1})) })
	link.heal()
	writers.Wait()
	assert.Len(t, openSite(t, "", c.config()).likes(), 5001)
	assert.Greater(t, c.objects().CachedInfo().State.Msgs, uint64(originObject), "it went as a blob")
}

func TestTheFirstServerDecidesTheCopies(t *testing.T) {
	t.Parallel()
	c := startCluster(t, 3, func(o *server.Options) { o.MaxPayload = 64 << 10 })
	openSite(t, "", c.config())
	assert.Equal(t, 3, c.objects().CachedInfo().Config.Replicas)

	// An earlier release left it to the first server that needed the object store.
	require.NoError(t, c.admin().DeleteObjectStore(t.Context(), streamName))
	config := c.config()
	config.Copies = 1
	require.NoError(t, openSite(t, "", config).posts.Put(numbered(10_000)...))
	assert.Equal(t, 3, c.objects().CachedInfo().Config.Replicas)

	// A stream that forbids purges has no barrier, and is followed all the same.
	c.limit(c.stream(), func(config *jetstream.StreamConfig) { config.DenyPurge = true })
	assert.Len(t, openSite(t, "", c.config()).caughtUp().likes(), 10_000)
}

func TestAFullClusterGoesOnNamingTheCause(t *testing.T) {
	t.Parallel()
	c := startCluster(t, 3, func(o *server.Options) { o.JetStreamMaxStore = 300 << 10 })
	a := openSite(t, "", c.config())
	eventually(t, "the store fills", func() bool { return a.posts.Put(numbered(5000)...) != nil })
	eventually(t, "the leader steps down", func() bool { return a.shared.Status().Lag > 2*time.Second })
	for range 3 {
		requireRefusal(t, a, a.like(1), "insufficient")
	}
}

func TestAStreamThatForbidsPurgesGetsNoSnapshots(t *testing.T) {
	t.Parallel()
	c := startCluster(t, 1)
	a := openSite(t, "", c.config())
	require.NoError(t, a.like(1))
	c.limit(c.stream(), func(s *jetstream.StreamConfig) { s.DenyPurge = true })
	require.ErrorContains(t, a.shared.Trim(t.Context()), "deny_purge")
	assert.EqualValues(t, originObject, c.objects().CachedInfo().State.Msgs)
}

func TestThePermissionsInTheManualAreEnough(t *testing.T) {
	t.Parallel()
	allowed := &server.SubjectPermission{Allow: []string{"shortlist.shop.>", "shortlist-prefetch.shop", "$O.SHORTLIST_shop.>", "$JS.API.>", "_INBOX.>"}}
	c := startCluster(t, 1, func(o *server.Options) {
		o.Users = []*server.User{{Username: "shop", Password: "test", Permissions: &server.Permissions{Publish: allowed, Subscribe: allowed}}}
	})
	config := c.config()
	config.Connect = []nats.Option{
		nats.UserInfo("shop", "test"),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { assert.NoError(t, err) }),
	}
	a, b := openSite(t, "", config), openSite(t, "", config)
	require.NoError(t, errors.Join(a.posts.Put(numbered(40_000)...), a.shared.Trim(t.Context())))
	b.caughtUp()
}
