package main

import (
	"context"
	"math/rand/v2"
	"sync"

	"github.com/shortlist/shortlist/engine"
)

// watchers measures what idle watchers of different tags cost a write, and in memory.
func watchers(ctx context.Context, r run) error {
	count := r.items / 100
	ids := make([]int, r.items)
	for id := range ids {
		ids[id] = id
	}
	// Two collections are alike but for the watchers. Writes go to the half of the tags that nobody watches.
	var collections [2]*engine.Collection[int, int]
	var adds, puts []func() error
	for i := range collections {
		c, err := engine.Define(engine.OpenMemory(), "items", func(id int) int { return id },
			engine.Tag("topic", func(id int) int { return id % (2 * count) }),
			engine.Number("score", func(id int) int { return id % 1000 }))
		if err != nil {
			return err
		}
		if err := c.Rebuild(ctx, engine.Slice(ids)); err != nil {
			return err
		}
		collections[i] = c
		unwatched := func() int { return rand.N(r.items/2)*2 + 1 }
		puts = append(puts, func() error { return c.Put(unwatched()) })
		adds = append(adds, func() error {
			return c.Update(func(tx *engine.Tx[int, int]) error { return tx.Add(unwatched(), "score", 1) })
		})
	}

	ctx, stop := context.WithCancel(ctx)
	var running sync.WaitGroup
	defer running.Wait()
	defer stop()
	goroutines, _ := heapGrowth(func() error {
		for range count {
			running.Go(func() { <-ctx.Done() })
		}
		return nil
	})
	bytes, err := heapGrowth(func() error {
		first := make(chan error)
		for i := range count {
			running.Go(func() {
				for _, err := range collections[1].Watch(ctx, engine.Query{Where: engine.Is("topic", 2*i), Order: engine.Desc("score")}) {
					first <- err
				}
			})
			if err := <-first; err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}

	r.header("Write", "No watchers", "p99", thousands(count)+" idle watchers")
	for i, calls := range [][]func() error{adds, puts} {
		times, err := r.compare(calls...)
		if err != nil {
			return err
		}
		r.row(append([]string{[]string{"Add", "Put"}[i]}, timeCells(times)...)...)
	}
	r.printf("\nA watcher holds %s bytes more heap than an idle goroutine.\n", thousands(int(bytes-goroutines)/count))
	return nil
}
