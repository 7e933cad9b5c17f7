package engine_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine"
)

// saved returns the path of a closed database that holds the items under the usual definition.
func saved(t *testing.T, items ...entry) string {
	path := tempPath(t)
	db := open(t, path)
	require.NoError(t, define(t, db).Rebuild(t.Context(), engine.Slice(items)))
	require.NoError(t, db.Close())
	return path
}

func TestAChangedFieldWaitsForARebuild(t *testing.T) {
	for change, field := range map[string]engine.Field[entry]{
		"version":   tagField.Version(2),
		"fold":      tagField.Fold(),
		"condition": tagField.If(func(entry) bool { return true }),
		"kind":      engine.Tags("tag", func(e entry) []string { return []string{e.Tag} }),
	} {
		t.Run(change, func(t *testing.T) {
			path := saved(t, entry{ID: 1, Score: 1, Tag: "a"})
			for _, id := range []int{2, 3} { // the second time, the change comes from the log
				db := open(t, path)
				c := define(t, db, field, scoreField)
				require.NoError(t, c.Put(entry{ID: id, Score: 1, Tag: "a"}))
				_, err := c.Count(t.Context(), engine.Is("tag", "a"))
				require.ErrorIs(t, err, engine.ErrNotBuilt)
				assert.Zero(t, c.Built())
				assert.False(t, db.Stats().Collections[0].Fields[0].Built)
				assert.Len(t, where(t, c, "score:1"), id)
				require.NoError(t, db.Close())
			}

			c := define(t, open(t, path), field, scoreField)
			rebuild := pauseRebuild(t.Context(), c, entry{ID: 1, Tag: "a"})
			require.NoError(t, c.Put(entry{ID: 4, Tag: "a"}))
			require.NoError(t, rebuild.end(nil))
			assert.Equal(t, []int{1, 4}, where(t, c, "tag:a"))
			assert.NotZero(t, c.Built())
		})
	}
}

func TestAnEmptyCollectionTakesNewFieldsAtOnce(t *testing.T) {
	c := define(t, open(t, saved(t)), tagField.Fold())
	require.NoError(t, c.Put(entry{ID: 1, Tag: "A"}))
	assert.Equal(t, []int{1}, where(t, c, "tag:a"))
}

func TestLeavingAFieldOutLosesItOnlyAtTheFirstWrite(t *testing.T) {
	path := saved(t, entry{ID: 1, Score: 1, Tag: "a"})
	db := open(t, path)
	_, err := define(t, db, scoreField).Count(t.Context(), engine.Has("tag"))
	require.ErrorIs(t, err, engine.ErrQuery)
	require.NoError(t, db.Close())

	db = open(t, path)
	c := define(t, db, activeField, tagField, scoreField) // another order is no change
	assert.Equal(t, []int{1}, where(t, c, "tag:a score:1"))
	assert.NotZero(t, c.Built())
	require.NoError(t, db.Close())

	db = open(t, path)
	require.NoError(t, define(t, db, scoreField).Put(entry{ID: 2, Tag: "a"}))
	require.NoError(t, db.Close())
	_, err = define(t, open(t, path)).Count(t.Context(), engine.Is("tag", "a"))
	require.ErrorIs(t, err, engine.ErrNotBuilt, "the field missed a write")
}

func idsChangedTo[K engine.ID](t *testing.T, id K, cause string) {
	path := saved(t, entry{ID: -1}, entry{ID: 300})
	db := open(t, path)
	c, err := engine.Define(db, "entries", func(entry) K { return id })
	require.NoError(t, err)
	_, err = c.Find(t.Context(), engine.Query{})
	require.ErrorIs(t, err, engine.ErrNotBuilt)
	require.ErrorContains(t, err, cause)
	require.ErrorIs(t, c.Put(entry{}), engine.ErrNotBuilt)
	assert.Equal(t, 2, db.Stats().Collections[0].Items)

	require.NoError(t, c.Rebuild(t.Context(), engine.Slice([]entry{{}})))
	assert.Equal(t, []K{id}, collect(t, c.All(t.Context(), engine.Query{})))
}

func TestIDsOfAnotherTypeWaitForARebuild(t *testing.T) {
	idsChangedTo(t, "a", "the stored items have integer ids, and the definition has string ids")
	idsChangedTo(t, int8(1), "the stored id 300 does not fit in int8")
	idsChangedTo(t, uint32(1), "the stored id -1 does not fit in uint32")
}

func TestAnEmptiedCollectionNeedsNoRebuild(t *testing.T) {
	path := saved(t, entry{ID: 1})
	db := open(t, path)
	c := define(t, db, tagField.Fold())
	require.NoError(t, c.Delete(1))
	assert.Empty(t, where(t, c, "tag:a"))
	require.NoError(t, errors.Join(c.Put(entry{ID: 2, Tag: "A"}), db.Close()))
	assert.Equal(t, []int{2}, where(t, define(t, open(t, path), tagField.Fold()), "tag:a"))
}
