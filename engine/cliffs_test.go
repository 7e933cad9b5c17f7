package engine_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine"
)

// Each of these queries misleads the estimates, and is held to the work of the plan that suits it.
func TestMisleadingQueriesDoLittleWork(t *testing.T) {
	var sizes []int
	for size := range 5000 {
		sizes = append(sizes, 2*size)
	}
	for _, c := range []struct {
		name        string
		where       engine.Filter
		query       engine.Query
		rows, words int // at most
	}{
		{"dense conditions that exclude each other", parse(t, "active:true active:false rating>1 labels:l0,l1"), engine.Query{Order: engine.Desc("score")}, 2500, 10_000},
		{"the same, cut into groups", parse(t, "active:true active:false rating>1"), engine.Query{Order: engine.Asc("size").Then(engine.Desc("score"))}, 6000, 40_000},
		{"a long list beside a small set", engine.And(engine.IDs(1, 2, 3), engine.Is("size", sizes...)), engine.Query{Order: engine.Desc("score")}, 10, 0},
		{"matches that crowd the start", parse(t, "(score>=250 OR size:290) (score>=200 OR labels:l39) title~e"), engine.Query{Order: engine.Desc("score")}, 1500, 0},
		{"two NOTs", parse(t, "active NOT (old OR NOT size:290)"), engine.Query{Order: engine.Desc("score")}, 700, 0},
		{"a range of scores that follow the rows", parse(t, "created>2026-01-20 created<2026-02-20 active"), engine.Query{Offset: 40_000}, 3500, 70_000},
		{"a range that the route implies", parse(t, "score>0 active"), engine.Query{Order: engine.Desc("score"), Offset: 10_000}, 5000, 50_000},
		{"an offset beyond all that have the score", parse(t, "rating>0 active"), engine.Query{Order: engine.Desc("slot"), Offset: 50_000}, 11_000, 75_000},
	} {
		c.query.Where, c.query.SkipTotal = c.where, true
		e, err := many().Explain(t.Context(), c.query)
		require.NoError(t, err)
		assert.LessOrEqual(t, rowsTouched(e.Work), c.rows, "%s\n%s", c.name, e)
		assert.LessOrEqual(t, e.Work.WordsRead, c.words, "%s\n%s", c.name, e)
		assert.Less(t, e.Work.SetsOpened, 100, "%s\n%s", c.name, e)
	}
}

func TestAnAgedCollectionStillSkipsToTheFarEnd(t *testing.T) {
	const items = 100_000
	item := func(id int) entry { return entry{ID: id, Score: int64(id), Active: id <= items/5 && id%2 == 0} }
	db, random, newest := engine.OpenMemory(), rand.New(rand.NewPCG(1, 1)), items
	c := define(t, db)
	require.NoError(t, c.Rebuild(t.Context(), func(yield func(entry, error) bool) {
		for id := 1; id <= items; id++ {
			if !yield(item(id), nil) {
				return
			}
		}
	}))
	var gone []int
	for range 100 {
		var put []entry
		for range 400 {
			newest++
			gone, put = append(gone, 1+random.IntN(newest)), append(put, item(newest))
		}
		require.NoError(t, c.Delete(gone[len(gone)-400:]...))
		awaitCompaction(t, db)
		for range 40 { // some come back, many of them from before a compaction
			put = append(put, item(gone[random.IntN(len(gone))]))
		}
		require.NoError(t, c.Put(put...))
	}
	e, err := c.Explain(t.Context(), engine.Query{Where: parse(t, "active"), Order: engine.Desc("score")})
	require.NoError(t, err)
	// Those that came back just after a compaction found no free row, and each may spoil a block.
	assert.Less(t, rowsTouched(e.Work), items/8, e)
}
