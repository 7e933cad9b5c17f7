package engine_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/feed"
)

// secondField reads the score as seconds since 1970.
var secondField = engine.Time("second", func(e entry) time.Time { return time.Unix(e.Score, 0) })

func stampOf(t *testing.T, c *entries, q engine.Query) string {
	t.Helper()
	stamp, err := c.Stamp(t.Context(), q)
	require.NoError(t, err)
	return stamp
}

func TestEachPartOfACapIsInTheStamp(t *testing.T) {
	c, seen := define(t, engine.OpenMemory(), tagField, activeField, secondField), map[string]bool{}
	for _, limit := range []engine.Cap{
		{Field: "tag", Max: 1}, {Field: "active", Max: 1}, {Field: "tag", Max: 2},
		{Field: "tag", Max: 1, Per: time.Hour}, {Field: "tag", Max: 1, Per: time.Minute},
	} {
		stamp := stampOf(t, c, engine.Query{Order: engine.Asc("second"), Cap: limit})
		assert.False(t, seen[stamp], "%+v", limit)
		seen[stamp] = true
	}
}

func TestAFollowMovesTheStampOfAFeedDeepInAFilter(t *testing.T) {
	c := define(t, engine.OpenMemory(), tagField, activeField, secondField)
	require.NoError(t, c.Put(entry{ID: 1, Tag: "author", Active: true}))
	mutes, err := feed.New[string](c, "mutes", "tag", "second")
	require.NoError(t, err)
	q := engine.Query{Where: engine.And(engine.Is("active", true), engine.Not(mutes.Filter("reader")))}

	before := stampOf(t, c, q)
	require.NoError(t, mutes.Follow("reader", "author"))
	require.Empty(t, find(t, c, q).IDs)
	assert.NotEqual(t, before, stampOf(t, c, q))
}

func TestAWriteMovesTheStampOfEachOfItsItemsTags(t *testing.T) {
	c := define(t, engine.OpenMemory(), scoreField, engine.Tags("tags", func(e entry) []string { return strings.Fields(e.Tag) }))
	item := entry{ID: 1, Tag: "a b c"}
	require.NoError(t, c.Put(entry{ID: 2, Tag: item.Tag})) // keeps the values from being forgotten
	for _, tag := range strings.Fields(item.Tag) {
		for name, write := range map[string]func() error{
			"put":    func() error { return c.Put(item) },
			"add":    func() error { return add(c, 1, 1) },
			"delete": func() error { return c.Delete(1) },
		} {
			require.NoError(t, c.Put(item))
			q := engine.Query{Where: engine.Is("tags", tag)}
			before := stampOf(t, c, q)
			require.NoError(t, write())
			assert.NotEqual(t, before, stampOf(t, c, q), "%s, tag %s", name, tag)
		}
	}
}
