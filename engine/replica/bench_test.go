package replica_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine"
)

const benchItems = 1_000_000

// A benchFleet is three NATS nodes and three servers with files, all in this process.
type benchFleet struct {
	*cluster
	sites []*site
	posts []post
}

func startFleet(b *testing.B, syncAlways bool) *benchFleet {
	f := &benchFleet{cluster: startCluster(b, 3, func(o *server.Options) { o.SyncAlways = syncAlways }), posts: numbered(benchItems)}
	for range 3 {
		f.sites = append(f.sites, openSite(b, tempPath(b), f.config()))
	}
	require.NoError(b, f.sites[0].posts.Rebuild(b.Context(), engine.Slice(f.posts)))
	f.catchUp(b)
	return f
}

func (f *benchFleet) catchUp(b *testing.B) {
	for _, s := range f.sites {
		require.NoError(b, s.caughtUp().db.Sync())
	}
}

func reportPercentiles(b *testing.B, name string, times []time.Duration) {
	slices.Sort(times)
	b.ReportMetric(times[len(times)/2].Seconds()*1e3, name+"-p50-ms")
	b.ReportMetric(times[len(times)*99/100].Seconds()*1e3, name+"-p99-ms")
}

// write runs b.N transactions from some writers spread over the servers, until all have applied them.
// Beside them, it times how long after a write has returned on one server another shows it.
func (f *benchFleet) write(b *testing.B, writers, items int) {
	var left atomic.Int64
	var group sync.WaitGroup
	left.Store(int64(b.N))
	times, lags := make([]time.Duration, b.N), []time.Duration{}
	for i := range writers {
		s := f.sites[i%3]
		group.Go(func() {
			for n := left.Add(-1); n >= 0; n = left.Add(-1) {
				start, first := time.Now(), rand.IntN(benchItems-items)
				if items == 1 {
					assert.NoError(b, s.like(first+1))
				} else {
					assert.NoError(b, s.posts.Put(f.posts[first:first+items]...))
				}
				if times[n] = time.Since(start); i == 0 {
					returned := time.Now()
					assert.NoError(b, f.sites[1].shared.Wait(b.Context(), s.shared.Position()))
					lags = append(lags, time.Since(returned))
				}
			}
		})
	}
	group.Wait()
	for _, s := range f.sites {
		s.caughtUp()
	}
	b.ReportMetric(float64(b.N*items)/b.Elapsed().Seconds(), "items/s")
	if reportPercentiles(b, "write", times); len(lags) > 0 {
		reportPercentiles(b, "lag", lags)
	}
}

func BenchmarkWrites(b *testing.B) {
	for _, syncAlways := range []bool{false, true} {
		b.Run(fmt.Sprint("sync=", syncAlways), func(b *testing.B) {
			f := startFleet(b, syncAlways)
			b.Run("add/writers=1", func(b *testing.B) { f.write(b, 1, 1) })
			b.Run("add/writers=64", func(b *testing.B) { f.write(b, 64, 1) })
			b.Run("put1000/writers=3", func(b *testing.B) { f.write(b, 3, 1000) })
		})
	}
}

func BenchmarkMillion(b *testing.B) {
	f := startFleet(b, false)
	alone := defineSite(b, engine.OpenMemory())
	require.NoError(b, alone.posts.Rebuild(b.Context(), engine.Slice(f.posts)))
	q := engine.Query{Where: engine.Is("topic", "topic 3"), Order: engine.Desc("likes")}
	for name, s := range map[string]*site{"find/alone": alone, "find/replica": f.sites[2]} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := s.posts.Find(b.Context(), q); err != nil {
					b.Fatal(err)
				}
			}
		})
	}

	join := func(b *testing.B) {
		for b.Loop() {
			s := openSite(b, tempPath(b), f.config())
			b.StopTimer()
			require.Equal(b, benchItems, s.db.Stats().Collections[0].Items)
			require.NoError(b, s.db.Close())
			b.StartTimer()
		}
		b.ReportMetric(float64(f.sites[0].db.Stats().Collections[0].SnapshotBytes)/1e6, "snapshot-MB")
	}
	require.NoError(b, f.sites[0].shared.Trim(b.Context()))
	b.Run("join", join)
	var tail sync.WaitGroup
	for i := range 50 {
		tail.Go(func() {
			for range 1000 {
				assert.NoError(b, f.sites[i%3].like(1+rand.IntN(benchItems)))
			}
		})
	}
	tail.Wait()
	f.catchUp(b)
	b.Run("join/tail=50000", join)

	b.Run("rebuild", func(b *testing.B) {
		var longest time.Duration
		for b.Loop() {
			done := make(chan error, 1)
			go func() { done <- f.sites[0].posts.Rebuild(b.Context(), engine.Slice(f.posts)) }()
			for last := false; !last; time.Sleep(10 * time.Millisecond) {
				start := time.Now()
				last = len(done) > 0
				require.NoError(b, f.sites[1].like(1))
				longest = max(longest, time.Since(start))
			}
			require.NoError(b, <-done)
		}
		b.ReportMetric(longest.Seconds()*1e3, "longest-write-ms")
	})
}
