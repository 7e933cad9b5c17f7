//go:build unix

package mirrortest

import (
	"context"
	"fmt"
	"math/rand/v2"
	"runtime"
	"runtime/metrics"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/shortlist/shortlist/engine"
)

const benchPosts = 1_000_000

// BenchmarkFollowing measures each cost beside the one that it is compared with, in turns. Run it with
// -benchtime 1x: each part takes its own samples, and reports their medians.
func BenchmarkFollowing(b *testing.B) {
	for _, k := range []kind{replication, postgresTriggers} {
		b.Run(string(k), func(b *testing.B) {
			d := ownDatabase(b, k, "fsync=on", "shared_buffers=512MB", "max_wal_size=8GB", "jit=off")
			d.run(
				fmt.Sprintf(`INSERT INTO posts SELECT n, 'title ' || n %% 1000, n * 7919 %% 100000, 1 + n %% 2 FROM generate_series(4::bigint, %d) n`, benchPosts),
				`INSERT INTO post_tags SELECT id, 'tag ' || id % 100 FROM posts WHERE id > 3`,
				`VACUUM ANALYZE`, `CHECKPOINT`,
			)
			s := d.startSite()
			b.Run("commit", func(b *testing.B) { benchmarkCommits(b, s) })
			b.Run("restart", func(b *testing.B) { benchmarkRestarts(b, s) })
			b.Run("commit with no loss window", func(b *testing.B) {
				s.stop()
				var err error
				s.index, err = engine.Open(s.path)
				require.NoError(b, err)
				benchmarkCommits(b, s.start())
				s.stop()
				s.start()
			})
			b.Run("bulk", func(b *testing.B) { benchmarkBulkUpdates(b, s) })
		})
	}
}

func timed(run func()) time.Duration {
	start := time.Now()
	run()
	return time.Since(start)
}

func median(samples []time.Duration) time.Duration {
	slices.Sort(samples)
	return samples[len(samples)/2]
}

func reportBeside(b *testing.B, name string, samples []time.Duration, baseName string, base []time.Duration) {
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(samples).Seconds()*1000, name+"-ms")
	b.ReportMetric(median(base).Seconds()*1000, baseName+"-ms")
	b.ReportMetric(float64(median(samples))/float64(median(base)), "ratio")
}

// benchmarkCommits commits 500 times a second, and times each from its return until a query shows it.
func benchmarkCommits(b *testing.B, s *site) {
	const commits, every = 2500, 2 * time.Millisecond
	type written struct {
		id, score int64
		at        time.Time
	}
	var reads, delays []time.Duration
	var writing time.Duration
	for range 5 {
		for range commits / 5 {
			ids := []int64{1 + rand.Int64N(benchPosts)}
			reads = append(reads, timed(func() { require.Len(b, collect(b, s.config.ByID(b.Context(), ids)), 1) }))
		}

		start := time.Now()
		pending := make(chan written, commits)
		go func() {
			defer close(pending)
			for i := range commits / 5 {
				time.Sleep(time.Until(start.Add(time.Duration(i) * every)))
				w := written{id: 1 + rand.Int64N(benchPosts), score: time.Now().UnixNano()}
				if _, err := s.database.Exec(`UPDATE posts SET score = $1 WHERE id = $2`, w.score, w.id); err != nil {
					b.Error(err)
					return
				}
				w.at = time.Now()
				pending <- w
			}
			writing += time.Since(start)
		}()
		for w := range pending {
			for where := engine.And(engine.IDs(w.id), engine.AtLeast("score", w.score)); ; nap() {
				count, err := s.posts.Count(b.Context(), where)
				require.NoError(b, err)
				if count == 1 {
					break
				}
			}
			delays = append(delays, time.Since(w.at))
		}
	}
	reportBeside(b, "delay", delays, "ByID", reads)
	b.ReportMetric(delays[len(delays)*99/100].Seconds()*1000, "p99-ms")
	b.ReportMetric(commits/writing.Seconds(), "commits/s")
}

// nap waits for about 20 µs. Go's own timers can add a millisecond, and spinning would take a core from the server.
func nap() {
	_, _ = unix.Select(0, nil, nil, nil, &unix.Timeval{Usec: 20}) // An interrupted nap is only shorter.
}

func benchmarkRestarts(b *testing.B, s *site) {
	var restores, restarts []time.Duration
	for range 7 {
		s.catchUp()
		s.stop()
		for range 100 {
			s.database.run(fmt.Sprintf(`UPDATE posts SET score = 0 WHERE id = %d`, 1+rand.IntN(benchPosts)))
		}
		runtime.GC()
		var index *engine.DB
		restores = append(restores, timed(func() {
			var err error
			index, err = engine.Open(s.path)
			require.NoError(b, err)
		}))
		require.NoError(b, index.Close())
		runtime.GC()
		restarts = append(restarts, timed(func() { s.start().catchUp() }))
	}
	reportBeside(b, "restart", restarts, "restore", restores)
}

// benchmarkBulkUpdates times an update of every row from its commit until the index has it.
func benchmarkBulkUpdates(b *testing.B, s *site) {
	var rebuilds, updates []time.Duration
	var rebuildPeak, updatePeak uint64
	for range 3 {
		runtime.GC()
		s.database.run(`UPDATE posts SET score = score + 1`)
		updatePeak = max(updatePeak, peakHeap(func() { updates = append(updates, timed(s.catchUp)) }))
		s.database.run(`VACUUM posts`, `CHECKPOINT`)
		runtime.GC()
		rebuildPeak = max(rebuildPeak, peakHeap(func() {
			rebuilds = append(rebuilds, timed(func() { require.NoError(b, s.posts.Rebuild(b.Context(), s.config.All(b.Context()))) }))
		}))
	}
	reportBeside(b, "update", updates, "rebuild", rebuilds)
	b.ReportMetric(float64(updatePeak>>20), "update-MiB")
	b.ReportMetric(float64(rebuildPeak>>20), "rebuild-MiB")
}

// peakHeap returns the most live heap that any collection found during a call.
func peakHeap(run func()) (peak uint64) {
	ctx, stop := context.WithCancel(context.Background())
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		for ; ctx.Err() == nil; time.Sleep(10 * time.Millisecond) {
			metrics.Read(sample)
			peak = max(peak, sample[0].Value.Uint64())
		}
	}()
	run()
	stop()
	<-stopped
	return peak
}
