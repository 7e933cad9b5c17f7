package replica_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"sync/atomic"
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

// A valve passes a connection on to NATS, and can hold back what NATS sends.
type valve struct {
	url  string
	shut atomic.Bool
}

func newValve(t *testing.T, c *cluster) *valve {
	listener, _ := listen(t)
	v := &valve{url: "nats://" + listener.Addr().String()}
	target := c.nodes[0].Addr().String()
	t.Cleanup(func() {
		v.shut.Store(false)
		_ = listener.Close()
	})
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			if upstream, err := net.Dial("tcp", target); err == nil {
				go func() { _, _ = io.Copy(upstream, client); _ = upstream.Close() }()
				go func() { _, _ = io.Copy(held{v, client}, upstream); _ = client.Close() }()
			}
		}
	}()
	return v
}

type held struct {
	*valve
	io.Writer
}

func (h held) Write(p []byte) (int, error) {
	for h.shut.Load() {
		time.Sleep(time.Millisecond)
	}
	return h.Writer.Write(p)
}

func TestAWriteWhoseAnswersAreLostHappensOnce(t *testing.T) {
	t.Parallel()
	c := startCluster(t, 1)
	v, config := newValve(t, c), hasty(c.config())
	config.URL = v.url
	a, b := openSite(t, "", config), openSite(t, "", c.config())
	require.NoError(t, a.like(1))

	v.shut.Store(true)
	require.ErrorIs(t, a.like(1), replica.ErrOutcomeUnknown)
	stream := c.stream()
	require.Greater(t, stream.CachedInfo().State.Msgs, uint64(2), "it was published again")
	v.shut.Store(false)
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
	c.stop(0)
	earlier := t.TempDir()
	require.NoError(t, os.CopyFS(earlier, os.DirFS(c.options[0].StoreDir)))
	c.start(0)
	require.NoError(t, a.like(1))
	c.stop(0)
	c.options[0].StoreDir = earlier
	c.start(0)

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

func TestAFullStreamRefusesWritesForCertain(t *testing.T) {
	t.Parallel()
	c := startCluster(t, 1)
	a := openSite(t, "", hasty(c.config()))
	limited := c.stream().CachedInfo().Config
	limited.MaxBytes = 1000
	_, err := c.admin().UpdateStream(t.Context(), limited)
	require.NoError(t, err)
	err = a.posts.Put(numbered(100)...)
	require.ErrorIs(t, err, replica.ErrUnavailable)
	require.ErrorContains(t, err, "maximum bytes")
	require.NoError(t, a.like(1))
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
		return len(all) == 2
	})

	// Should its bytes be lost, a new server starts from the stream, which is still whole.
	chunks, err := js.Stream(ctx, "OBJ_"+streamName)
	require.NoError(t, err)
	require.NoError(t, chunks.Purge(ctx, jetstream.WithPurgeSubject("$O."+streamName+".C."+all[0].NUID)))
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
