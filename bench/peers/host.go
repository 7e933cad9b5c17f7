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

// host measures what the server around the index feels: throughput, garbage and memory.
func host(ctx context.Context, r run) (err error) {
	collect := func() error {
		runtime.GC()
		return nil
	}
	without, err := r.sample(collect)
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
	with, err := r.sample(collect)
	if err != nil {
		return err
	}

	r.header("Measure", "Shortlist")
	if err := r.reading(ctx, s.index); err != nil {
		return err
	}
	r.row("A whole garbage collection, with the index and without", duration(with.median())+" and "+duration(without.median()))
	peakRow := func(name string, held int64, work func() error) error {
		peak, err := peakGrowth(work)
		r.row(name, fmt.Sprintf("%s (%s× the index)", megabytes(held+peak), figure(float64(held+peak)/float64(resident))))
		return err
	}
	if err := peakRow("Peak heap in a rebuild, the old index included", resident, rebuild); err != nil {
		return err
	}
	if err := s.db.Close(); err != nil {
		return err
	}
	s.db, s.index = engine.OpenMemory(), nil
	return peakRow("Peak heap in a restore", 0, func() error { return s.open() })
}

// reading prints the throughput and the allocations of queries whose values keep changing.
func (r run) reading(ctx context.Context, c *petitionIndex) (err error) {
	var askers []asker
	for _, shape := range workload.Mixed(10_000) {
		askers = append(askers, askIndex(ctx, c, shape.Query()))
	}
	ask := func() error { return askers[rand.IntN(len(askers))].call() }
	for _, goroutines := range []int{1, 2} {
		rate, err := r.rate(goroutines, ask)
		if err != nil {
			return err
		}
		r.row(fmt.Sprintf("Mixed queries, %d at a time", goroutines), rate)
	}
	allocations := testing.AllocsPerRun(1000, func() { err = errors.Join(err, ask()) })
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
	runtime.GC() // the second empties the pools
	before, done := heap(), make(chan struct{})
	var watcher sync.WaitGroup
	watcher.Go(func() {
		for ended := false; !ended; peak = max(peak, heap()-before) {
			select {
			case <-done:
				ended = true
			case <-time.After(time.Millisecond):
			}
		}
	})
	err = work()
	close(done)
	watcher.Wait()
	return peak, err
}
