package engine_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/feed"
	"github.com/shortlist/shortlist/engine/measure"
)

// spellings are texts that format 1 folded otherwise, with some that they now fold to. The last two are a
// letter that Unicode 16 added, and its small form.
var spellings = []string{
	"L’été", "l'ete", "bi\u00ADcycle", "bicycle", "ᏣᎳᎩ", "ꮳꮃꭹ", "\u200B", strings.Repeat("long’ ", 1000)[:4000], "\U00010D50", "\U00010D70",
}

func spelling(id int) string { return spellings[id%len(spellings)] }

func defineSpelled(t *testing.T, db *engine.DB, of func(id int) string) *engine.Collection[int, int] {
	c, err := engine.Define(db, "spelled", func(id int) int { return id },
		engine.Text("text", of),
		engine.Tag("tag", of).Fold(),
		engine.Tags("tags", func(id int) []string { return []string{of(id), of(id + 1)} }).Fold(),
		engine.Dynamic("q", func(id int) iter.Seq2[string, string] { return maps.All(map[string]string{"1": of(id)}) }).Fold(),
		engine.Time("created", func(int) time.Time { return epoch }),
	)
	require.NoError(t, err)
	return c
}

// writeSpelled leaves every spelling in both a snapshot and a log, as a value and in links. The first
// release ran it to make the files in testdata/format1 whose names start with "spelled".
func writeSpelled(t *testing.T, db *engine.DB) *engine.Collection[int, int] {
	c := defineSpelled(t, db, spelling)
	saved, savedErr := feed.New[string](c, "saved", "tag", "created")
	logged, loggedErr := feed.New[string](c, "logged", "tag", "created")
	var follows []feed.Follow[string]
	for id := range spellings {
		follows = append(follows, feed.Follow[string]{Reader: spelling(id), Author: spelling(id + 3)})
	}
	require.NoError(t, errors.Join(savedErr, loggedErr,
		saved.Load(t.Context(), engine.Slice(follows)), saved.MarkRead("ᏣᎳᎩ", epoch), measure.New(c).Equate("q1", "ꮳꮃꭹ", "bicycle"),
		c.Rebuild(t.Context(), engine.Slice([]int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9})),
		c.Put(10, 11, 12, 13, 14, 15, 16, 17, 18, 19),
		logged.Load(t.Context(), engine.Slice(follows)), logged.Follow("bicycle", "ᏣᎳᎩ"),
	))
	return c
}

// spelledAnswers asks for each spelling in each way.
func spelledAnswers(t *testing.T, db *engine.DB) string {
	view, err := db.View("spelled")
	require.NoError(t, err)
	var text strings.Builder
	say := func(where engine.Filter) {
		q := engine.Query{Where: where, Order: engine.Asc("text"), Facets: []engine.Facet{{Field: "tag"}, {Field: "tags"}, {Field: "q1"}}}
		page, err := view.Find(t.Context(), q)
		require.NoError(t, err)
		fmt.Fprintf(&text, "%.40s: %v %v\n", where, page.IDs, page.Facets)
	}
	say(engine.Has("text"))
	for _, s := range spellings {
		say(engine.Contains("text", s))
		say(engine.Is("tag", s))
		say(engine.Is("tags", s))
		say(engine.Is("q1", s))
		say(parse(t, fmt.Sprintf("@feed:saved,%q", s)))
		say(parse(t, fmt.Sprintf("@feed:logged,%q", s)))
	}
	saved, err := feed.Named(db, "spelled", "saved", "tag")
	require.NoError(t, err)
	for marker, err := range saved.Markers() {
		fmt.Fprintln(&text, marker.Reader, err)
	}
	store, err := measure.Named(db, "spelled")
	require.NoError(t, err)
	d, err := store.Scoped().Distribution(t.Context(), "q1")
	fmt.Fprintln(&text, d.Counts, err)
	return text.String()
}

func matching(t *testing.T, c *engine.Collection[int, int], where engine.Filter) []int {
	t.Helper()
	page, err := c.Find(t.Context(), engine.Query{Where: where})
	require.NoError(t, err)
	return page.IDs
}

func TestTextIsFoundAsPeopleTypeIt(t *testing.T) {
	c := defineSpelled(t, engine.OpenMemory(), spelling)
	require.NoError(t, c.Put(0, 2, 4, 6, 8))
	assert.Equal(t, []int{0}, matching(t, c, engine.Contains("text", "l'ete")))
	assert.Equal(t, []int{2}, matching(t, c, engine.Contains("text", "bicycle")))
	assert.Equal(t, []int{4}, matching(t, c, engine.Contains("text", "ꮳꮃꭹ")))
	assert.Equal(t, []int{4}, matching(t, c, engine.Is("tag", "ꮳꮃꭹ")))
	assert.Equal(t, []int{8}, matching(t, c, engine.Is("tag", "\U00010D70")))
	assert.Empty(t, matching(t, c, engine.Is("tag", "l'été", "bicycle")), "a tag keeps its apostrophes and hyphens")
}

func TestFoldedFormsOfFormat1AreConvertedAndSavedAtTheFirstWrite(t *testing.T) {
	today := engine.OpenMemory()
	writeSpelled(t, today)
	want := spelledAnswers(t, today)

	path := stored(t, "spelled.db")
	before := read(t, path)
	db := open(t, path)
	require.NotZero(t, defineSpelled(t, db, spelling).Built(), "it needs no rebuild")
	require.Equal(t, want, spelledAnswers(t, db))
	require.NoError(t, db.Close())
	require.Equal(t, before, read(t, path), "reading changes nothing")

	db = open(t, path)
	c := defineSpelled(t, db, spelling)
	require.NotZero(t, db.Stats().Collections[0].LogBytes)
	require.NoError(t, c.Put(0))
	require.Zero(t, db.Stats().Collections[0].LogBytes, "the first write saves it whole")
	require.NoError(t, c.Put(0))
	require.NotZero(t, db.Stats().Collections[0].LogBytes, "later ones are logged")
	require.NoError(t, db.Close())
	require.Equal(t, want, spelledAnswers(t, open(t, path)))

	var log sharedLog
	require.NoError(t, json.Unmarshal(read(t, stored(t, "spelled-log.json")), &log.entries))
	replica := log.join(t, "")
	catchUp(t, replica)
	require.Equal(t, want, spelledAnswers(t, replica.db))
	require.NoError(t, replica.db.Close())
}

// spelledCursors has, for each field, the cursor after each item in the order of that field.
type spelledCursors map[string]map[int]string

func TestCursorsOfFormat1GoOnFromTheirItem(t *testing.T) {
	var cursors spelledCursors
	require.NoError(t, json.Unmarshal(read(t, stored(t, "spelled-cursors.json")), &cursors))
	require.Len(t, cursors, 2)
	c := defineSpelled(t, open(t, stored(t, "spelled.db")), spelling)
	for field, after := range cursors {
		q := engine.Query{Order: engine.Asc(field)}
		all := collect(t, c.All(t.Context(), q))
		for id, cursor := range after {
			q.After = cursor
			assert.Equal(t, all[slices.Index(all, id)+1:], append([]int{}, collect(t, c.All(t.Context(), q))...), "%s after %d", field, id)
		}
	}
}

func TestWhateverTheIndexReturnsItAccepts(t *testing.T) {
	ctx := t.Context()
	const phrase = "\uFDFA" // 3 bytes, and 33 once folded
	db := engine.OpenMemory()
	c := defineSpelled(t, db, func(int) string { return strings.Repeat(phrase, 4096/len(phrase)) })
	require.NoError(t, c.Put(1))
	for _, field := range []string{"tag", "tags", "q1"} {
		page, err := c.Find(ctx, engine.Query{Facets: []engine.Facet{{Field: field}}})
		require.NoError(t, err)
		returned := page.Facets[field][0].Value
		require.Greater(t, len(returned), 10*4096)

		assert.Equal(t, []int{1}, matching(t, c, engine.Is(field, returned)))
		assert.Equal(t, []int{1}, matching(t, c, parse(t, engine.Is(field, returned).String())))
		page, err = c.Find(ctx, engine.Query{Facets: []engine.Facet{{Field: field, Chosen: []string{returned}}}})
		require.NoError(t, err)
		assert.Equal(t, []int{1}, page.IDs)
		suggested, err := c.Suggest(ctx, engine.Filter{}, field, returned, 0)
		require.NoError(t, err)
		assert.Len(t, suggested, 1)
		require.NoError(t, measure.New(c).Equate(field, returned, "short"))

		if field == "tag" {
			wall, err := feed.New[string](c, "wall", "tag", "created")
			require.NoError(t, err)
			require.NoError(t, wall.Follow(returned, returned))
			assert.Equal(t, []int{1}, matching(t, c, parse(t, fmt.Sprintf("@feed:wall,%q", returned))))
		}
	}

	long, err := engine.Define(db, "long", func(id int) int { return id },
		engine.Text("text", func(int) string { return strings.Repeat(phrase, 256<<10/len(phrase)) }))
	require.NoError(t, err)
	require.NoError(t, long.Put(1))
	values, err := long.View().Values(ctx, "text", 1)
	require.NoError(t, err)
	assert.Equal(t, []int{1}, matching(t, long, engine.Contains("text", values[0][0])))
	assert.Empty(t, matching(t, long, engine.Contains("text", values[0][0]+"x")))
}

func TestALinkedValueThatFoldingMakesTooLongIsRefused(t *testing.T) {
	c := defineSpelled(t, engine.OpenMemory(), spelling)
	wall, err := feed.New[string](c, "wall", "tag", "created")
	require.NoError(t, err)
	long := strings.Repeat("\uFDFA", 1400)
	require.ErrorIs(t, wall.Follow("me", long), engine.ErrQuery)
	require.ErrorIs(t, measure.New(c).Equate("tag", "a", long), engine.ErrQuery)
}

func TestANeedleLongerThanAnyTextMatchesNothingAtLittleCost(t *testing.T) {
	skipUnderRace(t)
	c := defineSpelled(t, engine.OpenMemory(), spelling)
	require.NoError(t, c.Put(0, 1, 2))
	long := engine.Contains("text", strings.Repeat("\uFDFA", 3_000_000))
	assert.Less(t, allocatedBy(func() { assert.Empty(t, matching(t, c, long)) }), 64*mebibyte)

	padded := engine.Contains("text", "bi"+strings.Repeat("\u00AD", 2_000_000)+"cycle")
	assert.Equal(t, []int{2}, matching(t, c, padded), "what folding removes does not count")
}
