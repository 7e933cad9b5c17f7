package engine_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine"
)

func TestTheRebuildThatBeganLaterWinsAcrossReplicas(t *testing.T) {
	_, a, b := pair(t)
	onA, onB := define(t, a.db), define(t, b.db)
	earlier := pauseRebuild(t.Context(), onA, entry{ID: 1})
	require.NoError(t, onB.Rebuild(t.Context(), engine.Slice([]entry{{ID: 2}})))
	require.NoError(t, earlier.end(nil))
	catchUp(t, b)
	assert.Equal(t, []int{2}, where(t, onA, ""))
	assert.Equal(t, []int{2}, where(t, onB, ""))
}

func TestAReplicasRebuildIgnoresOtherCollections(t *testing.T) {
	for name, meanwhile := range map[string]func(*engine.DB, *entries) error{
		"a write": func(_ *engine.DB, other *entries) error { return other.Put(entry{ID: 9}) },
		"a drop":  func(db *engine.DB, _ *entries) error { return db.Drop("other") },
	} {
		t.Run(name, func(t *testing.T) {
			_, a, b := pair(t)
			c := define(t, a.db)
			other, err := engine.Define(b.db, "other", entryID, scoreField, tagField, activeField)
			require.NoError(t, err)
			require.NoError(t, other.Put(entry{ID: 8}))

			r := pauseRebuild(t.Context(), c, numbered(2)...)
			require.NoError(t, errors.Join(meanwhile(b.db, other), r.end(nil)))
			assert.Equal(t, []int{1, 2}, where(t, c, ""))
		})
	}
}

// The journal is replayed in steps, of which a replica may have taken any number when it prepares.
func TestAPreparedRebuildKeepsTheWritesBeforeAndAfter(t *testing.T) {
	log, a, _ := pair(t)
	c := define(t, a.db)
	rebuild := pauseRebuild(t.Context(), c, numbered(10)...)
	const writes = 1500
	for id := 1; id <= writes; id++ {
		require.NoError(t, c.Put(entry{ID: 100 + id%700, Score: int64(id)}))
	}
	require.NoError(t, rebuild.end(nil))
	byScore := engine.Query{Order: engine.Desc("score"), Limit: 1000}
	want, err := c.Find(t.Context(), byScore)
	require.NoError(t, err)
	require.Equal(t, 710, want.Total)

	for _, applied := range []int{0, 1, 100, 600, writes} {
		for _, restores := range []bool{false, true} {
			late := log.join(t, "")
			late.advance(t, applied)
			late.prepare()
			if restores {
				earlier := log.join(t, "")
				earlier.advance(t, 50)
				late.restoreFrom(t, earlier)
			}
			late.advance(t, 600)
			catchUp(t, late)
			got, err := define(t, late.db).Find(t.Context(), byScore)
			require.NoError(t, err)
			assert.Equal(t, want.IDs, got.IDs, "prepared after %d entries", applied)
		}
	}
}

func TestAPreparedRebuildIsNotDecodedAgain(t *testing.T) {
	log, a, b := pair(t)
	require.NoError(t, define(t, a.db).Rebuild(t.Context(), engine.Slice(numbered(3))))
	last := &log.entries[len(log.entries)-1]
	b.advance(t, len(log.entries)-1)
	assert.False(t, b.follower.Prepare(log.entries[0].Data))
	assert.True(t, b.follower.Prepare(last.Data))

	last.Data = last.Data[:len(last.Data)-10] // Its snapshot can no longer be read.
	catchUp(t, b)
	assert.Equal(t, []int{1, 2, 3}, where(t, define(t, b.db), ""))
}
