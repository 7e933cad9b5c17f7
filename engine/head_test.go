package engine_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/shortlist/shortlist/engine"
)

// The order follows the rows, but the only matches among the early rows belong at its far end. The
// head plan finds a page's worth of them in its range of rows, and must see that they are not the page.
func TestMatchesNearTheHeadByRowButNotByScoreDoNotFillThePage(t *testing.T) {
	items := numbered(4000)
	for i := range items {
		switch e := &items[i]; {
		case e.ID > 100 && e.ID <= 110:
			e.Tag, e.Score = "x", 10_000
		case e.ID > 2000:
			e.Tag = "x"
		}
	}
	page := find(t, holding(t, items...), engine.Query{Where: engine.Is("tag", "x"), Order: engine.Asc("score"), Limit: 3})
	assert.Equal(t, []int{2001, 2002, 2003}, page.IDs)
}
