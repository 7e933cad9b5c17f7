// Command peers runs Shortlist's workloads beside other systems, checks that the answers agree, and
// prints times and ratios as Markdown:
//
//	go run -C bench/peers -tags sqlite_fts5 . [-items N] [-time D] [-peers LIST] [-chart FILE] [workload ...]
//
// It needs a C compiler, redis-server and meilisearch on the PATH, and PostgreSQL's initdb there or where Debian puts it.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"time"
)

// A run holds the settings of one invocation.
type run struct {
	out   io.Writer
	dir   string        // for sockets and database files
	items int           // scales every workload
	time  time.Duration // spent on each measurement
	peers []string      // the systems to compare with
	chart string        // the file to draw the list results in, if any
}

var allPeers = []string{"redis", "sqlite", "bleve", "duckdb", "postgres", "meilisearch"}

func (r run) hasPeer(peer string) bool { return slices.Contains(r.peers, peer) }

// A job is a workload that can be named on the command line.
type job struct {
	name  string
	needs string // a peer without which the workload is skipped, if any
	work  func(context.Context, run) error
}

var jobs = []job{
	{"lists", "", lists},
	{"conditions", "", conditions},
	{"scale", "", scale},
	{"host", "", host},
	{"storage", "redis", storage},
	{"search", "sqlite", search},
	{"ranked", "", ranked},
	{"places", "", nearby},
	{"facets", "", facets},
	{"feeds", "sqlite", feeds},
	{"fanout", "redis", fanout},
	{"surveys", "", surveys},
	{"weighted", "", weightedSurveys},
	{"counters", "", counters},
	{"watchers", "", watchers},
}

func main() {
	r := run{out: os.Stdout}
	flag.IntVar(&r.items, "items", 1_000_000, "items in the list workload; the others scale with it")
	flag.DurationVar(&r.time, "time", time.Second, "time to spend on each measurement")
	flag.StringVar(&r.chart, "chart", "", "draw the list results in this .svg or .png `file`")
	peers := flag.String("peers", strings.Join(allPeers, ","), "the peers to run beside; empty for none")
	flag.Parse()
	r.peers = strings.FieldsFunc(*peers, func(c rune) bool { return c == ',' || c == ' ' })
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := r.all(ctx, flag.Args())
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "peers:", err)
		os.Exit(1)
	}
}

// all runs the named workloads, or every workload if names is empty.
func (r run) all(ctx context.Context, names []string) error {
	const fewestItems = 10_000
	var known []string
	for _, j := range jobs {
		known = append(known, j.name)
	}
	if err := errors.Join(checkKnown("workload", names, known), checkKnown("peer", r.peers, allPeers)); err != nil {
		return err
	}
	if r.items < fewestItems {
		return fmt.Errorf("the workloads need at least %d items", fewestItems)
	}
	r.printf("%s, %s/%s, %d processors\n", runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	for _, j := range jobs {
		selected := len(names) == 0 || slices.Contains(names, j.name)
		if !selected {
			continue
		}
		if err := r.do(ctx, j); err != nil {
			return fmt.Errorf("%s: %w", j.name, err)
		}
	}
	return nil
}

// checkKnown returns an error for the first given name that is not a known one.
func checkKnown(kind string, given, known []string) error {
	for _, name := range given {
		if !slices.Contains(known, name) {
			return fmt.Errorf("no %s %q; there are %s", kind, name, strings.Join(known, ", "))
		}
	}
	return nil
}

// do prints a job's heading, and runs the job in a temporary folder.
func (r run) do(ctx context.Context, j job) (err error) {
	r.printf("\n## %s\n\n", j.name)
	if j.needs != "" && !r.hasPeer(j.needs) {
		r.printf("Left out: it needs %s among the peers.\n", j.needs)
		return nil
	}
	r.dir, err = os.MkdirTemp("", "peers")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(r.dir)) }()
	return j.work(ctx, r)
}

func (r run) printf(format string, args ...any) { _, _ = fmt.Fprintf(r.out, format, args...) }
