package main

import (
	"context"
	"fmt"
	"iter"
	"math/rand/v2"
	"time"

	"github.com/shortlist/shortlist/engine"
)

const (
	eventsPerItem = 20
	secondsPerDay = 86400
	weekSeconds   = 7 * secondsPerDay
)

// A popular is an item with its events, each as its age in seconds.
type popular struct {
	id              int64
	locale, country int
	ages            []int32
	// week is the sum that its window of a week should have, for a plain number to be compared with.
	week int
}

// A popularity is the workload: events over 30 days, Zipf over the items.
type popularity struct {
	items  []popular
	random *rand.Rand
	zipf   *rand.Zipf
	ids    []int // by rank, so that popularity does not follow the id
}

func newPopularity(items int) *popularity {
	random := rand.New(rand.NewPCG(7, 7))
	w := &popularity{items: make([]popular, items), random: random, zipf: rand.NewZipf(random, 1.01, 10, uint64(items-1)), ids: random.Perm(items)}
	for id := range w.items {
		w.items[id] = popular{id: int64(id), locale: random.IntN(2), country: random.IntN(4)}
	}
	for range eventsPerItem * items {
		age := random.Int32N(30 * secondsPerDay)
		// None is near the end of the week, so the systems agree even if a step ends during the run.
		if age > weekSeconds-7200 && age < weekSeconds+7200 {
			continue
		}
		item := &w.items[w.pick()]
		item.ages = append(item.ages, age)
		if age < weekSeconds {
			item.week++
		}
	}
	return w
}

func (w *popularity) pick() int64 { return int64(w.ids[w.zipf.Uint64()]) }

// stepsWithEvents counts the pairs of an item and a step that has events: by ten minutes for a day, and by the hour.
func (w *popularity) stepsWithEvents(now time.Time) (pairs int) {
	seen := map[[2]int64]bool{}
	for _, item := range w.items {
		clear(seen)
		for _, age := range item.ages {
			at := now.Unix() - int64(age)
			seen[[2]int64{3600, at / 3600}] = true
			if age < secondsPerDay {
				seen[[2]int64{600, at / 600}] = true
			}
		}
		pairs += len(seen)
	}
	return pairs
}

// build indexes the workload on a clock whose hour has some length. A short one lets expiry be watched.
func (w *popularity) build(ctx context.Context, db *engine.DB, now time.Time, hour time.Duration) (*engine.Collection[popular, int64], error) {
	events := func(p popular) iter.Seq2[time.Time, int] {
		return func(yield func(time.Time, int) bool) {
			for _, age := range p.ages {
				if !yield(now.Add(-time.Duration(age)*(hour/3600)), 1) {
					return
				}
			}
		}
	}
	c, err := engine.Define(db, "popular", func(p popular) int64 { return p.id },
		engine.Tag("locale", func(p popular) int { return p.locale }),
		engine.Tag("country", func(p popular) int { return p.country }),
		engine.Number("number", func(p popular) int { return p.week }),
		engine.Counter("votes", events,
			engine.Window("day", 24*hour, hour/6), engine.Window("week", 7*24*hour, hour), engine.Window("month", 30*24*hour, hour),
			engine.Decay("hot", 6*hour)),
	)
	if err != nil {
		return nil, err
	}
	return c, c.Rebuild(ctx, engine.Slice(w.items))
}

var inTwoTags = engine.And(engine.Is("locale", 0), engine.Is("country", 0))

// counters measures lists by a window and a decay, recording events, and expiry.
func counters(ctx context.Context, r run) error {
	w := newPopularity(r.items)
	now := time.Now()
	db := engine.OpenMemory()
	defer func() { _ = db.Close() }()
	c, err := w.build(ctx, db, now, time.Hour)
	if err != nil {
		return err
	}
	for _, f := range db.Stats().Collections[0].Fields {
		if f.Name == "votes" {
			pairs := w.stepsWithEvents(now)
			r.printf("The counter holds %s bytes for each of %s pairs of an item and a step.\n\n", formatNumber(float64(f.Bytes)/float64(pairs)), thousands(pairs))
		}
	}
	if err := r.timeTopOfWeek(ctx, w, c); err != nil {
		return err
	}
	if err := r.timeOrders(ctx, c); err != nil {
		return err
	}
	if err := r.timeRecords(w, c); err != nil {
		return err
	}
	return r.timeExpiry(ctx, w)
}

// timeTopOfWeek compares the 20 highest counts, since the systems break ties differently.
func (r run) timeTopOfWeek(ctx context.Context, w *popularity, c *engine.Collection[popular, int64]) error {
	names := []string{"Query", "Shortlist", "p99"}
	queries := []intsQuery{func() ([]int64, error) {
		page, err := c.Find(ctx, engine.Query{Where: inTwoTags, Order: engine.Desc("week")})
		for i, id := range page.IDs {
			page.IDs[i] = int64(w.items[id].week)
		}
		return page.IDs, err
	}}
	if r.hasPeer("redis") {
		server, err := startRedis(ctx, r.dir)
		if err != nil {
			return err
		}
		defer server.stop()
		if err := w.loadRedis(ctx, server); err != nil {
			return err
		}
		names = append(names, "Redis")
		queries = append(queries, func() ([]int64, error) { return topOfWeekRedis(ctx, server) })
	}
	if r.hasPeer("postgres") {
		server, err := startPostgres(ctx, r.dir)
		if err != nil {
			return err
		}
		defer server.stop()
		if err := w.loadPostgres(ctx, server); err != nil {
			return err
		}
		names = append(names, "PostgreSQL")
		queries = append(queries, func() ([]int64, error) { return topOfWeekPostgres(ctx, server) })
	}
	r.header(names...)
	return r.checkAndTime("Top 20 of the week in two tags", queries...)
}

func (r run) timeOrders(ctx context.Context, c *engine.Collection[popular, int64]) error {
	var calls []func() error
	for _, field := range []string{"number", "week", "hot"} {
		q := engine.Query{Where: inTwoTags, Order: engine.Desc(field)}
		calls = append(calls, func() error {
			_, err := c.Find(ctx, q)
			return err
		})
	}
	times, err := r.compare(calls...)
	if err != nil {
		return err
	}
	r.printf("\n")
	r.header("Order", "A number", "p99", "A window", "A decay")
	r.row(append([]string{"20 ids and the total"}, timeCells(times)...)...)
	return nil
}

func (r run) timeRecords(w *popularity, c *engine.Collection[popular, int64]) error {
	type tx = engine.Tx[popular, int64]
	r.printf("\n")
	r.header("Writes in a transaction", "Add", "p99", "Record")
	for _, size := range []int{1, 1000} {
		batch := func(write func(*tx) error) func() error {
			return func() error {
				return c.Update(func(t *tx) (err error) {
					for i := 0; i < size && err == nil; i++ {
						err = write(t)
					}
					return err
				})
			}
		}
		now := time.Now()
		times, err := r.compare(
			batch(func(t *tx) error { return t.Add(w.pick(), "number", 1) }),
			batch(func(t *tx) error { return t.Record(w.pick(), "votes", now, 1) }),
		)
		if err != nil {
			return err
		}
		r.row(append([]string{fmt.Sprint(size)}, timeCells(times)...)...)
	}
	return nil
}

// timeExpiry writes through three short hours, each of which expires as much as a real one.
func (r run) timeExpiry(ctx context.Context, w *popularity) error {
	hour := 9 * r.time.Round(time.Millisecond)
	db := engine.OpenMemory()
	defer func() { _ = db.Close() }()
	c, err := w.build(ctx, db, time.Now().Add(-3*hour), hour) // by when the gap at the end of the week has passed
	if err != nil {
		return err
	}
	add := func() error {
		return c.Update(func(tx *engine.Tx[popular, int64]) error { return tx.Add(w.pick(), "number", 1) })
	}
	if err := add(); err != nil { // It expires whatever fell due during the build.
		return err
	}
	var longest time.Duration
	for end := time.Now().Add(3 * hour); time.Now().Before(end); time.Sleep(time.Millisecond) {
		took, err := timed(add)
		if err != nil {
			return err
		}
		longest = max(longest, took)
	}
	r.printf("\nThe longest write during three hourly expiries took %s.\n", formatDuration(longest))
	return nil
}
