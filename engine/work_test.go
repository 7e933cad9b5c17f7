package engine_test

import (
	"context"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine"
)

// These tests hold the planner to counted work, so that a regression fails without any timing.

const manyThings = 200_000

var many = sync.OnceValue(func() *engine.Collection[thing, int64] {
	m := newMaker(manyThings)
	c, err := engine.Define(engine.OpenMemory(), "things", func(t thing) int64 { return int64(t.N) }, thingFields()...)
	if err == nil {
		err = c.Rebuild(context.Background(), func(yield func(thing, error) bool) {
			for n := range manyThings {
				if !yield(m.thing(n), nil) {
					return
				}
			}
		})
	}
	if err != nil {
		panic(err)
	}
	return c
})

func parse(t testing.TB, text string) engine.Filter {
	f, err := engine.Parse(text)
	require.NoError(t, err)
	return f
}

func rowsTouched(w engine.Work) int {
	return max(w.RowsWalked, w.RowsProbed) + w.RowsListed + w.RowsScored
}

func TestPlansDoLittleWork(t *testing.T) {
	for _, c := range []struct {
		name, where string
		query       engine.Query
		plan        string
		rows, words int // at most
	}{
		{"broad", "active color:red", engine.Query{Order: engine.Desc("score")}, "walk", 300, 7000},
		{"broad without a total", "active color:red", engine.Query{Order: engine.Desc("score"), SkipTotal: true}, "walk", 300, 0},
		{"rare starts from the smallest set", "active color:red size:290", engine.Query{Order: engine.Desc("score")}, "pick", 600, 0},
		{"far end skips blocks", "active old", engine.Query{Order: engine.Desc("created")}, "walk", 1500, 2000},
		{"deep in the order of ids counts blocks", "active color:red", engine.Query{Offset: 50_000}, "scan", 1100, 31_000},
		{"deep with no filter", "", engine.Query{Order: engine.Asc("score"), Offset: 150_000}, "walk", 1024, 0},
		{"a range of the order bounds the walk", "active score<-400", engine.Query{Order: engine.Desc("score"), SkipTotal: true}, "walk", 200, 0},
		{"two bounds are one range", "score>=10 active score<11", engine.Query{Order: engine.Desc("rating")}, "pick", 700, 0},
		{"a sparse score walks only its items", "active color:red", engine.Query{Order: engine.Asc("slot"), SkipTotal: true}, "walk", 300, 0},
		{"featured first is two walks", "color:red", engine.Query{Order: engine.First(5, 6).Then(engine.Desc("score")), SkipTotal: true}, "walk", 400, 0},
		{"heavy ties are a narrower walk", "color:red", engine.Query{Order: engine.Desc("active").Then(engine.Desc("created")), SkipTotal: true}, "walk", 400, 0},
		{"search reads only candidates", `size:290 title~strasse`, engine.Query{Order: engine.Desc("score")}, "pick", 1000, 0},
		{"a flood is not read to its end", "", engine.Query{Order: engine.Desc("score"), Cap: engine.Cap{Field: "active", Max: 2}, SkipTotal: true}, "walk", 1100, 20_000},
		{"an unknown value costs nothing", "active color:mauve", engine.Query{}, "none", 0, 0},
	} {
		c.query.Where = parse(t, c.where)
		e, err := many().Explain(t.Context(), c.query)
		require.NoError(t, err)
		assert.Equal(t, c.plan, e.Plan, "%s\n%s", c.name, e)
		assert.LessOrEqual(t, rowsTouched(e.Work), c.rows, "%s\n%s", c.name, e)
		assert.LessOrEqual(t, e.Work.WordsRead, c.words, "%s\n%s", c.name, e)
	}
}

func TestAWalkGivesUpWhenTheMatchesSitAtTheFarEnd(t *testing.T) {
	const items = 100_000
	all := numbered(items)
	for i := range all {
		all[i].Score = int64(i*7919%items + 1) // unrelated to the id, so no block can be skipped
		all[i].Tag = map[bool]string{true: "low"}[all[i].Score <= items/25]
		all[i].Active = i%2 == 0
	}
	c, q := holding(t, all...), engine.Query{Where: parse(t, "active tag:low"), Order: engine.Desc("score"), SkipTotal: true}
	e, err := c.Explain(t.Context(), q)
	require.NoError(t, err)
	assert.Equal(t, "scan", e.Plan, e)
	assert.Contains(t, e.Steps[0], "give up")
	assert.Less(t, e.Work.RowsWalked, items/32, e)
	assert.Equal(t, []engine.SetSize{{Condition: "tag:low", Size: 4000}, {Condition: "active", Size: 50_000}}, e.Sets)
	assert.Len(t, find(t, c, q).IDs, 20)
}

func skipUnderRace(t *testing.T) {
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("the race detector empties pools at random; the run without it counts allocations")
	}
}

func TestFindAllocatesOnlyItsPage(t *testing.T) {
	skipUnderRace(t)
	for _, text := range []string{
		"", "active color:red", "active size:290", "size:30 labels:l30", "(rating>3 OR brand:acme) NOT labels:l1,l2 created>2026-02", "size:1,5,9,200", "title~strasse",
	} {
		for _, q := range []engine.Query{{Order: engine.Desc("score")}, {Order: engine.Asc("slot"), Offset: 5000, SkipTotal: true}} {
			q.Where = parse(t, text)
			allocations := testing.AllocsPerRun(20, func() {
				if _, err := many().Find(t.Context(), q); err != nil {
					t.Fatal(err)
				}
			})
			assert.LessOrEqual(t, allocations, 8.0, text)
		}
	}
}

func TestAllIsLazy(t *testing.T) {
	skipUnderRace(t)
	c, q := many(), engine.Query{Where: parse(t, "active"), Order: engine.Desc("score")}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	taken := 0
	for _, err := range c.All(t.Context(), q) {
		if taken++; err != nil || taken == 100 {
			break
		}
	}
	runtime.ReadMemStats(&after)
	assert.Equal(t, 100, taken)
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(32<<10), "the 140,000 matches would take a megabyte")
}

func TestADeepCursorCostsWhatTheFirstPageDoes(t *testing.T) {
	for name, by := range map[string]engine.Order{
		"id": {}, "score": engine.Desc("score"), "mostly missing": engine.Asc("slot"), "two scores": engine.Desc("rating").Then(engine.Asc("score")),
		"tag": engine.Asc("color").Then(engine.Desc("created")), "pins": engine.First(7).Then(engine.Desc("score")),
		"text": engine.Asc("title"), "shuffle": engine.Shuffle(1), "weighted": engine.Weighted(map[string]float64{"score": 1, "slot": 2}),
	} {
		q := engine.Query{Where: parse(t, "active"), Order: by, Limit: 10, SkipTotal: true}
		first, err := many().Explain(t.Context(), q)
		require.NoError(t, err)
		q.Offset = 9998 * q.Limit
		page, err := many().Find(t.Context(), q)
		require.NoError(t, err)
		q.Offset, q.After = 0, page.Next
		deep, err := many().Explain(t.Context(), q)
		require.NoError(t, err)
		allowance := 1100
		if name == "text" {
			allowance = manyThings / 2 // the texts that share their first 8 bytes are sorted as one group
		}
		assert.LessOrEqual(t, rowsTouched(deep.Work), 2*rowsTouched(first.Work)+allowance, "%s\n%s\n%s", name, first, deep)
	}
}
