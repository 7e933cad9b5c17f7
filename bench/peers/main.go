// Command peers runs Shortlist's workloads beside other systems, checks that the answers agree, and
// prints times and ratios as Markdown:
//
//	go run -C bench/peers -tags sqlite_fts5 . [-items N] [-time D] [workload ...]
//
// It needs a C compiler, and redis-server on the PATH.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"time"
)

// A run is one invocation's settings.
type run struct {
	out   io.Writer
	dir   string        // for sockets and database files
	items int           // scales every workload
	time  time.Duration // spent on each measurement
}

var workloads = map[string]func(context.Context, run) error{
	"lists":   lists,
	"storage": storage,
	"search":  search,
	"facets":  facets,
	"feeds":   feeds,
	"fanout":  fanout,
	"surveys": surveys,
}

func main() {
	r := run{out: os.Stdout}
	flag.IntVar(&r.items, "items", 1_000_000, "items in the list workload; the others scale with it")
	flag.DurationVar(&r.time, "time", 2*time.Second, "time to spend on each measurement")
	flag.Parse()
	names := flag.Args()
	if len(names) == 0 {
		names = slices.Sorted(maps.Keys(workloads))
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	r.printf("%s, %s/%s, %d processors\n", runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	var err error
	for i := 0; i < len(names) && err == nil; i++ {
		err = r.workload(ctx, names[i])
	}
	if stop(); err != nil {
		fmt.Fprintln(os.Stderr, "peers:", err)
		os.Exit(1)
	}
}

func (r run) workload(ctx context.Context, name string) (err error) {
	work, known := workloads[name]
	if !known {
		return fmt.Errorf("no workload %q; there are %v", name, slices.Sorted(maps.Keys(workloads)))
	}
	if r.dir, err = os.MkdirTemp("", "peers"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(r.dir)) }()
	r.printf("\n## %s\n\n", name)
	return work(ctx, r)
}

func (r run) printf(format string, args ...any) { _, _ = fmt.Fprintf(r.out, format, args...) }
