package engine_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine"
)

// The kernel reads a text 32 places at a time, and random texts seldom put a lone match at a seam.
func TestContainsFindsANeedleAtEveryPlaceInALongText(t *testing.T) {
	const places = 130
	c := define(t, engine.OpenMemory(), engine.Text("title", func(e entry) string { return e.Tag }))
	items := numbered(places)
	for at := range items {
		items[at].Tag = strings.Repeat("x", at) + "needle" + strings.Repeat("x", places-1-at)
	}
	require.NoError(t, c.Put(items...))
	assert.Equal(t, upTo(places), where(t, c, "title~needle"))
}
