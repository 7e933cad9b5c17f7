package engine_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine"
)

func TestATrailingSpaceIsPartOfAFoldedPrefix(t *testing.T) {
	c := define(t, engine.OpenMemory(), tagField.Fold())
	require.NoError(t, c.Put(entry{ID: 1, Tag: "New York"}, entry{ID: 2, Tag: "Newark"}))
	counts, err := c.Suggest(t.Context(), engine.And(), "tag", " NEW ", 0)
	require.NoError(t, err)
	assert.Equal(t, []engine.ValueCount{{Value: "new york", Count: 1}}, counts)
}
