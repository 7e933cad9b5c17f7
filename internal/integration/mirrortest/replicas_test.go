//go:build unix

package mirrortest

import (
	"context"
	"iter"
	"sync/atomic"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/mirror"
	"github.com/shortlist/shortlist/engine/replica"
)

func TestReplicas(t *testing.T) {
	runScenarios(t, []kind{replication, sqlite}, map[string]scenario{
		"one follows and another takes over": oneFollowsAndAnotherTakesOver,
		"an owner that stalls":               anOwnerThatStalls,
		"a rolling deploy":                   aRollingDeploy,
	})
}

func startNATS(t *testing.T) string {
	s, err := server.NewServer(&server.Options{Host: "127.0.0.1", Port: server.RANDOM_PORT, JetStream: true, StoreDir: t.TempDir(), NoSigs: true, NoLog: true})
	require.NoError(t, err)
	s.Start()
	t.Cleanup(s.Shutdown)
	require.True(t, s.ReadyForConnections(patience))
	return s.ClientURL()
}

// newReplica returns a site whose index is shared, and which has not been started.
func (d *database) newReplica(url string) *site {
	s := d.newSite()
	var err error
	s.index, _, err = replica.Open(s.context(), s.path, replica.Config{URL: url, Name: "blog", Timeout: patience})
	require.NoError(d.t, err)
	return s
}

func oneFollowsAndAnotherTakesOver(t *testing.T, d *database) {
	url := startNATS(t)
	first := d.newReplica(url).start()
	second := d.newReplica(url).start()
	require.Equal(t, d.contents(), second.contents())
	assert.True(t, first.Status().Following)
	assert.False(t, second.Status().Following)
	second.after(`UPDATE posts SET score = 1`, `DELETE FROM posts WHERE id = 1`)
	assert.Zero(t, second.read.Load())

	require.NoError(t, second.posts.Put(post{ID: 9}))
	found, err := second.Repair(second.context())
	require.NoError(t, err)
	assert.Equal(t, []mirror.Difference{{ID: "9", Extra: true}}, found)
	second.requireInStep()

	first.stop()
	second.after(`UPDATE posts SET score = 2`)
	assert.True(t, second.Status().Following)
	second.requireLoads(1) // That was Repair reading every row.
	assert.Len(t, d.readers(), 1)
}

// The first owner reads a row, and stalls until the second has taken over and written a newer one.
func anOwnerThatStalls(t *testing.T, d *database) {
	url := startNATS(t)
	proxy := startProxy(t, url)
	first := d.newReplica(proxy.url)
	var stall, stalled atomic.Bool
	resume := make(chan struct{})
	read := first.config.ByID
	first.config.ByID = func(ctx context.Context, ids []int64) iter.Seq2[post, error] {
		if stalled.Load() {
			<-ctx.Done() // Reading the row again would hide an old one that had been let through.
			return read(ctx, ids)
		}
		rows := collect(t, read(ctx, ids))
		if stall.Load() {
			stalled.Store(true)
			proxy.hold.Lock() // Its heartbeats, and then its write, wait on their way to the log.
			go func() {
				<-resume
				proxy.hold.Unlock()
			}()
		}
		return engine.Slice(rows)
	}
	first.start()
	second := d.newReplica(url).start()

	stall.Store(true)
	d.run(`UPDATE posts SET score = 11 WHERE id = 1`)
	eventually(t, "it stalls", stalled.Load)
	second.after(`UPDATE posts SET score = 12 WHERE id = 1`)
	close(resume)
	eventually(t, "the first stands by", func() bool { return !first.Status().Following })
	first.requireInStep()
	second.requireInStep()
}

func aRollingDeploy(t *testing.T, d *database) {
	url := startNATS(t)
	old := d.newReplica(url).start()
	deployed := d.newReplica(url)
	deployed.fields = append(deployed.fields, engine.Flag("high", func(p post) bool { return p.Score > 15 }))
	deployed.start()
	old.after(`UPDATE posts SET score = 0 WHERE id = 2`)
	deployed.catchUp()
	count, err := deployed.posts.Count(t.Context(), engine.Is("high", true))
	require.NoError(t, err)
	assert.Equal(t, 1, count)
	assert.Equal(t, []int64{1, 1}, []int64{old.loads.Load(), deployed.loads.Load()})
}
