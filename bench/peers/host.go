package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"runtime"
	"runtime/metrics"
	"sync"
	"testing"
	"time"

	"github.com/shortlist/shortlist/bench/internal/workload"
	"github.com/shortlist/shortlist/engine"
)

// host measures the index's effect on the process that embeds it: throughput, garbage collection and
// peak memory.
func host(ctx context.Context, r run) (err error) {
	collect := func() error {
		runtime.GC()
		return nil
	}
	gcWithoutIndex, err := r.sample(collect)
	if err != nil {
		return err
	}
	s := &storageRun{run: r, path: filepath.Join(r.dir, "index.db")}
	if err := s.open(); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.db.Close()) }()
	rebuild := func() error { return s.index.Rebuild(ctx, workload.PetitionSource(r.items)) }
	resident, err := heapGrowth(rebuild)
	if err != nil {
		return err
	}
	gcWithIndex, err := r.sample(collect)
	if err != nil {
		return err
	}

	r.header("Measure", "Shortlist")
	if err := r.mixedReads(ctx, s.index); err != nil {
		return err
	}
	r.row("A whole garbage collection, with the index and without", formatDuration(gcWithIndex.median())+" and "+formatDuration(gcWithoutIndex.median()))
	// held is the heap that is in use before the work starts and that counts towards its peak.
	peakRow := func(name string, held int64, work func() error) error {
		peak, err := peakGrowth(work)
		r.row(name, fmt.Sprintf("%s (%s× the index)", megabytes(held+peak), formatNumber(float64(held+peak)/float64(resident))))
		return err
	}
	if err := peakRow("Peak heap in a rebuild, the old index included", resident, rebuild); err != nil {
		return err
	}
	if err := s.db.Close(); err != nil {
		return err
	}
	// Drop the references to the closed index, so that it is collected before the restore is measured.
	s.db = engine.OpenMemory()
	s.index = nil
	return peakRow("Peak heap in a restore", 0, func() error { return s.open() })
}

// mixedReads prints the throughput and the allocations of queries whose values keep changing.
func (r run) mixedReads(ctx context.Context, c *petitionIndex) (err error) {
	var queries []pageQuery
	for _, shape := range workload.Mixed(10_000) {
		queries = append(queries, indexQuery(ctx, c, shape.Query()))
	}
	query := func() error { return queries[rand.IntN(len(queries))].call() }
	for _, goroutines := range []int{1, 2} {
		rate, err := r.rate(goroutines, query)
		if err != nil {
			return err
		}
		r.row(fmt.Sprintf("Mixed queries, %d at a time", goroutines), rate)
	}
	allocations := testing.AllocsPerRun(1000, func() { err = errors.Join(err, query()) })
	r.row("Allocations a `Find`", fmt.Sprint(allocations))
	return err
}

// peakGrowth returns how far above its start the heap rises during some work, garbage included.
func peakGrowth(work func() error) (peak int64, err error) {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	heap := func() int64 {
		metrics.Read(sample)
		return int64(sample[0].Value.Uint64())
	}
	runtime.GC()
	runtime.GC() // It takes a second collection to empty every sync.Pool.
	before := heap()
	done := make(chan struct{})
	var watcher sync.WaitGroup
	watcher.Go(func() {
		ended := false
		for !ended {
			select {
			case <-done:
				ended = true
			case <-time.After(time.Millisecond):
			}
			peak = max(peak, heap()-before)
		}
	})
	err = work()
	close(done)
	watcher.Wait()
	return peak, err
}
