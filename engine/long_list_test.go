package engine_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine"
)

// A long list of a single-valued tag is counted by adding up its sets. These sets overlap.
func TestAnItemWithSeveralValuesOfALongListCountsOnce(t *testing.T) {
	const items = 100
	c := define(t, engine.OpenMemory(), engine.Tags("near", func(e entry) []int { return []int{e.ID, e.ID + 1} }))
	require.NoError(t, c.Put(numbered(2*items)...))
	listed := engine.Is("near", upTo(items)...)

	assert.Equal(t, items, find(t, c, engine.Query{Where: listed}).Total)
	count, err := c.Count(t.Context(), listed)
	require.NoError(t, err)
	assert.Equal(t, items, count)
}
