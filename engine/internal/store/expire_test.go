package store

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/field/counter"
	"github.com/shortlist/shortlist/engine/internal/value"
)

var views = field.Def{
	Name: "views", Kind: counter.Kind, Type: value.Int, Retained: true,
	Params: counter.Params([]counter.Measure{{Name: "hourly", Length: time.Hour, Step: time.Hour}}),
}

func view(id int) func(*Tx) error {
	return func(tx *Tx) error { return tx.Record(key(id), "views", must(counter.EventKey(time.Now(), 1))) }
}

func hasViews(c *Collection, id int) bool {
	v := c.Current().Version
	for f := range v.Counters() {
		_, found := f.Counter().History(&v.IDs, key(id))
		return found
	}
	return false
}

func TestCompactionDoesNotUndoAnExpiry(t *testing.T) {
	eachSetup(t, func(t *testing.T, s setup) {
		c := define(t, s.open(), views)
		write(t, c, put(1, 10), view(1))
		observer := record(c)
		compactAround(c, func() {
			time.Sleep(3 * time.Hour)
			synctest.Wait()
		})
		require.Contains(t, observer.causes(), CauseCompaction)
		require.False(t, hasViews(c, 1))
	})
}

func TestACounterThatTheSchemaLacksIsKeptThroughCompactionsAndRebuilds(t *testing.T) {
	path := tempPath(t)
	db := open(t, path, Options{})
	write(t, define(t, db, views), put(1, 10), put(2, 20), view(1), view(2))
	require.NoError(t, db.Close())

	c := define(t, open(t, path, Options{}))
	write(t, c, put(3, 30))
	compactAround(c, func() { write(t, c, remove(1), put(1, 11)) })
	require.False(t, hasViews(c, 1))
	require.NoError(t, c.Rebuild(t.Context(), nil, buildOf(scores{3: 30}, func() { write(t, c, put(2, 21)) })))
	require.True(t, hasViews(c, 2))
}
