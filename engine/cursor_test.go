package engine_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/shortlist/shortlist/engine"
)

func TestACursorIsRefusedUnderTheOppositeWeight(t *testing.T) {
	c := holding(t, numbered(3)...)
	cursor := find(t, c, engine.Query{Order: engine.Weighted(map[string]float64{"score": 1}), Limit: 1}).Next
	_, err := c.Find(t.Context(), engine.Query{Order: engine.Weighted(map[string]float64{"score": -1}), After: cursor})
	assert.ErrorIs(t, err, engine.ErrCursor)
}
