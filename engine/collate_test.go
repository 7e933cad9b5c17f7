package engine_test

import (
	"cmp"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/shortlist/shortlist/engine"
)

func collatedAs(language string) []engine.Field[entry] {
	name := func(e entry) string { return e.Tag }
	return []engine.Field[entry]{engine.Tag("tag", name).Collate(language), engine.Text("text", name).Collate(language), activeField}
}

func TestCollatedValuesAreInTheirLanguagesOrder(t *testing.T) {
	for _, c := range []struct{ language, ordered string }{
		{"en", "apple, Éclair, Zebra"},
		{"en", "0 kg, 1 kg, 2 kg, 10 kg, 0011 kg"},
		{"en-u-kn-true", "0 kg, 1 kg, 100"},
		{"en", "9, 9.5, 10"},
		{"und", "a, A, a0, a0b, a1, a2, a10, ab"},
		{"de", "Apfel, Ärger, Zebra"},
		{"sv-SE", "Apfel, Zebra, Ärger"},
	} {
		index := define(t, engine.OpenMemory(), collatedAs(c.language)...)
		values := strings.Split(c.ordered, ", ")
		var want []int
		for i, v := range values {
			want = append(want, -i)
			require.NoError(t, index.Put(entry{ID: -i, Tag: v}))
		}
		for _, field := range []string{"tag", "text"} {
			assert.Equal(t, want, find(t, index, engine.Query{Order: engine.Asc(field)}).IDs, "%s: %s", field, c.ordered)
		}
	}
}

func TestACollatedFieldIsOtherwiseAsBefore(t *testing.T) {
	db := engine.OpenMemory()
	c := define(t, db, collatedAs("fr")...)
	require.NoError(t, c.Put(entry{ID: 1, Tag: "Éclair"}, entry{ID: 2, Tag: "eclat"}, entry{ID: 3, Tag: "Éclair"}, entry{ID: 4, Tag: "apple"}))
	suggested, err := c.Suggest(t.Context(), engine.Filter{}, "tag", "ecl", 0)
	require.NoError(t, err)
	assert.Equal(t, []engine.ValueCount{{Value: "Éclair", Count: 2}, {Value: "eclat", Count: 1}}, suggested)
	assert.Equal(t, []int{1, 3}, where(t, c, "tag:Éclair text~CLAI"))
	assert.Empty(t, where(t, c, "tag:eclair"))
	assert.Equal(t, "tag", db.Stats().Collections[0].Fields[0].Kind)

	page := find(t, c, engine.Query{Order: engine.Asc("tag"), Cap: engine.Cap{Field: "tag", Max: 1}, Limit: 2, SortValues: true})
	assert.Equal(t, [][]engine.SortValue{{{Text: "apple"}}, {{Text: "Éclair"}}}, page.SortValues)
	_, err = define(t, engine.OpenMemory(), collatedAs("sv")...).Find(t.Context(), engine.Query{Order: engine.Asc("tag"), After: page.Next})
	require.ErrorIs(t, err, engine.ErrCursor)
}

func TestMistakesInCollateAreNamed(t *testing.T) {
	for want, field := range map[string]engine.Field[entry]{
		`"German" is no language's code`:  tagField.Collate("German"),
		"only a Tag of strings or a Text": engine.Tag("id", entryID).Collate("de"),
	} {
		_, err := engine.Define(engine.OpenMemory(), "entries", entryID, field)
		assert.ErrorContains(t, err, want)
	}
}

func TestCollatedOrdersAgreeWithModel(t *testing.T) {
	t.Parallel()
	// These are in Swedish order. The long ones differ only past what is collated, and what a cursor holds.
	long := "m" + strings.Repeat("x", 1500)
	ordered := []string{"2", "10", "a", "A", "b 9", "b 10", "é", "f", long + "a", long + "b", "z", "å", "ä", "Ö", ""}
	path := tempPath(t)
	rapid.Check(t, func(t *rapid.T) {
		held := map[int]entry{}
		some := func() []entry {
			made := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) entry {
				return entry{ID: rapid.IntRange(0, 300).Draw(t, "id"), Tag: rapid.SampledFrom(ordered).Draw(t, "tag"), Active: rapid.Bool().Draw(t, "active")}
			}), 1, 100).Draw(t, "entries")
			for _, e := range made {
				held[e.ID] = e
			}
			return made
		}
		require.NoError(t, os.RemoveAll(path))
		db, err := engine.Open(path)
		require.NoError(t, err)
		c := define(t, db, collatedAs("sv")...)
		require.NoError(t, c.Rebuild(t.Context(), engine.Slice(some())))
		require.NoError(t, c.Put(some()...))
		require.NoError(t, c.Delete(0))
		delete(held, 0)
		require.NoError(t, db.Close())
		db, err = engine.Open(path)
		require.NoError(t, err)
		defer func() { require.NoError(t, db.Close()) }()
		c = define(t, db, collatedAs("sv")...)

		field, sign := rapid.SampledFrom([]string{"tag", "text"}).Draw(t, "field"), rapid.SampledFrom([]int{1, -1}).Draw(t, "sign")
		want := slices.DeleteFunc(slices.Collect(maps.Keys(held)), func(id int) bool { return !held[id].Active })
		slices.SortFunc(want, func(a, b int) int {
			x, y := held[a].Tag, held[b].Tag
			missingLast := min(1, len(y)) - min(1, len(x))
			return cmp.Or(missingLast, sign*(slices.Index(ordered, x)-slices.Index(ordered, y)), sign*(a-b))
		})
		q := engine.Query{Where: engine.Is("active", true), Order: engine.ParseOrder(map[int]string{-1: "-"}[sign] + field)}
		for plan, view := range c.View().EachPlan() {
			require.True(t, slices.Equal(want, pagedIDs(t, view, q, 4)), plan)
		}
	})
}
