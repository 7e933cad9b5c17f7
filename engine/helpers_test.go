package engine_test

import (
	"context"
	"math"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine"
)

// An entry is the item of the small, hand-written tests.
type entry struct {
	ID     int
	Score  int64 // 0 is no score
	Tag    string
	Active bool
}

type entries = engine.Collection[entry, int]

func entryID(e entry) int { return e.ID }

var (
	scoreField  = engine.Number("score", func(e entry) int64 { return e.Score }).If(func(e entry) bool { return e.Score != 0 })
	tagField    = engine.Tag("tag", func(e entry) string { return e.Tag })
	activeField = engine.Flag("active", func(e entry) bool { return e.Active })
)

func tempPath(t testing.TB) string { return filepath.Join(t.TempDir(), "index.db") }

func open(t testing.TB, path string, options ...engine.Option) *engine.DB {
	t.Helper()
	db, err := engine.Open(path, options...)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	return db
}

func define(t require.TestingT, db *engine.DB, fields ...engine.Field[entry]) *entries {
	if fields == nil {
		fields = []engine.Field[entry]{scoreField, tagField, activeField}
	}
	c, err := engine.Define(db, "entries", entryID, fields...)
	require.NoError(t, err)
	return c
}

func holding(t *testing.T, items ...entry) *entries {
	c := define(t, engine.OpenMemory())
	require.NoError(t, c.Put(items...))
	return c
}

// numbered returns the entries 1 to n, scored by id.
func numbered(n int) []entry {
	items := make([]entry, n)
	for i := range items {
		items[i] = entry{ID: i + 1, Score: int64(i + 1), Active: true}
	}
	return items
}

// find returns a page, on which every plan must agree.
func find(t *testing.T, c *entries, q engine.Query) engine.Page[int] {
	t.Helper()
	page, err := c.Find(t.Context(), q)
	require.NoError(t, err)
	for plan, view := range c.View().EachPlan() {
		forced, err := view.Find(t.Context(), q)
		require.NoError(t, err, plan)
		require.Equal(t, page, forced, plan)
	}
	return page
}

func where(t *testing.T, c *entries, text string) []int {
	t.Helper()
	f, err := engine.Parse(text)
	require.NoError(t, err)
	return find(t, c, engine.Query{Where: f, Limit: math.MaxInt}).IDs
}

func ordered(t *testing.T, c *entries, by engine.Order) []int {
	t.Helper()
	return find(t, c, engine.Query{Order: by, Limit: math.MaxInt}).IDs
}

func add(c *entries, id int, delta int64) error {
	return c.Update(func(tx *engine.Tx[entry, int]) error { return tx.Add(id, "score", delta) })
}

// A pausedRebuild has read its first items and waits to be told how to end.
type pausedRebuild struct {
	resume chan error
	result chan error
}

func pauseRebuild[T any, K engine.ID](ctx context.Context, c *engine.Collection[T, K], items ...T) pausedRebuild {
	r, paused := pausedRebuild{make(chan error), make(chan error, 1)}, make(chan struct{})
	go func() {
		r.result <- c.Rebuild(ctx, func(yield func(T, error) bool) {
			engine.Slice(items)(yield)
			close(paused)
			if err := <-r.resume; err != nil {
				var none T
				yield(none, err)
			}
		})
	}()
	<-paused
	return r
}

// end lets the source end, with an error or without, and returns the rebuild's.
func (r pausedRebuild) end(sourceErr error) error {
	r.resume <- sourceErr
	return <-r.result
}
