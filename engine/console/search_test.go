package console_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine"
)

func TestASearchNarrowsEveryRouteAndIsMarked(t *testing.T) {
	s := newShop(t)
	assert.Contains(t, s.refusal(api("query", "search", "lamp"), http.StatusBadRequest), "no words field")

	notes, err := engine.Define(s.db, "notes", itemID,
		engine.Words("title", func(i item) string { return i.Title }), engine.Tag("region", func(i item) string { return i.Region }))
	require.NoError(t, err)
	filler := strings.Repeat("word ", 100)
	require.NoError(t, notes.Put(
		item{ID: 1, Title: "Maple grove", Region: "North"}, item{ID: 2, Title: filler + "maple groves " + filler, Region: "South"},
		item{ID: 3, Title: "Maple", Region: "North"},
	))

	type answer struct {
		IDs              []string
		Total            int
		Values, Excerpts map[string][][]string
	}
	page := ask[answer](s, "query", "collection", "notes", "search", "mapel grove", "order", "@relevance", "show", "title", "show", "region")
	assert.Equal(t, []string{"1", "2"}, page.IDs)
	assert.Equal(t, map[string][][]string{"title": {
		{"", "maple", " ", "grove", ""},
		{"…word word word word ", "maple", " ", "groves", " word word word word…"},
	}}, page.Excerpts)
	assert.Len(t, []rune(page.Values["title"][1][0]), 301)

	for route, more := range map[string][]string{"facets": {"facet", "region"}, "tab": {"field", "region"}} {
		got := ask[struct{ Total, Base int }](s, route, append(more, "collection", "notes", "search", "gro", "where", "region:North")...)
		assert.Equal(t, 1, got.Total+got.Base, route)
	}
}
