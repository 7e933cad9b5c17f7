package engine_test

import (
	"math"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine"
)

func TestUpdateIsAllOrNothing(t *testing.T) {
	c := holding(t, numbered(2)...)
	changeAll := func(tx *engine.Tx[entry, int]) {
		require.NoError(t, tx.Put(entry{ID: 3}))
		require.NoError(t, tx.Add(3, "score", 7))
		require.NoError(t, tx.Set(2, "score", 9))
		require.NoError(t, tx.Delete(1))
		assert.Equal(t, []int{1, 2}, ordered(t, c, engine.Asc("score")), "a reader saw part of a transaction")
	}
	require.ErrorIs(t, c.Update(func(tx *engine.Tx[entry, int]) error {
		changeAll(tx)
		return tx.Add(1, "score", 1)
	}), engine.ErrNotFound)
	require.PanicsWithValue(t, "the caller's own", func() {
		_ = c.Update(func(tx *engine.Tx[entry, int]) error {
			changeAll(tx)
			panic("the caller's own")
		})
	})

	var kept *engine.Tx[entry, int]
	require.NoError(t, c.Update(func(tx *engine.Tx[entry, int]) error {
		changeAll(tx)
		kept = tx
		require.ErrorIs(t, tx.Set(4, "score", 8), engine.ErrNotFound)
		return tx.Put(entry{ID: 4, Score: 8})
	}))
	require.ErrorContains(t, kept.Delete(2), "the transaction is over")
	assert.Equal(t, []int{3, 4, 2}, ordered(t, c, engine.Asc("score")))
}

func TestAddAndSetByKindOfScore(t *testing.T) {
	type tx = *engine.Tx[thing, int64]
	for _, c := range []struct {
		write         func(tx) error
		result, cause string
	}{
		{write: func(tx tx) error { return tx.Add(0, "rating", 0.25) }, result: "rating:1.75"},
		{write: func(tx tx) error { return tx.Add(0, "rating", -2) }, result: "rating:-0.5"},
		{write: func(tx tx) error { return tx.Add(0, "score", uint8(2)) }, result: "score:-3"},
		{write: func(tx tx) error { return tx.Add(0, "score", uint64(1<<63)) }, result: "score:9223372036854775803"},
		{write: func(tx tx) error { return tx.Add(0, "slot", -2.0) }, result: "slot:-2"},
		{write: func(tx tx) error { return tx.Add(0, "created", -time.Hour) }, result: "created:2025-12-31T23:00"},
		{write: func(tx tx) error { return tx.Set(0, "created", epoch.AddDate(1, 0, 0)) }, result: "created:2027"},
		{write: func(tx tx) error { return tx.Set(0, "rating", math.Inf(-1)) }, result: "rating<-1e308"},
		{write: func(tx tx) error { return tx.Add(0, "score", int64(math.MinInt64)) }, cause: "overflows"},
		{write: func(tx tx) error { return tx.Add(0, "rating", math.Inf(1)) }, cause: "overflows"},
		{write: func(tx tx) error { return tx.Add(0, "score", 0.5) }, cause: "0.5 does not fit in a 64-bit integer"},
		{write: func(tx tx) error { return tx.Set(0, "rating", math.NaN()) }, cause: "NaN"},
		{write: func(tx tx) error { return tx.Add(0, "score", "1") }, cause: `the string "1" is not a number`},
		{write: func(tx tx) error { return tx.Add(0, "score", nil) }, cause: "is not a number"},
		{write: func(tx tx) error { return tx.Set(0, "score", []int{1}) }, cause: "is not a number"},
		{write: func(tx tx) error { return tx.Add(0, "created", 1) }, cause: "only a time.Duration"},
		{write: func(tx tx) error { return tx.Set(0, "created", time.Time{}) }, cause: "the zero time is no value"},
		{write: func(tx tx) error { return tx.Add(0, "size", 1) }, cause: `"size" is a tag field`},
		{write: func(tx tx) error { return tx.Add(0, "scor", 1) }, cause: `the nearest is "score"`},
	} {
		things := newModel(intIDs).define(t, engine.OpenMemory())
		require.NoError(t, things.Put(thing{N: 3, Score: -5, Rating: 1.5, Created: epoch}))
		if err := things.Update(c.write); c.cause == "" {
			require.NoError(t, err, c.result)
		} else {
			require.ErrorContains(t, err, c.cause)
			c.result = "score:-5 rating:1.5 created:2026"
		}
		count, err := things.Count(t.Context(), parse(t, c.result))
		require.NoError(t, err)
		assert.Equal(t, 1, count, c.result+c.cause)
	}
}

func TestConcurrentAddsAreAllKept(t *testing.T) {
	for name, option := range map[string]engine.Option{"durable": {}, "with a loss window": engine.LossWindow(time.Millisecond)} {
		path := tempPath(t)
		db := open(t, path, option)
		c := define(t, db)
		require.NoError(t, c.Put(entry{ID: 1}))
		var writers sync.WaitGroup
		for range 32 {
			writers.Go(func() {
				for range 50 {
					assert.NoError(t, add(c, 1, 1))
				}
			})
		}
		writers.Wait()
		require.NoError(t, db.Close())
		assert.Equal(t, []int{1}, where(t, define(t, open(t, path)), "score:1600"), name)
	}
}

func TestReadsDoNotWaitForAWriter(t *testing.T) {
	db := open(t, tempPath(t))
	c := define(t, db)
	require.NoError(t, c.Update(func(tx *engine.Tx[entry, int]) error {
		// Each of these would deadlock if it took the lock that this transaction holds.
		assert.Empty(t, where(t, c, ""))
		assert.Zero(t, c.Built())
		assert.Len(t, db.Stats().Collections, 1)
		return tx.Put(entry{ID: 1})
	}))
}

func TestArrange(t *testing.T) {
	rows := []entry{{ID: 1}, {ID: 9}, {ID: 3}}
	assert.Equal(t, []entry{{ID: 3}, {ID: 1}}, engine.Arrange([]int{3, 2, 1}, rows, entryID))
	assert.Equal(t, []entry{}, engine.Arrange(nil, rows, entryID))
}
