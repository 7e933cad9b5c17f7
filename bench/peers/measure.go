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

// sample times a call repeatedly, at least five times and until the run's time is spent.
func (r run) sample(call func() error) (samples, error) {
	all, err := r.compare(call)
	if err != nil {
		return nil, err
	}
	return all[0], nil
}

// compare samples several calls. It interleaves them over five rounds, so that a period in which the
// machine is slow affects them all alike.
func (r run) compare(calls ...func() error) ([]samples, error) {
	const rounds = 5
	all := make([]samples, len(calls))
	runtime.GC()
	for range rounds {
		for i, call := range calls {
			end := time.Now().Add(r.time / rounds)
			for {
				took, err := timed(call)
				if err != nil {
					return nil, err
				}
				all[i] = append(all[i], took)
				if time.Now().After(end) {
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

// An intsQuery runs a query on one system, and returns the answer as a list of integers.
type intsQuery func() ([]int64, error)

// checkAndTime checks that every query gives the same answer as the first, which is Shortlist's. It then
// prints a table row of their times.
func (r run) checkAndTime(name string, queries ...intsQuery) error {
	var want []int64
	var calls []func() error
	for i, query := range queries {
		got, err := query()
		if i == 0 {
			want = got
		}
		if err != nil || !slices.Equal(want, got) {
			return errors.Join(err, fmt.Errorf("%s: system %d answers %v, and we %v", name, i, got, want))
		}
		calls = append(calls, func() error {
			_, err := query()
			return err
		})
	}
	times, err := r.compare(calls...)
	if err != nil {
		return err
	}
	r.row(append([]string{name}, timeCells(times)...)...)
	return nil
}

func joinWithCommas[N int | int64](numbers []N) string {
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
		runtime.GC() // It takes a second collection to empty every sync.Pool.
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

// geometricMeans prints the last row of a table with the columns name, matches, our time, p99 and the peers' times.
func (r run) geometricMeans(oursThenTheirs [][]time.Duration) {
	means := []string{"Geometric mean", "", "", ""}
	for _, theirs := range oursThenTheirs[1:] {
		means = append(means, formatNumber(geometricMean(theirs)/geometricMean(oursThenTheirs[0]))+"×")
	}
	r.row(means...)
}

func ratio(theirs, ours time.Duration) float64 { return float64(theirs) / float64(ours) }

// formatNumber formats a number with about three significant digits.
func formatNumber(v float64) string {
	switch {
	case v >= 100:
		return fmt.Sprintf("%.0f", v)
	case v >= 10:
		return fmt.Sprintf("%.1f", v)
	}
	return fmt.Sprintf("%.2f", v)
}

func formatDuration(d time.Duration) string {
	switch {
	case d >= time.Second:
		return formatNumber(d.Seconds()) + " s"
	case d >= time.Millisecond:
		return formatNumber(d.Seconds()*1e3) + " ms"
	}
	return formatNumber(d.Seconds()*1e6) + " µs"
}

// timeWithRatio formats a peer's time and its ratio to ours, as in "12.0 ms (3.00×)".
func timeWithRatio(theirs, ours time.Duration) string {
	return fmt.Sprintf("%s (%s×)", formatDuration(theirs), formatNumber(ratio(theirs, ours)))
}

func (r run) header(cells ...string) {
	r.row(cells...)
	r.row(slices.Repeat([]string{"---"}, len(cells))...)
}

func (r run) row(cells ...string) { r.printf("| %s |\n", strings.Join(cells, " | ")) }

func thousands(n int) string { return message.NewPrinter(language.English).Sprint(n) }

// rate makes a call in a loop on several goroutines, and returns the total calls a second as text.
func (r run) rate(goroutines int, call func() error) (string, error) {
	var calls atomic.Int64
	var callers errgroup.Group
	start := time.Now()
	for range goroutines {
		callers.Go(func() error {
			for time.Since(start) < r.time {
				if err := call(); err != nil {
					return err
				}
				calls.Add(1)
			}
			return nil
		})
	}
	err := callers.Wait()
	perSecond := float64(calls.Load()) / time.Since(start).Seconds()
	return thousands(int(perSecond)) + " a second", err
}
