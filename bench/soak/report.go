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
	sampleCount      = reportCount * samplesPerReport
)

// A size is one sample of the resources that must not keep growing. The heap and the file are in bytes.
type size struct{ heap, file, goroutines int64 }

func (s *soak) size() size {
	runtime.GC()
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	return size{heap: int64(memory.HeapAlloc), file: s.db.Stats().FileBytes, goroutines: int64(runtime.NumGoroutine())}
}

// background counts the database's background work by polling its statistics. Work that starts and
// ends between two polls may be missed.
type background struct {
	rebuilds, checkpoints, compactions atomic.Int64

	// These are the values at the last poll.
	rebuilt, checkpointed time.Time
	compacting            bool
}

func (s *soak) pollBackground(context.Context) error {
	stats := s.db.Stats()
	now := stats.Collections[0]
	b := &s.background
	if !now.LastRebuild.Equal(b.rebuilt) {
		b.rebuilds.Add(1)
	}
	if !now.LastCheckpoint.Equal(b.checkpointed) {
		b.checkpoints.Add(1)
	}
	if now.Compacting && !b.compacting {
		b.compactions.Add(1)
	}
	b.rebuilt = now.LastRebuild
	b.checkpointed = now.LastCheckpoint
	b.compacting = now.Compacting
	return stats.LastError
}

// A report has the size during a tenth of the run, and the counts since the run's start.
type report struct {
	elapsed time.Duration
	size
	replaced, joined                   int64
	lists, feeds, hits, misses         int64
	rebuilds, checkpoints, compactions int64
}

// report summarizes samples. It takes their minimum heap and goroutines, because a rebuild or a
// compaction briefly holds a second copy of the index, whereas a leak also raises the minimum.
func (s *soak) report(elapsed time.Duration, samples []size) report {
	lowest := samples[len(samples)-1]
	for _, sample := range samples {
		lowest.heap = min(lowest.heap, sample.heap)
		lowest.goroutines = min(lowest.goroutines, sample.goroutines)
	}
	cacheStats := s.pages.Stats()
	return report{
		elapsed:     elapsed,
		size:        lowest,
		replaced:    s.stepsDone.Load() * batch,
		joined:      s.joined.Load(),
		lists:       s.lists.Load(),
		feeds:       s.feeds.Load(),
		hits:        cacheStats.Hits,
		misses:      cacheStats.Misses,
		rebuilds:    s.background.rebuilds.Load(),
		checkpoints: s.background.checkpoints.Load(),
		compactions: s.background.compactions.Load(),
	}
}

const heading = "   time  heap MB  file MB  goroutines  replaced   users   lists   feeds    hits  misses  rebuilds  checkpoints  compactions"

func (r report) String() string {
	return fmt.Sprintf("%7s %8.2f %8.2f %11d %9d %7d %7d %7d %7d %7d %9d %12d %12d",
		r.elapsed.Round(time.Second), float64(r.heap)/1e6, float64(r.file)/1e6, r.goroutines,
		r.replaced, r.joined, r.lists, r.feeds, r.hits, r.misses, r.rebuilds, r.checkpoints, r.compactions)
}

// checkNoGrowth fails if a size's peak in the last three reports is more than 10% above its peak in
// the four before them. It ignores the first three, during which the initial items are being replaced.
func checkNoGrowth(reports []report) error {
	peak := func(reports []report) (most size) {
		for _, r := range reports {
			most.heap = max(most.heap, r.heap)
			most.file = max(most.file, r.file)
			most.goroutines = max(most.goroutines, r.goroutines)
		}
		return most
	}
	middle := peak(reports[3:7])
	last := peak(reports[7:])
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
