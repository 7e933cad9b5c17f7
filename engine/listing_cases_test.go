package engine_test

import (
	"errors"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine"
)

// pages returns every page of a query, by cursor.
func pages(t *testing.T, c *entries, q engine.Query, total int) (all [][]int) {
	for len(all) == 0 || q.After != "" {
		page := find(t, c, q)
		assert.Equal(t, total, page.Total)
		all, q.After = append(all, page.IDs), page.Next
	}
	return all
}

func TestACursorDoesNotSkipTies(t *testing.T) {
	path := saved(t, entry{ID: 1, Score: 5}, entry{ID: 2, Score: 5}, entry{ID: 3, Score: 5}, entry{ID: 4, Score: 5})
	db := open(t, path)
	c, q := define(t, db), engine.Query{Order: engine.Desc("score"), Limit: 2}
	assert.Equal(t, [][]int{{4, 3}, {2, 1}}, pages(t, c, q, 4))
	q.After = find(t, c, q).Next
	assert.Equal(t, "AQsBBwX-e64", q.After, "cursors are in users' URLs, so their form is frozen")
	require.NoError(t, errors.Join(c.Delete(3), c.Put(entry{ID: 5, Score: 6}), db.Close()))
	assert.Equal(t, [][]int{{2, 1}}, pages(t, define(t, open(t, path)), q, 4))
}

func TestDamagedAndForeignCursors(t *testing.T) {
	db := engine.OpenMemory()
	c := define(t, db)
	other, err := engine.Define(db, "other", entryID, scoreField)
	require.NoError(t, errors.Join(err, c.Put(numbered(5)...)))
	orders := []engine.Order{
		{}, engine.Asc("score"), engine.Desc("score"), engine.Asc("tag"), engine.Asc("score").Then(engine.Asc("tag")), engine.Shuffle(1), engine.Shuffle(2),
		engine.First(1), engine.First(2), engine.Weighted(map[string]float64{"score": 1}), engine.Weighted(map[string]float64{"score": 2}),
	}
	for i, from := range orders {
		cursor := find(t, c, engine.Query{Order: from, Limit: 2}).Next
		for j, to := range orders {
			_, err := c.Find(t.Context(), engine.Query{Order: to, After: cursor})
			assert.Equal(t, i != j, errors.Is(err, engine.ErrCursor), "%d in %d", i, j)
		}
		for at := range cursor {
			for _, damaged := range []string{cursor[:at] + string(cursor[at]^1) + cursor[at+1:], cursor[:at] + " ", cursor[:max(at, 1)]} {
				_, err := c.Find(t.Context(), engine.Query{Order: from, After: damaged})
				require.ErrorIs(t, err, engine.ErrCursor)
			}
		}
	}
	_, err = other.Find(t.Context(), engine.Query{After: find(t, c, engine.Query{Limit: 1}).Next})
	require.ErrorIs(t, err, engine.ErrCursor)
}

func TestAChoiceDoesNotHideItsSiblings(t *testing.T) {
	c := define(t, engine.OpenMemory(), tagField, engine.Tag("size", func(e entry) string { return map[bool]string{true: "S", false: "M"}[e.Active] }))
	require.NoError(t, c.Put(entry{1, 0, "red", true}, entry{2, 0, "red", false}, entry{3, 0, "blue", true}, entry{4, 0, "green", false}))
	page := find(t, c, engine.Query{Facets: []engine.Facet{{Field: "tag", Chosen: []string{"red"}}, {Field: "size", Chosen: []string{"S", "XL"}}}})
	assert.Equal(t, []int{1}, page.IDs)
	assert.Equal(t, map[string][]engine.ValueCount{"tag": {{"blue", 1}, {"red", 1}}, "size": {{"M", 1}, {"S", 1}, {"XL", 0}}}, page.Facets)
}

func TestFacetsAndFiltersAgreeOnCase(t *testing.T) {
	for want, field := range map[*[]engine.ValueCount]engine.Field[entry]{{{"Fox", 1}, {"fox", 1}}: tagField, {{"fox", 2}}: tagField.Fold()} {
		c := define(t, engine.OpenMemory(), field)
		require.NoError(t, c.Put(entry{ID: 1, Tag: "Fox"}, entry{ID: 2, Tag: "fox"}))
		assert.Equal(t, *want, find(t, c, engine.Query{Facets: []engine.Facet{{Field: "tag", Chosen: []string{"Fox"}}}}).Facets["tag"])
	}
}

func TestACapsTotalIsTheSameOnEveryPage(t *testing.T) {
	items := numbered(6)
	for i, author := range "CBBAAA" {
		items[i].Tag = string(author)
	}
	q := engine.Query{Order: engine.Desc("score"), Cap: engine.Cap{Field: "tag", Max: 2}, Limit: 2}
	assert.Equal(t, [][]int{{6, 5}, {3, 2}, {1}}, pages(t, holding(t, items...), q, 5))
}

func TestPinsNeitherRepeatNorEscapeTheFilter(t *testing.T) {
	q := engine.Query{Where: engine.AtMost("score", 3), Order: engine.First(3, 4).Then(engine.Asc("score")), Limit: 2}
	assert.Equal(t, [][]int{{3, 1}, {2}}, pages(t, holding(t, numbered(4)...), q, 3))
}

func TestRankAmongTies(t *testing.T) {
	c := holding(t, entry{ID: 1, Score: 90}, entry{ID: 2, Score: 90}, entry{ID: 3, Score: 70}, entry{ID: 4})
	for id, want := range map[int]int{2: 0, 1: 1, 3: 2, 4: -1, 5: -1} {
		position, found, err := c.Rank(t.Context(), engine.Intersect("-score"), id)
		require.NoError(t, err)
		assert.Equal(t, want >= 0, found)
		assert.Equal(t, max(want, 0), position)
	}
}

func TestShuffleIsFrozenAndEven(t *testing.T) {
	assert.Equal(t, []int{8, 6, 7, 2, 1, 4, 3, 5}, ordered(t, holding(t, numbered(8)...), engine.Shuffle(1)))
	c, firsts := holding(t, numbered(4)...), map[int]int{}
	for seed := range 2000 {
		firsts[ordered(t, c, engine.Shuffle(seed))[0]]++
	}
	for id := 1; id <= 4; id++ {
		assert.InDelta(t, 500, firsts[id], 80)
	}
}

func TestContainsIgnoresCaseAndAccentsButNotLetters(t *testing.T) {
	c := define(t, engine.OpenMemory(), engine.Text("title", func(e entry) string { return e.Tag }))
	for id, title := range []string{"", "Crème BRÛLÉE", "Straße 100%", "ガンダム", "カ", "한국", "ΟΔΟΣ", "a\x00b\xff", "abc bcd"} {
		require.NoError(t, c.Put(entry{ID: id, Tag: title}))
	}
	for needle, want := range map[string][]int{
		"creme bru": {1}, "e\u0301e": {1}, "STRASSE": {2}, "%": {2}, "_": {}, "ｶﾞﾝ": {3}, "ム": {3}, "カ": {4}, "하": {}, "국": {5},
		"οδός": {6}, "\x00": {7}, "abcd": {}, "": {0, 1, 2, 3, 4, 5, 6, 7, 8},
	} {
		assert.Equal(t, want, find(t, c, engine.Query{Where: engine.Contains("title", needle)}).IDs, needle)
	}
	require.ErrorContains(t, c.Put(entry{Tag: strings.Repeat("x", 256<<10+1)}), "limit of 262144 bytes")
}

func TestSummariesAreExact(t *testing.T) {
	c := newModel(intIDs).define(t, engine.OpenMemory())
	before1970 := time.Date(1969, 12, 31, 23, 59, 59, 999_999_000, time.UTC)
	require.NoError(t, c.Put(
		thing{N: 1, Score: math.MaxInt64, Rating: 1e100, Created: epoch}, thing{N: 2, Score: 3, Rating: 1, Created: before1970},
		thing{N: 3, Score: -math.MaxInt64, Rating: -1e100},
	))
	for field, sum := range map[string]float64{"score": 3, "rating": 1} {
		s, err := c.Summarize(t.Context(), engine.Filter{}, field)
		require.NoError(t, err)
		assert.Equal(t, sum, s.Sum)
	}
	s, err := c.Summarize(t.Context(), engine.Filter{}, "created")
	require.NoError(t, err)
	assert.Equal(t, []time.Time{before1970, epoch}, []time.Time{s.Earliest, s.Latest})
	_, err = c.Summarize(t.Context(), engine.Filter{}, "color")
	require.ErrorIs(t, err, engine.ErrQuery)
}

func TestStampsAreNeverReused(t *testing.T) {
	path, seen := saved(t, entry{ID: 1, Tag: "a"}), map[string]bool{}
	where := engine.Is("tag", "a")
	for range 2 { // the same history twice, from the same file
		c := define(t, openCopy(t, read(t, path)))
		for _, step := range []func() error{
			func() error { return nil }, func() error { return add(c, 1, 1) }, func() error { return c.Delete(1) },
			func() error { return c.Put(entry{ID: 2, Tag: "a"}) }, func() error { return c.Rebuild(t.Context(), engine.Slice(numbered(1))) },
		} {
			require.NoError(t, step())
			for _, q := range []engine.Query{
				{Where: where}, {Where: where, Offset: 1}, {Where: where, Limit: 1}, {Where: where, SkipTotal: true}, {Where: where, Order: engine.Asc("score")},
				{Where: where, Facets: []engine.Facet{{Field: "tag"}}}, {Where: where, Facets: []engine.Facet{engine.Buckets("score", 1)}},
				{Where: where, Facets: []engine.Facet{{Field: "tag", Chosen: []string{"a"}}}}, {Where: where, Cap: engine.Cap{Field: "tag", Max: 1}}, {},
			} {
				stamp, err := c.Stamp(t.Context(), q)
				require.NoError(t, err)
				require.False(t, seen[stamp])
				seen[stamp] = true
			}
		}
	}
}
