package main

import (
	"context"
	"fmt"
	"runtime"
	"sync/atomic"
	"time"
)

const (
	reportCount      = 10
	samplesPerReport = 12
)

// A size is what must not keep growing.
type size struct{ heap, file, goroutines int64 }

func (s *soak) size() size {
	runtime.GC()
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	return size{int64(memory.HeapAlloc), s.db.Stats().FileBytes, int64(runtime.NumGoroutine())}
}

// background counts the database's own work from its statistics. Work that starts and ends between
// two looks may be missed.
type background struct {
	rebuilds, checkpoints, compactions atomic.Int64

	// At the last look.
	rebuilt, checkpointed time.Time
	compacting            bool
}

func (s *soak) watch(context.Context) error {
	stats := s.db.Stats()
	b, now := &s.background, stats.Collections[0]
	if !now.LastRebuild.Equal(b.rebuilt) {
		b.rebuilds.Add(1)
	}
	if !now.LastCheckpoint.Equal(b.checkpointed) {
		b.checkpoints.Add(1)
	}
	if now.Compacting && !b.compacting {
		b.compactions.Add(1)
	}
	b.rebuilt, b.checkpointed, b.compacting = now.LastRebuild, now.LastCheckpoint, now.Compacting
	return stats.LastError
}

// A report has the size during a tenth of the run, and the counts since its start.
type report struct {
	elapsed time.Duration
	size
	replaced, joined                   int64
	lists, feeds, hits, misses         int64
	rebuilds, checkpoints, compactions int64
}

// report takes the least heap and goroutines of the samples, since a rebuild or a compaction holds a
// second copy of the index for a moment. A leak raises that floor.
func (s *soak) report(elapsed time.Duration, samples []size) report {
	floor := samples[len(samples)-1]
	for _, sample := range samples {
		floor.heap, floor.goroutines = min(floor.heap, sample.heap), min(floor.goroutines, sample.goroutines)
	}
	cached, b := s.pages.Stats(), &s.background
	return report{
		elapsed: elapsed, size: floor, replaced: s.stepped.Load() * batch, joined: s.joined.Load(),
		lists: s.lists.Load(), feeds: s.feeds.Load(), hits: cached.Hits, misses: cached.Misses,
		rebuilds: b.rebuilds.Load(), checkpoints: b.checkpoints.Load(), compactions: b.compactions.Load(),
	}
}

const heading = "   time  heap MB  file MB  goroutines  replaced   users   lists   feeds    hits  misses  rebuilds  checkpoints  compactions"

func (r report) String() string {
	return fmt.Sprintf("%7s %8.2f %8.2f %11d %9d %7d %7d %7d %7d %7d %9d %12d %12d",
		r.elapsed.Round(time.Second), float64(r.heap)/1e6, float64(r.file)/1e6, r.goroutines,
		r.replaced, r.joined, r.lists, r.feeds, r.hits, r.misses, r.rebuilds, r.checkpoints, r.compactions)
}

// levelled fails if a size in the last three reports is over a tenth more than in all of the four
// before. The first three are left out, as the first items are being replaced.
func levelled(reports []report) error {
	peak := func(reports []report) (most size) {
		for _, r := range reports {
			most = size{max(most.heap, r.heap), max(most.file, r.file), max(most.goroutines, r.goroutines)}
		}
		return most
	}
	middle, last := peak(reports[3:7]), peak(reports[7:])
	grew := func(from, to int64) bool { return to > from+from/10 }
	switch {
	case grew(middle.heap, last.heap):
		return fmt.Errorf("the heap has not levelled off: it grew from %d to %d bytes", middle.heap, last.heap)
	case grew(middle.file, last.file):
		return fmt.Errorf("the file has not levelled off: it grew from %d to %d bytes", middle.file, last.file)
	case grew(middle.goroutines, last.goroutines):
		return fmt.Errorf("the goroutines have not levelled off: they grew from %d to %d", middle.goroutines, last.goroutines)
	}
	return nil
}
