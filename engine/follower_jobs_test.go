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
