package engine_test

import (
	"context"
	"errors"
	"iter"
	"math"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/cache"
)

const oneDay = 24 * time.Hour

type votedCollection = engine.Collection[voted, int]

func viewsWith(scores ...engine.CounterScore) engine.Field[voted] {
	return engine.Counter[voted]("views", nil, scores...)
}

var dailyViews = viewsWith(engine.Window("daily", oneDay, time.Hour), engine.Decay("hot", 6*time.Hour))

func recordView(c *votedCollection, id int, at time.Time, amount int) error {
	return c.Update(func(tx *engine.Tx[voted, int]) error { return tx.Record(id, "views", at, amount) })
}

// firstValue returns an item's one value in a field, once any expiry that is due has run.
func firstValue(t *testing.T, db *engine.DB, field, id string) string {
	t.Helper()
	synctest.Wait()
	view, err := db.View("voted")
	require.NoError(t, err)
	values, err := view.Values(t.Context(), field, id)
	require.NoError(t, err)
	return values[0][0]
}

func idsBy(t *testing.T, c *votedCollection, order engine.Order) []int {
	t.Helper()
	return collect(t, c.All(t.Context(), engine.Query{Order: order}))
}

// A bubble's clock starts at midnight.
func TestAWindowForgetsWithNoWrites(t *testing.T) {
	for _, down := range []string{"never", "meanwhile", "then read-only"} {
		synctest.Test(t, func(t *testing.T) {
			path := tempPath(t)
			db := open(t, path)
			c := defineVoted(t, db, dailyViews)
			time.Sleep(9*time.Hour + 5*time.Minute)
			require.NoError(t, errors.Join(c.Put(voted{id: 1}), recordView(c, 1, time.Now(), 1)))
			time.Sleep(oneDay + 55*time.Minute - time.Microsecond)
			require.Equal(t, "1", firstValue(t, db, "daily", "1"))

			if down != "never" {
				require.NoError(t, db.Close())
			}
			time.Sleep(time.Microsecond)
			before := read(t, path)
			switch down {
			case "meanwhile":
				db = open(t, path)
			case "then read-only":
				db = open(t, path, engine.ReadOnly())
				defer func() { assert.Equal(t, before, read(t, path)) }()
			}
			require.Equal(t, "0", firstValue(t, db, "daily", "1"), down)
		})
	}
}

func TestAReadOnlyFileGoesOnExpiring(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := tempPath(t)
		db := open(t, path)
		c := defineVoted(t, db, dailyViews)
		require.NoError(t, errors.Join(c.Put(voted{id: 1}), recordView(c, 1, time.Now(), 1), db.Close()))
		db = open(t, path, engine.ReadOnly())
		require.Equal(t, "1", firstValue(t, db, "daily", "1"))
		time.Sleep(2 * oneDay)
		require.Equal(t, "0", firstValue(t, db, "daily", "1"))
	})
}

// Each bubble starts at the same time, so the second has a clock that has jumped back.
func TestAClockThatJumpsBackBringsNothingBack(t *testing.T) {
	path := tempPath(t)
	synctest.Test(t, func(t *testing.T) {
		c := defineVoted(t, open(t, path), dailyViews)
		require.NoError(t, errors.Join(c.Put(voted{id: 1}), recordView(c, 1, time.Now(), 1)))
		time.Sleep(2 * oneDay)
	})
	synctest.Test(t, func(t *testing.T) {
		db := open(t, path)
		require.NoError(t, recordView(defineVoted(t, db, dailyViews), 1, time.Now().Add(-time.Hour), 1))
		require.Equal(t, "0", firstValue(t, db, "daily", "1"))
	})
}

func TestExpiryDropsNoFieldAndWaitsForNoLog(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		log := new(sharedLog)
		writer := log.join(t, "")
		c := defineVoted(t, writer.db, votedFields(true)...)
		require.NoError(t, errors.Join(c.Put(voted{id: 1, topic: 7}), recordView(c, 1, time.Now(), 1), writer.db.Close()))

		time.Sleep(2 * oneDay)
		other := log.join(t, "")
		defer func() { require.NoError(t, other.db.Close()) }()
		catchUp(t, other)
		other.cut = errors.New("away")
		defineVoted(t, other.db, viewsWith(engine.Window("daily", oneDay, 10*time.Minute)))
		require.Equal(t, "1", firstValue(t, other.db, "daily", "1"), "scores stand")
		require.ErrorContains(t, other.db.Stats().LastError, "away")

		log.mu.Lock()
		other.cut = nil
		log.mu.Unlock()
		time.Sleep(time.Second)
		require.Equal(t, "0", firstValue(t, other.db, "daily", "1"))
		reader := log.join(t, "")
		catchUp(t, reader)
		require.Equal(t, "7", firstValue(t, reader.db, "topic", "1"))
	})
}

func TestAnUndoneVoteLeavesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db := engine.OpenMemory()
		c := defineVoted(t, db, dailyViews)
		earlier, now := time.Now().Add(-2*oneDay), time.Now()
		require.NoError(t, errors.Join(c.Put(voted{id: 1}, voted{id: 2}, voted{id: 3}, voted{id: 4}),
			recordView(c, 1, earlier, 1), recordView(c, 2, earlier.Add(time.Second), 1), recordView(c, 3, earlier.Add(2*time.Second), 1)))
		for _, id := range []int{2, 4} {
			require.NoError(t, errors.Join(recordView(c, id, now, 1), recordView(c, id, now, -1)))
		}
		for range 26 {
			require.Equal(t, "0", firstValue(t, db, "daily", "2"))
			time.Sleep(time.Hour)
		}
		assert.Equal(t, []int{4, 1, 2, 3}, idsBy(t, c, engine.Asc("hot")))
	})
}

func TestADecayKeepsItsOrderAtAnyAge(t *testing.T) {
	c := defineVoted(t, engine.OpenMemory(), viewsWith(engine.Decay("hot", time.Second)))
	year := func(n int) time.Time { return time.Date(n, 6, 1, 0, 0, 0, 0, time.UTC) }
	events := []event{{year(9999), -1}, {year(1), -2}, {year(1), -1}, {year(1), 0}, {year(1), 1000}, {year(1), 1001}, {year(2020), 1}, {year(9999), 1}, {year(9999), math.MaxInt}}
	var want []int
	for i, e := range events {
		id := 100 - i
		require.NoError(t, errors.Join(c.Put(voted{id: id}), recordView(c, id, e.at, e.amount)))
		want = append(want, id)
	}
	assert.Equal(t, want, idsBy(t, c, engine.Asc("hot")))
}

func TestANewWindowStartsFromTheStepsThatAreKept(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := tempPath(t)
		db := open(t, path)
		c := defineVoted(t, db, viewsWith(engine.Window("daily", oneDay, 10*time.Minute), engine.Window("weekly", 7*oneDay, time.Hour)))
		require.NoError(t, c.Put(voted{id: 1}, voted{id: 2}))
		for age, amount := range map[time.Duration]int{time.Minute: 1, 40 * time.Minute: 10, 3 * oneDay: 100, 20 * oneDay: 1000} {
			require.NoError(t, recordView(c, 1, time.Now().Add(-age), amount))
		}
		require.NoError(t, db.Close())

		db = open(t, path)
		c = defineVoted(t, db, viewsWith(engine.Window("recent", 30*time.Minute, 10*time.Minute), engine.Window("monthly", 30*oneDay, oneDay),
			engine.Window("longer", 4*oneDay, 10*time.Minute), engine.Decay("hot", time.Hour)))
		for window, want := range map[string]string{"recent": "1", "monthly": "111", "longer": "111"} {
			assert.Equal(t, want, firstValue(t, db, window, "1"), window)
		}
		assert.Equal(t, []int{2, 1}, idsBy(t, c, engine.Asc("hot")))
		time.Sleep(10 * oneDay)
		assert.Equal(t, "111", firstValue(t, db, "monthly", "1"))
		require.NoError(t, recordView(c, 1, time.Now(), 5))
		assert.Equal(t, "116", firstValue(t, db, "monthly", "1"))
	})
}

func TestAWindowIsReadAsANumberIs(t *testing.T) {
	ctx := t.Context()
	c := defineVoted(t, engine.OpenMemory(), engine.Number("n", func(v voted) int { return v.id % 4 }), engine.Counter("votes", votesOf, engine.Window("w", oneDay, time.Hour)))
	require.NoError(t, c.Put(sequence(40, func(id int) voted { return voted{id: id, votes: []event{{time.Now(), id % 4}}} })...))
	answers := func(f string) (all []any) {
		for _, q := range []engine.Query{
			{Where: engine.AtLeast(f, 2), Order: engine.Desc(f), Limit: 7},
			{Where: parse(t, f+":0,3 "+f+":*"), Facets: []engine.Facet{engine.Buckets(f, 1, 3)}},
			{Order: engine.Weighted(map[string]float64{f: -1}), Cap: engine.Cap{Field: f, Max: 2}},
			engine.Intersect("-" + f),
		} {
			page, err := c.Find(ctx, q)
			require.NoError(t, err)
			rank, _, err := c.Rank(ctx, q, 3)
			require.NoError(t, err)
			all = append(all, page.IDs, page.Total, page.Facets[f], rank)
		}
		summary, err := c.Summarize(ctx, engine.Filter{}, f)
		require.NoError(t, err)
		return append(all, summary)
	}
	assert.Equal(t, answers("n"), answers("w"))
}

func TestStepsMakeASparkline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := defineVoted(t, engine.OpenMemory(), viewsWith(engine.Window("recent", 3*time.Hour, time.Hour)))
		start := time.Now().UTC()
		require.NoError(t, errors.Join(c.Put(voted{id: 1}), recordView(c, 1, start, 2), recordView(c, 1, start.Add(9*time.Hour), 5)))
		time.Sleep(150 * time.Minute)
		steps, err := c.Steps(1, "recent")
		require.NoError(t, err)
		assert.Equal(t, []engine.Step{{start.Add(-time.Hour), 0}, {start, 2}, {start.Add(time.Hour), 0}, {start.Add(2 * time.Hour), 5}}, steps)
		_, err = c.Steps(2, "recent")
		assert.ErrorIs(t, err, engine.ErrNotFound)
	})
}

func TestEventsCanBeExportedAndImported(t *testing.T) {
	from := engine.OpenMemory()
	c := defineVoted(t, from, dailyViews)
	require.NoError(t, errors.Join(c.Put(voted{id: 1}, voted{id: 2}, voted{id: 3}), recordView(c, 1, time.Now(), 4), recordView(c, 2, time.Now(), 9)))
	var exported []engine.Events
	for e, err := range from.ExportEvents("voted") {
		require.NoError(t, err)
		exported = append(exported, e)
	}
	require.Len(t, exported, 2)

	to := engine.OpenMemory()
	c = defineVoted(t, to, viewsWith(engine.Window("weekly", 7*oneDay, time.Hour)))
	require.NoError(t, errors.Join(c.Put(voted{id: 1}), to.ImportEvents("voted", exported...), to.ImportEvents("voted", exported...), c.Put(voted{id: 2})))
	values, err := c.View().Values(t.Context(), "weekly", 1, 2)
	require.NoError(t, err)
	assert.Equal(t, [][]string{{"4"}, {"9"}}, values)

	damaged := exported[0]
	for length := range len(damaged.Data) {
		damaged.Data = exported[0].Data[:length]
		if err := to.ImportEvents("voted", damaged); err == nil { // Cut just after its layout, it has no events.
			require.Less(t, length, len(exported[0].Data)-10)
		}
	}
}

func TestMistakesWithCountersNameTheirCause(t *testing.T) {
	for cause, f := range map[string]engine.Field[voted]{
		"needs a Window or a Decay":  viewsWith(),
		"more than the limit of":     viewsWith(engine.Window("w", 365*oneDay, time.Second)),
		"must be at least 1ms":       viewsWith(engine.Window("w", oneDay, 0)),
		"shorter than its step":      viewsWith(engine.Window("w", -oneDay, time.Hour)),
		"half-life is 0s":            viewsWith(engine.Decay("d", 0)),
		`two fields are named "w"`:   viewsWith(engine.Decay("w", time.Hour), engine.Window("w", oneDay, time.Hour)),
		"no getter takes no If":      dailyViews.If(func(voted) bool { return true }),
		"Fold is only for tags":      dailyViews.Fold(),
		`a window of field "views":`: viewsWith(engine.Window("", oneDay, time.Hour)),
	} {
		_, err := engine.Define(engine.OpenMemory(), "voted", func(v voted) int { return v.id }, f)
		assert.ErrorContains(t, err, cause)
	}

	endless := func(voted) iter.Seq2[time.Time, int] {
		return func(yield func(time.Time, int) bool) {
			for at := time.Now(); yield(at, 1); at = at.Add(time.Hour) {
				continue
			}
		}
	}
	ctx := t.Context()
	c := defineVoted(t, engine.OpenMemory(), dailyViews, engine.Counter("all", endless, engine.Window("w", oneDay, time.Hour)).If(func(v voted) bool { return v.bad }))
	require.NoError(t, errors.Join(c.Put(voted{id: 1}), recordView(c, 1, time.Now(), math.MaxInt)))
	update := func(write func(tx *engine.Tx[voted, int]) error) error { return c.Update(write) }
	find := func(q engine.Query) error {
		_, err := c.Find(ctx, q)
		return err
	}
	assert.ErrorIs(t, recordView(c, 2, time.Now(), 1), engine.ErrNotFound)
	assert.ErrorContains(t, recordView(c, 1, time.Now(), 1), "overflow")
	assert.ErrorContains(t, recordView(c, 1, time.Now().Add(-2*time.Hour), 1), "overflow")
	assert.ErrorContains(t, recordView(c, 1, time.Time{}, 1), "zero time")
	assert.ErrorContains(t, recordView(c, 1, time.Now().AddDate(9000, 0, 0), 1), "9999")
	for cause, err := range map[string]error{
		"too many steps":            c.Put(voted{id: 1, bad: true}),
		"only Record changes":       update(func(tx *engine.Tx[voted, int]) error { return tx.Add(1, "daily", 1) }),
		"only a counter has events": update(func(tx *engine.Tx[voted, int]) error { return tx.Record(1, "daily", time.Now(), 1) }),
		"can only order items":      find(engine.Query{Where: engine.Above("hot", 1)}),
		"use one of its windows":    find(engine.Query{Where: engine.Above("views", 1)}),
		`cannot order by "views"`:   find(engine.Query{Order: engine.Desc("views")}),
		`the nearest is "daily"`:    find(engine.Query{Order: engine.Desc("dayly")}),
		`"hot", a decay field`:      find(engine.Query{Order: engine.Weighted(map[string]float64{"hot": 1})}),
	} {
		assert.ErrorIs(t, err, engine.ErrQuery)
		assert.ErrorContains(t, err, cause)
	}
}

func TestWritesGoOnDuringALargeExpiry(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const items = 3000
		path := tempPath(t)
		db := open(t, path)
		c := defineVoted(t, db, dailyViews)
		require.NoError(t, c.Update(func(tx *engine.Tx[voted, int]) (err error) {
			for id := range items {
				err = errors.Join(err, tx.Put(voted{id: id}), tx.Record(id, "views", time.Now(), 1))
			}
			return err
		}))
		time.Sleep(oneDay + time.Hour) // The expiry starts at this very moment.
		for id := range 30 {
			require.NoError(t, errors.Join(recordView(c, id, time.Now(), 5), c.Delete(100+id), c.Put(voted{id: items + id})))
		}
		time.Sleep(time.Second)
		for range 2 {
			summary, err := c.Summarize(t.Context(), engine.Filter{}, "daily")
			require.NoError(t, err)
			assert.Equal(t, engine.Summary{Count: items, Max: 5, Sum: 150, Mean: 0.05}, summary)
			require.NoError(t, db.Close())
			db = open(t, path)
			c = defineVoted(t, db, dailyViews)
		}
	})
}

func TestANewWindowKeepsTheTotalOfStepsThatDoNotNestOrCancel(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := tempPath(t)
		db := open(t, path)
		c := defineVoted(t, db, viewsWith(engine.Window("a", time.Hour, 10*time.Minute), engine.Window("b", 2*time.Hour, 15*time.Minute), engine.Window("c", 7*oneDay, oneDay)))
		start := time.Now()
		time.Sleep(4 * time.Hour)
		require.NoError(t, errors.Join(c.Put(voted{id: 1}, voted{id: 2}),
			recordView(c, 1, start.Add(3*time.Hour+16*time.Minute), 1), recordView(c, 2, start, 5), recordView(c, 2, time.Now(), -5), db.Close()))
		db = open(t, path)
		defineVoted(t, db, viewsWith(engine.Window("new", 7*oneDay, time.Hour)))
		assert.Equal(t, []string{"1", "0"}, []string{firstValue(t, db, "new", "1"), firstValue(t, db, "new", "2")})
	})
}

func TestAnOlderReplicaKeepsWhatANewerOneNeeds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		log := new(sharedLog)
		older, newer := log.join(t, ""), log.join(t, "")
		defer func() { require.NoError(t, errors.Join(older.db.Close(), newer.db.Close())) }()
		daily := engine.Window("daily", oneDay, time.Hour)
		old := defineVoted(t, older.db, viewsWith(daily))
		c := defineVoted(t, newer.db, engine.Tag("topic", func(v voted) int { return v.topic }), viewsWith(daily, engine.Window("weekly", 7*oneDay, time.Hour)))
		require.NoError(t, errors.Join(c.Put(voted{id: 1, topic: 7}), recordView(c, 1, time.Now(), 100)))
		time.Sleep(3 * oneDay)
		require.NoError(t, recordView(old, 1, time.Now(), 1))
		catchUp(t, newer)
		require.Equal(t, "7", firstValue(t, newer.db, "topic", "1"))
		require.NoError(t, old.Rebuild(t.Context(), engine.Slice([]voted{{id: 1}})))
		catchUp(t, newer)
		require.Equal(t, "101", firstValue(t, newer.db, "weekly", "1"))
	})
}

func TestEventsOutliveTheirGetterAndTheirTypeOfID(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := tempPath(t)
		db := open(t, path)
		daily := engine.Window("daily", oneDay, time.Hour)
		require.NoError(t, errors.Join(defineVoted(t, db, engine.Counter("views", votesOf, daily)).Put(voted{id: 1, votes: []event{{time.Now(), 7}}}), db.Close()))
		db = open(t, path)
		require.NoError(t, errors.Join(defineVoted(t, db, viewsWith(daily)).Put(voted{id: 1}), db.Close()))

		db = open(t, path)
		c, err := engine.Define(db, "voted", func(id string) string { return id }, engine.Counter[string]("views", nil, daily))
		require.NoError(t, err)
		require.NoError(t, c.Rebuild(t.Context(), engine.Slice([]string{"1", "x"})))
		assert.Equal(t, []string{"7", "0"}, []string{firstValue(t, db, "daily", "1"), firstValue(t, db, "daily", "x")})
	})
}

func TestACachedPageEndsWhenItsEventsExpire(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := defineVoted(t, engine.OpenMemory(), dailyViews)
		require.NoError(t, errors.Join(c.Put(voted{id: 1}), recordView(c, 1, time.Now(), 1)))
		pages, err := cache.New[int](c, cache.Options{})
		require.NoError(t, err)
		rows := func() []int {
			synctest.Wait()
			page, err := pages.Get(t.Context(), engine.Query{Where: engine.Above("daily", 0)}, func(_ context.Context, ids []int) ([]int, error) { return ids, nil })
			require.NoError(t, err)
			return page.Rows
		}
		assert.Len(t, rows(), 1)
		time.Sleep(2 * oneDay)
		assert.Empty(t, rows())
	})
}
