package engine_test

import (
	"errors"
	"iter"
	"maps"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/feed"
)

func awaitCompaction(t require.TestingT, db *engine.DB) {
	require.Eventually(t, func() bool { return !db.Stats().Collections[0].Compacting }, time.Minute, time.Millisecond)
	require.NoError(t, db.Stats().LastError)
}

func upTo(n int) []int {
	ids := make([]int, n)
	for i := range ids {
		ids[i] = i + 1
	}
	return ids
}

func compactionAgrees[K engine.ID](t *rapid.T, ids idKind[K]) {
	const size = 4600
	m, want, db := drawMaker(t, size), newModel(ids), engine.OpenMemory()
	defer func() { require.NoError(t, db.Close()) }()
	c := want.define(t, db)
	for n := range size {
		want.put(m.thing(n))
	}
	require.NoError(t, c.Rebuild(t.Context(), func(yield func(thing, error) bool) {
		for n := range size {
			if !yield(want.things[n], nil) {
				return
			}
		}
	}))
	gone := m.Perm(size)[:4200]
	want.delete(gone...)
	require.NoError(t, c.Delete(want.ids(gone)...))

	// These land before, during and after the compaction that the deletion began.
	for range rapid.IntRange(0, 30).Draw(t, "writes") {
		if m.IntN(40) > 0 {
			churn(t, c, want, m, m.IntN(60))
			continue
		}
		things := m.things(300)
		clear(want.things)
		want.put(things...)
		require.NoError(t, c.Rebuild(t.Context(), engine.Slice(things)))
	}
	awaitCompaction(t, db)
	requireHolds(t, c.View(), want)
	checkQuery(t, c.View(), want, m)
}

func TestCompactionAgreesWithModel(t *testing.T) {
	eachIDKind(t, compactionAgrees, compactionAgrees, compactionAgrees, compactionAgrees)
}

func TestCompactionKeepsFollowsAndTheFile(t *testing.T) {
	path, posts := tempPath(t), numbered(20_000)
	for i := range posts {
		posts[i].Tag = string(rune('a' + i%3))
	}
	start := func() (*engine.DB, *entries, *feed.Feed[string, int]) {
		db := open(t, path)
		c := define(t, db, scoreField, tagField, engine.Time("created", func(e entry) time.Time { return time.Unix(int64(e.ID), 0) }))
		friends, err := feed.New[string](c, "friends", "tag", "created")
		require.NoError(t, err)
		return db, c, friends
	}
	db, c, friends := start()
	require.NoError(t, c.Rebuild(t.Context(), engine.Slice(posts)))
	require.NoError(t, friends.Follow("reader", "a"))
	before := db.Stats().Collections[0]

	require.NoError(t, c.Delete(upTo(19_994)...))
	require.NoError(t, friends.Follow("reader", "b"))
	require.NoError(t, add(c, 19_996, 100))
	awaitCompaction(t, db)
	after := db.Stats().Collections[0]
	assert.Less(t, after.Bytes, before.Bytes/10)
	assert.Equal(t, before.LastRebuild, after.LastRebuild)

	require.NoError(t, c.Put(entry{ID: 1, Score: 1, Tag: "b"}))
	for range 2 {
		page, err := friends.Page(t.Context(), "reader", engine.Query{Order: engine.Desc("score")})
		require.NoError(t, err)
		assert.Equal(t, []int{19_996, 20_000, 19_999, 19_997, 1}, page.IDs)
		require.NoError(t, db.Close())
		db, _, friends = start()
	}
}

func TestCloseInsideATransactionEndsAWaitingCompaction(t *testing.T) {
	db := engine.OpenMemory()
	c := define(t, db)
	require.NoError(t, c.Put(numbered(50_000)...))
	require.NoError(t, c.Delete(upTo(20_000)...))
	err := c.Update(func(tx *engine.Tx[entry, int]) error {
		require.NoError(t, db.Close())
		return tx.Delete(50_000)
	})
	require.ErrorIs(t, err, engine.ErrClosed)
	assert.False(t, db.Stats().Collections[0].Compacting)
}

// A rebuild repeats the writes made beside it just as a compaction does, and can be held open.
func TestANameStaysKnownWhenItsWriteIsUndoneDuringARebuild(t *testing.T) {
	undoings := map[string]func(*entries) error{
		"replaced": func(c *entries) error { return c.Put(entry{ID: 2, Tag: "old"}) },
		"deleted":  func(c *entries) error { return c.Delete(2) },
	}
	for name, undo := range undoings {
		t.Run(name, func(t *testing.T) {
			path := tempPath(t)
			asked := engine.Dynamic("q.", func(e entry) iter.Seq2[string, int] { return maps.All(map[string]int{e.Tag: 1}) })
			db := open(t, path)
			c := define(t, db, asked)
			require.NoError(t, c.Rebuild(t.Context(), func(yield func(entry, error) bool) {
				yield(entry{ID: 1, Tag: "old"}, errors.Join(c.Put(entry{ID: 2, Tag: "new"}), undo(c)))
			}))
			for range 2 {
				count, err := c.Count(t.Context(), engine.Is("q.new", 1))
				require.NoError(t, err)
				assert.Zero(t, count)
				require.NoError(t, db.Close())
				db = open(t, path)
				c = define(t, db, asked)
			}
		})
	}
}
