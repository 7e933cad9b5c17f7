package engine_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine"
)

// Each test here is a kind of wrong answer that users have reported against other systems.

func TestEqualScoresDoNotReplaceEachOther(t *testing.T) {
	c := holding(t, entry{ID: 1, Score: 5}, entry{ID: 2, Score: 5}, entry{ID: 3, Score: 7})
	assert.Equal(t, []int{1, 2, 3}, ordered(t, c, engine.Asc("score")))
	require.NoError(t, c.Delete(1))
	assert.Equal(t, []int{2, 3}, ordered(t, c, engine.Asc("score")))
}

func TestTiesFollowIDsNotInsertion(t *testing.T) {
	path := tempPath(t)
	db := open(t, path)
	c := define(t, db)
	for _, id := range []int{30, 9, 10} {
		require.NoError(t, c.Put(entry{ID: id, Score: 1}))
	}
	assert.Equal(t, []int{9, 10, 30}, ordered(t, c, engine.Asc("score")))
	require.NoError(t, c.Delete(9))
	require.NoError(t, c.Put(entry{ID: 9, Score: 1}))
	assert.Equal(t, []int{9, 10, 30}, ordered(t, c, engine.Asc("score")))
	require.NoError(t, db.Close())
	assert.Equal(t, []int{9, 10, 30}, ordered(t, define(t, open(t, path)), engine.Asc("score")))
}

func TestLargeScoresAreExact(t *testing.T) {
	c := holding(t, entry{ID: 1, Score: 1700000000000000001}, entry{ID: 2, Score: 1700000000000000000})
	assert.Equal(t, []int{2, 1}, ordered(t, c, engine.Asc("score")))
	assert.Equal(t, []int{1}, where(t, c, "score>1700000000000000000"))
	require.NoError(t, add(c, 2, 2))
	assert.Equal(t, []int{1, 2}, ordered(t, c, engine.Asc("score")))
}

func TestUnscoredItemsComeLast(t *testing.T) {
	c := holding(t, entry{ID: 1, Score: 8}, entry{ID: 2}, entry{ID: 3, Score: 2})
	for want, q := range map[*[]int]engine.Query{
		{3, 1, 2}: {Order: engine.Asc("score")},
		{1, 3, 2}: {Order: engine.Desc("score")},
		{3, 1}:    engine.Intersect("score"),
	} {
		assert.Equal(t, engine.Page[int]{IDs: *want, Total: len(*want)}, find(t, c, q))
	}
}

func TestNotIsRelativeToTheItemsThatExist(t *testing.T) {
	c := holding(t, entry{ID: 1}, entry{ID: 2, Active: true}, entry{ID: 3}, entry{ID: 900})
	assert.Equal(t, []int{1, 3, 900}, where(t, c, "NOT active"))
	require.NoError(t, c.Delete(3))
	assert.Equal(t, []int{1, 900}, where(t, c, "NOT active"))
}

func TestUnknownValueMatchesNothingAndUnknownFieldFails(t *testing.T) {
	c := define(t, engine.OpenMemory(), scoreField, engine.Tag("lang", func(e entry) string { return e.Tag }))
	require.NoError(t, c.Put(entry{ID: 1, Tag: "fr"}))
	assert.Empty(t, where(t, c, "lang:fr lang:zz"))
	for _, f := range []engine.Filter{engine.Is("lnag", "fr"), engine.And(engine.None(), engine.Is("lnag", "fr"))} {
		_, err := c.Count(t.Context(), f)
		require.ErrorIs(t, err, engine.ErrQuery)
		assert.ErrorContains(t, err, `"lnag"; the nearest is "lang"`)
	}
}

func TestNoOffsetIsTooDeep(t *testing.T) {
	c := holding(t, numbered(10_003)...)
	page := find(t, c, engine.Query{Order: engine.Asc("score"), Offset: 9999, Limit: 4})
	assert.Equal(t, []int{10000, 10001, 10002, 10003}, page.IDs)
	page = find(t, c, engine.Query{Order: engine.Asc("score"), Offset: math.MaxInt, Limit: math.MaxInt})
	assert.Equal(t, engine.Page[int]{IDs: []int{}, Total: 10_003}, page)
}

func TestCaseMattersUnlessFolded(t *testing.T) {
	items := []entry{{ID: 1, Tag: "Fox"}, {ID: 2, Tag: "fox"}}
	assert.Equal(t, []int{2}, where(t, holding(t, items...), "tag:fox"))
	folded := define(t, engine.OpenMemory(), tagField.Fold())
	require.NoError(t, folded.Put(items...))
	assert.Equal(t, []int{1, 2}, where(t, folded, `tag:" ＦＯＸ "`))
}

func TestBadArithmeticChangesNothing(t *testing.T) {
	c := define(t, engine.OpenMemory(), scoreField, engine.Number("root", func(e entry) float64 { return math.Sqrt(float64(e.Score)) }))
	require.NoError(t, c.Put(entry{ID: 1, Score: math.MaxInt64}))
	require.ErrorContains(t, c.Put(entry{ID: 2, Score: 4}, entry{ID: 3, Score: -1}), `item "3", field "root": NaN`)
	require.ErrorContains(t, c.Update(func(tx *engine.Tx[entry, int]) error {
		require.NoError(t, tx.Put(entry{ID: 4}))
		require.Error(t, tx.Add(1, "score", 1))
		return nil // ignoring the error does not save the rest
	}), "overflows")
	assert.Equal(t, []int{1}, where(t, c, ""))
	assert.Equal(t, []int{1}, where(t, c, "score:9223372036854775807"))
}

func TestARebuildKeepsWritesMadeMeanwhile(t *testing.T) {
	path, items := tempPath(t), []entry{{ID: 1, Score: 10}, {ID: 2, Score: 1}}
	db := open(t, path)
	c := define(t, db)
	require.NoError(t, c.Put(items...))
	items[0].Tag = "from the source"
	rebuild := pauseRebuild(t.Context(), c, items...)
	require.NoError(t, add(c, 1, 1))
	require.NoError(t, c.Delete(2))
	require.NoError(t, rebuild.end(nil))
	check := func() {
		assert.Equal(t, []int{1}, where(t, c, ""))
		assert.Equal(t, []int{1}, where(t, c, `score:11 tag:"from the source"`))
	}
	check()
	require.NoError(t, db.Close())
	c = define(t, open(t, path))
	check()
}

func TestOverlappingRebuildsNeverShowAMix(t *testing.T) {
	c := define(t, open(t, tempPath(t)))
	matching := func(id int) entry { return entry{ID: id, Tag: "fr", Active: true} }
	require.NoError(t, c.Put(matching(1)))
	require.ErrorIs(t, pauseRebuild(t.Context(), c, matching(2)).end(assert.AnError), assert.AnError)
	assert.Equal(t, []int{1}, where(t, c, "tag:fr active"))

	first, second := pauseRebuild(t.Context(), c, matching(2)), pauseRebuild(t.Context(), c, matching(2))
	first.resume <- nil
	second.resume <- nil
	for len(first.result)+len(second.result) < 2 {
		page, err := c.Find(t.Context(), engine.Intersect("tag:fr", "active"))
		require.NoError(t, err)
		require.Len(t, page.IDs, 1)
	}
	require.NoError(t, <-first.result)
	require.NoError(t, <-second.result)
	assert.Equal(t, []int{2}, where(t, c, "tag:fr active"))
}

func TestANewFieldDoesNotReadAsFalse(t *testing.T) {
	path := tempPath(t)
	db := open(t, path)
	require.NoError(t, define(t, db, scoreField).Rebuild(t.Context(), engine.Slice(numbered(2))))
	require.NoError(t, db.Close())

	c := define(t, open(t, path), scoreField, activeField)
	_, err := c.Count(t.Context(), engine.Not(engine.Is("active", true)))
	require.ErrorIs(t, err, engine.ErrNotBuilt)
	assert.Equal(t, []int{2}, where(t, c, "score>1"))
}

func TestValuesOfEveryType(t *testing.T) {
	type locale string
	type uuid [16]byte
	type item struct {
		id     uuid
		owner  uuid
		locale locale
		hash   uint64
		stars  float32
		at     time.Time
	}
	db := engine.OpenMemory()
	c, err := engine.Define(db, "items", func(i item) uuid { return i.id },
		engine.Tag("owner", func(i item) uuid { return i.owner }),
		engine.Tag("locale", func(i item) locale { return i.locale }),
		engine.Tag("hash", func(i item) uint64 { return i.hash }),
		engine.Number("size", func(i item) uint64 { return i.hash }),
		engine.Number("stars", func(i item) float32 { return i.stars }),
		engine.Time("at", func(i item) time.Time { return i.at }),
	)
	require.NoError(t, err)
	at := time.Date(2026, 3, 1, 1, 0, 0, 999, time.FixedZone("", 3600))
	require.NoError(t, c.Put(item{uuid{15: 1}, uuid{0xab}, "7", math.MaxUint64, 4.1, at}, item{locale: "8", hash: 5}))

	filters := []engine.Filter{engine.Is("locale", 7), engine.Is("owner", uuid{0xab}), engine.Is("at", at), engine.AtLeast("stars", 4.1)}
	for _, text := range []string{
		"owner:AB000000-0000-0000-0000-000000000000", "locale<8", "hash>9223372036854775807", "hash:18446744073709551615",
		"size>18446744073709551614", "stars:4.1", "at:2026-03", "at>=2026", `at:"2026-03-01 00:00"`, "@id:00000000-0000-0000-0000-000000000001",
	} {
		f, err := engine.Parse(text)
		require.NoError(t, err)
		filters = append(filters, f)
	}
	byName, err := db.View("items")
	require.NoError(t, err)
	for _, f := range filters {
		assert.Equal(t, []uuid{{15: 1}}, collect(t, c.All(t.Context(), engine.Query{Where: f})), f.String())
		assert.Equal(t, []string{"00000000-0000-0000-0000-000000000001"}, collect(t, byName.All(t.Context(), engine.Query{Where: f})))
	}
}
