package replica_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/replica"
)

func TestWhileNATSIsDownReadsGoOnAndWritesFail(t *testing.T) {
	t.Parallel()
	c := startCluster(t, 1)
	config := hasty(c.config())
	a := openSite(t, tempPath(t), config)
	require.NoError(t, a.like(1))
	c.stopAll()
	down := time.Now()
	eventually(t, "the loss is reported", func() bool { return strings.Contains(fmt.Sprint(a.shared.Status().Err), "not connected") })

	require.ErrorIs(t, a.like(1), replica.ErrUnavailable)
	require.ErrorIs(t, a.posts.Rebuild(t.Context(), engine.Slice(numbered(1))), replica.ErrUnavailable)
	outage := time.Since(down)
	assert.GreaterOrEqual(t, a.shared.Status().Lag, outage)
	assert.Equal(t, map[int]int{1: 1}, a.likes())

	// A server with a file starts from it, and one without cannot start.
	require.NoError(t, a.db.Close())
	a = openSite(t, a.path, config)
	assert.Equal(t, map[int]int{1: 1}, a.likes())
	assert.ErrorContains(t, a.shared.Status().Err, "not connected")
	assert.GreaterOrEqual(t, a.shared.Status().Lag, outage)
	_, _, err := replica.Open(t.Context(), tempPath(t), config)
	require.ErrorIs(t, err, replica.ErrUnavailable)

	up := time.Now()
	c.start(0)
	surely(t, func() error { return a.like(1) })
	assert.Equal(t, map[int]int{1: 2}, a.likes())
	eventually(t, "the lag falls", func() bool { return a.shared.Status().Lag < time.Since(up) && a.shared.Status().Err == nil })
}

func TestAWriteWhoseAnswersAreLostHappensOnce(t *testing.T) {
	t.Parallel()
	c := startCluster(t, 1)
	link := newProxy(t, c.address(0))
	config := hasty(c.through(link.url()))
	a, b := openSite(t, "", config), openSite(t, "", c.config())
	require.NoError(t, a.like(1))

	link.holdAnswers.Store(true)
	require.ErrorIs(t, a.like(1), replica.ErrOutcomeUnknown)
	stream := c.stream()
	require.Greater(t, stream.CachedInfo().State.Msgs, uint64(2), "it was published again")
	link.heal()
	assert.Equal(t, map[int]int{1: 2}, a.caughtUp().likes())

	// A copy that comes after a trim, a restart of NATS and a restore is known too.
	copied, err := stream.GetMsg(t.Context(), 2)
	require.NoError(t, err)
	require.NoError(t, errors.Join(b.like(1), b.shared.Trim(t.Context())))
	c.stop(0)
	c.start(0)
	c.stream()
	for _, data := range [][]byte{copied.Data, []byte("not from a replica")} {
		_, err = c.admin().Publish(t.Context(), copied.Subject, data)
		require.NoError(t, err)
	}
	for _, s := range []*site{a, b, openSite(t, "", c.config())} {
		assert.Equal(t, map[int]int{1: 3}, s.caughtUp().likes())
	}
}

func TestAGapIsReportedUntilASnapshotCoversIt(t *testing.T) {
	t.Parallel()
	ctx, c := t.Context(), startCluster(t, 1)
	a, absent := openSite(t, "", c.config()), openSite(t, tempPath(t), c.config())
	require.NoError(t, errors.Join(absent.like(1), absent.db.Close(), a.like(1), a.like(1), c.stream().Purge(ctx)))
	for _, path := range []string{absent.path, ""} {
		_, _, err := replica.Open(ctx, path, c.config())
		require.ErrorIs(t, err, replica.ErrDiverged)
		require.ErrorContains(t, err, "to 3 are missing")
	}
	require.NoError(t, a.shared.Trim(ctx))
	absent = openSite(t, absent.path, c.config())
	assert.Equal(t, map[int]int{1: 3}, absent.likes())

	// One in the middle, and then a message whose blob is gone.
	require.NoError(t, errors.Join(a.like(1), absent.caughtUp().db.Close(), a.like(1), a.like(1)))
	require.ErrorContains(t, c.stream().DeleteMsg(ctx, 5), "not permitted")
	require.NoError(t, errors.Join(a.posts.Put(numbered(30_000)[1:]...), a.like(1)))
	require.NoError(t, c.stream().Purge(ctx, jetstream.WithPurgeSubject("shortlist.shop.blob.*")))
	_, _, err := replica.Open(ctx, absent.path, c.config())
	require.ErrorContains(t, err, "messages 7 to 7 are missing")
	require.NoError(t, errors.Join(a.shared.Trim(ctx), openSite(t, absent.path, c.config()).db.Close(), a.posts.Put(numbered(30_000)...)))
	objects, err := c.admin().ObjectStore(ctx, streamName)
	require.NoError(t, err)
	all, err := objects.List(ctx)
	require.NoError(t, err)
	require.NoError(t, objects.Delete(ctx, all[len(all)-1].Name))
	_, _, err = replica.Open(ctx, absent.path, c.config())
	require.ErrorIs(t, err, replica.ErrDiverged)
	require.ErrorContains(t, err, "the object blob.")
}

func TestARecreatedStreamIsNotFollowed(t *testing.T) {
	t.Parallel()
	ctx, c := t.Context(), startCluster(t, 1)
	live, absent := openSite(t, "", hasty(c.config())), openSite(t, tempPath(t), c.config())
	require.NoError(t, errors.Join(absent.like(1), absent.like(1), absent.shared.Trim(ctx), absent.db.Close()))
	live.caughtUp()

	require.NoError(t, c.admin().DeleteStream(ctx, streamName))
	live.awaitErr(replica.ErrDiverged)
	require.ErrorIs(t, live.like(1), replica.ErrUnavailable)

	// The new stream is shorter than the old, then longer, and then trimmed past it.
	require.NoError(t, c.admin().DeleteObjectStore(ctx, streamName))
	other := openSite(t, "", c.config())
	for _, grow := range []func() error{
		func() error { return other.like(7) },
		func() error { return errors.Join(other.like(7), other.like(7)) },
		func() error { return other.shared.Trim(ctx) },
		func() error { return errors.Join(other.like(7), other.shared.Trim(ctx)) },
	} {
		require.NoError(t, grow())
		_, _, err := replica.Open(ctx, absent.path, c.config())
		require.ErrorIs(t, err, replica.ErrDiverged)
	}
	require.ErrorIs(t, live.like(1), replica.ErrDiverged)
	require.ErrorIs(t, live.shared.CatchUp(ctx), replica.ErrDiverged)
	require.Error(t, live.shared.Trim(ctx))
	assert.Equal(t, map[int]int{1: 2}, live.likes())
	assert.Equal(t, map[int]int{7: 4}, openSite(t, "", c.config()).likes())

	// The way back: a survivor's backup starts a stream under a new name.
	var backup bytes.Buffer
	path, config := tempPath(t), c.config()
	require.NoError(t, errors.Join(live.db.Backup(&backup), os.WriteFile(path, backup.Bytes(), 0o600)))
	config.Name = "shop-2"
	openSite(t, path, config)
	assert.Equal(t, map[int]int{1: 2}, openSite(t, "", config).likes())
}

// NATS acknowledges before it syncs, so a power cut can take a stream back to an earlier state.
func TestAStreamThatHasLostItsEndIsNotFollowed(t *testing.T) {
	t.Parallel()
	c := startCluster(t, 1)
	a := openSite(t, tempPath(t), c.config())
	require.NoError(t, a.like(1))
	rollBack := c.savePoint()
	require.NoError(t, a.like(1))
	rollBack()

	b := openSite(t, "", c.config())
	require.NoError(t, errors.Join(b.like(2), b.like(2)))
	eventually(t, "the other history is seen", func() bool {
		err := a.shared.Status().Err
		return errors.Is(err, replica.ErrDiverged) && strings.Contains(err.Error(), "message 2 is not the one")
	})
	assert.Equal(t, map[int]int{1: 2}, a.likes())

	// Nor once that message is trimmed, just or well past: the server keeps the write that NATS lost.
	require.NoError(t, a.db.Close())
	for range 2 {
		require.NoError(t, b.shared.Trim(t.Context()))
		_, _, err := replica.Open(t.Context(), a.path, c.config())
		require.ErrorContains(t, err, "lacks a message that this server applied")
		require.NoError(t, b.like(2))
	}
}

func TestWaitKnowsTheWriteThatAStreamHasLost(t *testing.T) {
	t.Parallel()
	ctx, c := t.Context(), startCluster(t, 1)
	a := openSite(t, "", c.config())
	require.NoError(t, a.like(1))
	kept := a.shared.Position()
	rollBack := c.savePoint()
	require.NoError(t, a.like(1))
	lost := a.shared.Position()
	rollBack()

	// At the lost write's position, past it, and on a server that has only a snapshot of it.
	b := openSite(t, "", c.config())
	for range 2 {
		require.NoError(t, b.like(2))
		require.ErrorIs(t, b.shared.Wait(ctx, lost), replica.ErrDiverged)
	}
	require.NoError(t, b.shared.Trim(ctx))
	restored := openSite(t, "", c.config())
	require.ErrorContains(t, restored.shared.Wait(ctx, lost), "rolled back")
	require.NoError(t, restored.shared.Wait(ctx, kept))

	// The server that has the lost write adds nothing to the other history.
	require.ErrorIs(t, a.like(3), replica.ErrUnavailable)
	assert.Equal(t, map[int]int{1: 1, 2: 2}, b.caughtUp().likes())

	// An earlier release's position has only the first two numbers.
	short := strings.Join(strings.Split(kept, ".")[:2], ".")
	require.NoError(t, restored.shared.Wait(ctx, short))
}

func TestNoEmptyIndexTakesThePlaceOfALostOne(t *testing.T) {
	t.Parallel()
	for name, trimmed := range map[string]bool{"with a snapshot": true, "with none": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ctx, c := t.Context(), startCluster(t, 1)
			config := hasty(c.config())
			a := openSite(t, "", c.config())
			require.NoError(t, a.like(1))
			if trimmed {
				require.NoError(t, a.shared.Trim(ctx))
			}
			was := c.stream().CachedInfo().Config
			require.NoError(t, c.admin().DeleteStream(ctx, streamName))
			_, _, err := replica.Open(ctx, "", config)
			require.ErrorIs(t, err, replica.ErrDiverged)
			require.ErrorContains(t, err, "its object store is still there")
			_, err = c.admin().Stream(ctx, streamName)
			require.ErrorIs(t, err, jetstream.ErrStreamNotFound)

			// A provisioning script puts the stream back.
			_, err = c.admin().CreateStream(ctx, was)
			require.NoError(t, err)
			_, _, err = replica.Open(ctx, "", config)
			require.ErrorContains(t, err, "is that of an earlier one")

			// A backup may take its place.
			var backup bytes.Buffer
			path := tempPath(t)
			require.NoError(t, errors.Join(a.db.Backup(&backup), os.WriteFile(path, backup.Bytes(), 0o600)))
			openSite(t, path, c.config())
			assert.Equal(t, map[int]int{1: 1}, openSite(t, "", c.config()).likes())
		})
	}
}

func TestAnEmptyStreamIsKnownAfterNATSRestarts(t *testing.T) {
	t.Parallel()
	for _, nodes := range []int{1, 3} {
		c := startCluster(t, nodes)
		require.NoError(t, openSite(t, "", c.config()).db.Close())
		c.stopAll()
		c.startAll()
		assert.Empty(t, openSite(t, "", c.config()).likes())
	}
}

func TestMustExistForbidsCreatingTheStream(t *testing.T) {
	t.Parallel()
	c := startCluster(t, 1)
	config := hasty(c.config())
	config.MustExist = true
	_, _, err := replica.Open(t.Context(), "", config)
	require.ErrorIs(t, err, replica.ErrDiverged)
	require.ErrorContains(t, err, "MustExist")

	require.NoError(t, openSite(t, "", c.config()).like(1))
	assert.Equal(t, map[int]int{1: 1}, openSite(t, "", config).likes())
}

func TestASnapshotThatItsWriterLeavesIsTakenByAnother(t *testing.T) {
	t.Parallel()
	ctx, c := t.Context(), startCluster(t, 1)
	config := c.config()
	job := openSite(t, "", config)
	config.Timeout, config.SnapshotEvery = time.Second, 1000
	var reader *engine.DB
	eventually(t, "a server starts", func() bool {
		reader, _, _ = replica.Open(ctx, "", config)
		return reader != nil
	})
	defer func() { require.NoError(t, reader.Close()) }()
	require.NoError(t, errors.Join(job.posts.Put(numbered(200)...), job.db.Close()))
	var all []*jetstream.ObjectInfo
	js := c.admin()
	eventually(t, "a snapshot", func() bool {
		if objects, err := js.ObjectStore(ctx, streamName); err == nil {
			all, _ = objects.List(ctx)
		}
		return len(all) == originObject+2
	})

	// Should its bytes be lost, a new server starts from the stream, which is still whole.
	chunks, err := js.Stream(ctx, "OBJ_"+streamName)
	require.NoError(t, err)
	require.NoError(t, chunks.Purge(ctx, jetstream.WithPurgeSubject("$O."+streamName+".C."+all[originObject].NUID)))
	assert.Len(t, openSite(t, "", hasty(c.config())).likes(), 200)
}

func TestAMessageOfALaterReleaseStopsAServer(t *testing.T) {
	t.Parallel()
	c := startCluster(t, 1)
	a := openSite(t, "", c.config())
	require.NoError(t, a.like(1))
	_, err := c.admin().Publish(t.Context(), "shortlist.shop.writes", []byte("SL\x02"))
	require.NoError(t, err)
	require.ErrorContains(t, a.shared.CatchUp(t.Context()), "upgrade Shortlist")
	require.ErrorIs(t, a.like(1), replica.ErrUnavailable)
	assert.Equal(t, map[int]int{1: 1}, a.likes())
}
