package engine_test

import (
	"bytes"
	"context"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine"
)

func TestRebuildReportsProgressAndCanBeCancelledAtAnyStage(t *testing.T) {
	path, source := tempPath(t), engine.Slice(numbered(25_000))
	db := open(t, path)
	c := define(t, db)
	require.NoError(t, c.Put(entry{ID: -1}))
	stages := []engine.Progress{
		{Stage: "reading"}, {Stage: "reading", Items: 10_000}, {Stage: "reading", Items: 20_000},
		{Stage: "indexing", Items: 25_000}, {Stage: "saving", Items: 25_000},
	}
	for _, last := range stages {
		ctx, cancel := context.WithCancel(t.Context())
		require.ErrorIs(t, c.Rebuild(ctx, source, engine.OnProgress(func(p engine.Progress) {
			if p == last {
				cancel()
			}
		})), context.Canceled, last)
		cancel()
		require.NoError(t, db.Close())
		db = open(t, path)
		c = define(t, db)
		assert.Equal(t, []int{-1}, where(t, c, ""))
		assert.Zero(t, c.Built())
	}

	var seen []engine.Progress
	require.NoError(t, c.Rebuild(t.Context(), source, engine.OnProgress(func(p engine.Progress) { seen = append(seen, p) })))
	assert.Equal(t, stages, seen)
	assert.NotZero(t, c.Built())
}

func TestTheRebuildThatBeganLaterWins(t *testing.T) {
	path := tempPath(t)
	db := open(t, path)
	c := define(t, db)
	older, newer := pauseRebuild(t.Context(), c, entry{ID: 1}), pauseRebuild(t.Context(), c, entry{ID: 2})
	assert.True(t, db.Stats().Collections[0].Rebuilding)
	require.NoError(t, newer.end(nil))
	require.NoError(t, c.Put(entry{ID: 3}))
	require.NoError(t, older.end(nil))
	assert.Equal(t, []int{2, 3}, where(t, c, ""))
	require.NoError(t, db.Close())
	assert.Equal(t, []int{2, 3}, where(t, define(t, open(t, path)), ""))
}

func TestRebuildEvery(t *testing.T) {
	path := tempPath(t)
	synctest.Test(t, func(t *testing.T) {
		db := open(t, path)
		c, start := define(t, db), time.Now()
		var log bytes.Buffer
		var attempts []time.Duration
		source := func(yield func(entry, error) bool) {
			attempts = append(attempts, time.Since(start))
			if n := len(attempts); n >= 2 && n <= 5 {
				assert.Equal(t, []int{1}, where(t, c, ""), "the last good index serves meanwhile")
				yield(entry{}, assert.AnError)
			} else {
				yield(entry{ID: n}, nil)
			}
		}
		schedule := engine.Schedule{Every: time.Hour, Jitter: time.Minute, Retry: 10 * time.Minute, Logger: slog.New(slog.NewTextHandler(&log, nil))}
		ended := make(chan error)
		go func() { ended <- c.RebuildEvery(t.Context(), schedule, source) }()
		time.Sleep(3*time.Hour + 20*time.Minute)
		synctest.Wait()

		require.Len(t, attempts, 6)
		assert.Zero(t, attempts[0], "a collection that was never built is rebuilt at once")
		assert.InDelta(t, 60.5, attempts[1].Minutes(), 0.5)
		assert.NotEqual(t, time.Hour, attempts[1], "no jitter")
		for i, minutes := range []float64{10, 20, 40, 60} {
			assert.InDelta(t, 0.95*minutes, (attempts[i+2] - attempts[i+1]).Minutes(), 0.051*minutes)
		}
		assert.Equal(t, []int{6}, where(t, c, ""))
		assert.Equal(t, 4, strings.Count(log.String(), `level=ERROR msg="rebuild failed" collection=entries`))
		assert.Equal(t, 4, db.Stats().BackgroundErrors)
		require.ErrorIs(t, db.Stats().LastError, assert.AnError)
		require.NoError(t, db.Close())
		require.NoError(t, <-ended)

		// After a restart, the next rebuild counts from the last one.
		c = define(t, open(t, path))
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		require.NoError(t, c.RebuildEvery(ctx, schedule, source))
		require.Len(t, attempts, 7)
		assert.InDelta(t, 60.5, (attempts[6] - attempts[5]).Minutes(), 0.5)
		require.ErrorContains(t, c.RebuildEvery(t.Context(), engine.Schedule{}, source), "a positive Every")
	})
}
