// Command soak reads, writes and rebuilds one database file for a while, checks the answers against a
// model, and fails if the heap, the file or the goroutines keep growing:
//
//	go run ./bench/soak
//
// The number of items stays constant, while old ids, tag values and users are continually replaced by
// new ones. Anything that the database fails to release for the old ones therefore shows as growth.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"time"
)

// A config holds a run's settings. The length is in steps, each one write transaction, and not in
// time, so that a slow machine makes the same writes as a fast one.
type config struct {
	items   int64
	steps   int64
	pause   time.Duration // between steps; the other activities wait twice as long
	rebuild time.Duration // between rebuilds
}

func main() {
	const pause = 40 * time.Millisecond
	length := flag.Duration("length", 10*time.Minute, "how long to run; the items should all be replaced, at 1,000 a second, within the first third")
	items := flag.Int64("items", 100_000, "how many items there are at any time")
	rebuild := flag.Duration("rebuild", 90*time.Second, "the time between rebuilds; make it longer than the run to find leaks that they clear")
	flag.Parse()
	c := config{items: *items, steps: int64(*length / pause), pause: pause, rebuild: *rebuild}
	if err := soakAndCheck(c); err != nil {
		fmt.Fprintln(os.Stderr, "soak:", err)
		os.Exit(1)
	}
}

func soakAndCheck(c config) (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	folder, err := os.MkdirTemp("", "soak")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()

	reports, err := run(ctx, c, filepath.Join(folder, "soak.db"), os.Stdout)
	if err != nil {
		return err
	}
	if err := checkNoGrowth(reports); err != nil {
		return err
	}
	fmt.Println("Every answer was right, also after a reopen. Heap, file and goroutines levelled off.")
	return nil
}
