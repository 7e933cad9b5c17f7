package main

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// samples are the times of single calls, in ascending order.
type samples []time.Duration

func (s samples) median() time.Duration { return s[len(s)/2] }

func (s samples) p99() time.Duration { return s[len(s)*99/100] }

// sample times a call again and again: at least five times, and until the run's time is spent.
func (r run) sample(call func() error) (samples, error) {
	all, err := r.compare(call)
	if err != nil {
		return nil, err
	}
	return all[0], nil
}

// compare samples several calls in five turns each, so that a slow spell of the machine meets them all.
func (r run) compare(calls ...func() error) ([]samples, error) {
	const turns = 5
	all := make([]samples, len(calls))
	runtime.GC()
	for range turns {
		for i, call := range calls {
			for end := time.Now().Add(r.time / turns); ; {
				took, err := timed(call)
				if err != nil {
					return nil, err
				}
				if all[i] = append(all[i], took); time.Now().After(end) {
					break
				}
			}
		}
	}
	for _, s := range all {
		slices.Sort(s)
	}
	return all, nil
}

// A contender is one system's way to an answer that is a list of numbers.
type contender func() ([]int64, error)

// race checks that every contender gives the answer of the first, which is ours, and prints their times.
func (r run) race(name string, contenders ...contender) error {
	var want []int64
	var calls []func() error
	for i, c := range contenders {
		got, err := c()
		if i == 0 {
			want = got
		}
		if err != nil || !slices.Equal(want, got) {
			return errors.Join(err, fmt.Errorf("%s: system %d answers %v, and we %v", name, i, got, want))
		}
		calls = append(calls, func() error {
			_, err := c()
			return err
		})
	}
	times, err := r.compare(calls...)
	if err == nil {
		r.row(append([]string{name}, comparison(times)...)...)
	}
	return err
}

func commas[N int | int64](numbers []N) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(numbers), "[]"), " ", ",")
}

func timed(call func() error) (time.Duration, error) {
	start := time.Now()
	err := call()
	return time.Since(start), err
}

// heapGrowth returns how much more heap is live after build than before.
func heapGrowth(build func() error) (int64, error) {
	live := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // the second empties the pools
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	before := live()
	err := build()
	return live() - before, err
}

func geometricMean(times []time.Duration) float64 {
	logs := 0.0
	for _, t := range times {
		logs += math.Log(float64(t))
	}
	return math.Exp(logs / float64(len(times)))
}

func ratio(theirs, ours time.Duration) float64 { return float64(theirs) / float64(ours) }

// figure writes a number to about three digits.
func figure(v float64) string {
	switch {
	case v >= 100:
		return fmt.Sprintf("%.0f", v)
	case v >= 10:
		return fmt.Sprintf("%.1f", v)
	}
	return fmt.Sprintf("%.2f", v)
}

func duration(d time.Duration) string {
	switch {
	case d >= time.Second:
		return figure(d.Seconds()) + " s"
	case d >= time.Millisecond:
		return figure(d.Seconds()*1e3) + " ms"
	}
	return figure(d.Seconds()*1e6) + " µs"
}

// beside writes a peer's time, and how many times ours that is.
func beside(theirs, ours time.Duration) string {
	return fmt.Sprintf("%s (%s×)", duration(theirs), figure(ratio(theirs, ours)))
}

func (r run) header(cells ...string) {
	r.row(cells...)
	r.row(slices.Repeat([]string{"---"}, len(cells))...)
}

func (r run) row(cells ...string) { r.printf("| %s |\n", strings.Join(cells, " | ")) }

func thousands(n int) string { return message.NewPrinter(language.English).Sprint(n) }

// rate returns how often some goroutines make a call between them.
func (r run) rate(goroutines int, call func() error) (string, error) {
	var calls atomic.Int64
	var callers errgroup.Group
	start := time.Now()
	for range goroutines {
		callers.Go(func() (err error) {
			for ; err == nil && time.Since(start) < r.time; calls.Add(1) {
				err = call()
			}
			return err
		})
	}
	err := callers.Wait()
	return thousands(int(float64(calls.Load())/time.Since(start).Seconds())) + " a second", err
}
