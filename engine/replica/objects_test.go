package replica_test

import (
	"encoding/base64"
	"errors"
	"flag"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/replica"
)

var markers = flag.Int("markers", 3000, "how many markers of deleted objects an earlier release has left")

// oneSnapshot is how many messages a small snapshot takes: a chunk, its part's metadata and its own.
const oneSnapshot = 3

// originObject is how many the object store has before its first trim.
const originObject = 1

func TestTheObjectStoreHoldsOnlyWhatIsLive(t *testing.T) {
	t.Parallel()
	ctx, c := t.Context(), startCluster(t, 1)
	a, b := openSite(t, "", c.config()), openSite(t, "", c.config())
	for i := range 30 {
		if i%3 == 0 { // The other trims find nothing new.
			require.NoError(t, a.like(1))
		}
		var trims sync.WaitGroup
		for _, s := range []*site{a, b} {
			trims.Go(func() { assert.NoError(t, s.shared.Trim(ctx)) })
		}
		trims.Wait()
		require.Equal(t, a.likes(), openSite(t, "", c.config()).likes())
	}
	require.NoError(t, a.shared.Trim(ctx))
	assert.EqualValues(t, oneSnapshot, c.objects().CachedInfo().State.Msgs)
}

func TestTheMarkersOfAnEarlierReleaseGoAtTheFirstTrim(t *testing.T) {
	t.Parallel()
	ctx, c := t.Context(), startCluster(t, 1)
	config := c.config()
	config.Timeout = 0
	a := openSite(t, "", config)
	require.NoError(t, errors.Join(a.like(1), a.like(1), a.shared.Trim(ctx), a.like(1)))
	js := c.admin()
	for i := range *markers {
		name := fmt.Sprintf("blob.%016x.0", i)
		subject := "$O." + streamName + ".M." + base64.URLEncoding.EncodeToString([]byte(name))
		_, err := js.Publish(ctx, subject, fmt.Appendf(nil, `{"name":%q,"bucket":%q,"nuid":"N%d","deleted":true}`, name, streamName, i))
		require.NoError(t, err)
	}

	began := time.Now()
	b := openSite(t, "", config)
	require.NoError(t, b.shared.Trim(ctx))
	t.Logf("opened and trimmed in %s", time.Since(began))
	assert.EqualValues(t, oneSnapshot, c.objects().CachedInfo().State.Msgs)
	assert.Equal(t, map[int]int{1: 3}, openSite(t, "", config).likes())
}

func TestAnUploadThatTimesOutLeavesNothing(t *testing.T) {
	t.Parallel()
	c := startCluster(t, 1)
	link := newProxy(t, c.address(0))
	a := openSite(t, "", hasty(c.through(link.url())))
	link.requestBudget.Store(1500 << 10)
	require.ErrorIs(t, a.posts.Put(numbered(100_000)...), replica.ErrUnavailable)
	require.Greater(t, c.objects().CachedInfo().State.Msgs, uint64(originObject))
	link.heal()
	eventually(t, "its chunks are removed", func() bool { return c.objects().CachedInfo().State.Msgs == originObject })
	assert.Empty(t, a.caughtUp().likes())
}

func TestWhatADeadServerLeftGoesByAge(t *testing.T) {
	t.Parallel()
	ctx, c := t.Context(), startCluster(t, 1)
	a := openSite(t, "", c.config())
	objects, err := c.admin().ObjectStore(ctx, streamName)
	require.NoError(t, err)
	_, err = objects.PutBytes(ctx, "blob.00000000000000ab.0", []byte("a part that no message names"))
	require.NoError(t, err)
	_, err = c.admin().Publish(ctx, "$O."+streamName+".C.HALF", []byte("a chunk with no metadata"))
	require.NoError(t, err)
	dead := time.Now()

	require.NoError(t, errors.Join(a.like(1), a.like(1), a.shared.Trim(ctx)))
	assert.EqualValues(t, oneSnapshot+3, c.objects().CachedInfo().State.Msgs, "their uploads may still be going on")
	require.NoError(t, a.shared.DeleteBefore(ctx, dead))
	assert.EqualValues(t, oneSnapshot, c.objects().CachedInfo().State.Msgs)
	assert.Equal(t, map[int]int{1: 2}, openSite(t, "", c.config()).likes())

	// NATS's own client can read what is left, and checks its digest.
	left, err := objects.List(ctx)
	require.NoError(t, err)
	require.Len(t, left, 2)
	for _, object := range left {
		data, err := objects.GetBytes(ctx, object.Name)
		require.NoError(t, err)
		assert.Len(t, data, int(object.Size))
	}
}

func TestARebuildIsFetchedBeforeItsMessageAndOnlyOnce(t *testing.T) {
	t.Parallel()
	ctx, c := t.Context(), startCluster(t, 1)
	link := newProxy(t, c.address(0))
	a, b := openSite(t, "", c.config()), openSite(t, "", c.through(link.url()))
	require.NoError(t, b.like(1))

	// This stands in for a slow server, which holds the rebuild's message back while b writes.
	fetched := make(chan int64, 1)
	conn := c.admin().Conn()
	_, err := conn.Subscribe("shortlist-prefetch.shop", func(m *nats.Msg) {
		assert.NoError(t, m.Respond([]byte("began")))
		size := int64(c.objects().CachedInfo().State.Bytes)
		eventually(t, "b has the blob", func() bool { return link.answerBytes.Load() > size*9/10 })
		assert.NoError(t, b.like(1))
		fetched <- link.answerBytes.Load()
		assert.NoError(t, m.Respond([]byte("finished")))
	})
	require.NoError(t, errors.Join(err, conn.Flush()))

	require.NoError(t, a.posts.Rebuild(ctx, engine.Slice(numbered(200_000))))
	require.Len(t, b.caughtUp().likes(), 200_000)
	assert.Equal(t, a.caughtUp().likes(), b.likes())
	once := <-fetched
	assert.Less(t, link.answerBytes.Load(), once*3/2)
}

func TestABlobWhoseOutcomeIsUnknownStays(t *testing.T) {
	t.Parallel()
	c := startCluster(t, 1)
	link := newProxy(t, c.address(0))
	a := openSite(t, "", hasty(c.through(link.url())))
	conn := c.admin().Conn()
	_, err := conn.Subscribe("shortlist-prefetch.shop", func(*nats.Msg) { link.holdAnswers.Store(true) })
	require.NoError(t, errors.Join(err, conn.Flush()))

	ctx := t.Context()
	require.ErrorIs(t, a.posts.Rebuild(ctx, engine.Slice(numbered(100_000))), replica.ErrOutcomeUnknown)
	link.heal()
	require.NoError(t, a.caughtUp().shared.PurgeAbandoned(ctx))
	assert.Len(t, openSite(t, "", hasty(c.config())).likes(), 100_000)
}

func TestTrimmingKeepsTheBlobsThatTheStreamNames(t *testing.T) {
	t.Parallel()
	ctx, c := t.Context(), startCluster(t, 1)
	a := openSite(t, "", c.config())
	require.NoError(t, errors.Join(a.posts.Put(numbered(40_000)...), a.like(1), a.shared.TrimKeepingTwo(ctx)))
	require.NoError(t, errors.Join(a.posts.Put(numbered(40_000)...), a.like(1), a.shared.TrimKeepingTwo(ctx)))

	info, err := c.stream().Info(ctx, jetstream.WithSubjectFilter("shortlist.shop.blob.*"))
	require.NoError(t, err)
	require.Len(t, info.State.Subjects, 1)
	objects, err := c.admin().ObjectStore(ctx, streamName)
	require.NoError(t, err)
	for subject := range info.State.Subjects {
		_, err := objects.GetBytes(ctx, strings.TrimPrefix(subject, "shortlist.shop.")+".0")
		assert.NoError(t, err)
	}
}
