// Command cliffs looks for queries on which the planner does badly. It times thousands of random ones,
// as planned and with each plan forced, and prints how far the planner's choice was from the best:
//
//	go run ./engine/internal/cliffs [-items N] [-queries N] [-seed N] [-worst N]
//
// With -sweep it instead measures what each number in package tuning is worth.
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"os/signal"
	"slices"
	"strings"
	"time"
)

type settings struct {
	items, queries, worst int
	seed                  uint64
	sweep                 bool
}

func main() {
	var s settings
	flag.IntVar(&s.items, "items", 1_000_000, "items in the collection")
	flag.IntVar(&s.queries, "queries", 3000, "random queries")
	flag.Uint64Var(&s.seed, "seed", 1, "seed of the queries")
	flag.IntVar(&s.worst, "worst", 5, "worst queries to explain")
	flag.BoolVar(&s.sweep, "sweep", false, "halve and double each tuning number")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, s, os.Stdout)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "cliffs:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, s settings, out io.Writer) error {
	if s.items < 1000 || s.queries < 1 || s.worst < 0 {
		return fmt.Errorf("it needs at least 1,000 items and one query, and -worst cannot be negative")
	}
	switch {
	case !s.sweep:
		return hunt(ctx, s, out)
	case len(numbers) == 0:
		return rerunWithVariables(ctx, out)
	}
	return sweep(ctx, s, numbers, out)
}

// hunt times the random queries, and writes a summary followed by the plans of the worst ones.
func hunt(ctx context.Context, s settings, out io.Writer) error {
	view, err := build(ctx, s.items)
	if err != nil {
		return err
	}
	maker := newQueryMaker(s.items, s.seed)
	trials := make([]trial, s.queries)
	for i := range trials {
		t := &trials[i]
		t.query, err = maker.next(ctx, view)
		if err != nil {
			return fmt.Errorf("%s: %w", t.query, err)
		}
		err = t.run(ctx, view)
		if err != nil {
			return fmt.Errorf("%s: %w", t.query, err)
		}
	}
	slices.SortFunc(trials, func(a, b trial) int { return cmp.Compare(b.slowdown(), a.slowdown()) })

	var report strings.Builder
	summarize(&report, s, trials)
	for _, t := range trials[:min(s.worst, len(trials))] {
		explanation, err := view.Explain(ctx, t.Query)
		if err != nil {
			return err
		}
		fmt.Fprintf(&report, "\n%.1f×: %s\n", t.slowdown(), t.query)
		for _, plan := range slices.Sorted(maps.Keys(t.times)) {
			fmt.Fprintf(&report, "%s %s; ", plan, t.times[plan].Round(100*time.Nanosecond))
		}
		fmt.Fprintf(&report, "\n%s\n", explanation)
	}
	_, err = io.WriteString(out, report.String())
	return err
}

// summarize writes a table of the trials' slowdowns and times. The trials must be sorted worst first.
func summarize(report *strings.Builder, s settings, trials []trial) {
	within := 0 // the trials within 2× of their best plan
	times := make([]time.Duration, len(trials))
	for i, t := range trials {
		times[i] = t.times[chosen]
		if t.slowdown() <= 2 {
			within++
		}
	}
	slices.Sort(times)
	n := len(trials)
	fmt.Fprintf(report, "%d queries on %d items, seed %d: %.1f%% within 2× of the best plan.\n\n", n, s.items, s.seed, 100*float64(within)/float64(n))
	fmt.Fprintf(report, "| | Median | p99 | Worst |\n| --- | --- | --- | --- |\n")
	fmt.Fprintf(report, "| Against the best plan | %.2f× | %.2f× | %.2f× |\n", trials[n/2].slowdown(), trials[n/100].slowdown(), trials[0].slowdown())
	fmt.Fprintf(report, "| Time | %d µs | %d µs | %d µs |\n", times[n/2].Microseconds(), times[n*99/100].Microseconds(), times[n-1].Microseconds())
}
