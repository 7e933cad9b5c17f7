package cache_test

import (
	"context"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/cache"
)

func TestALoadMayReorderItsIDs(t *testing.T) {
	s := newSite(t, cache.Options{}, artwork{id: 1, likes: 1}, artwork{id: 2, likes: 2})
	sorting := func(ctx context.Context, ids []int) ([]artwork, error) {
		defer slices.Sort(ids)
		return s.load(ctx, ids)
	}
	for range 2 {
		page, err := s.pages.Get(t.Context(), engine.Query{Order: engine.Desc("likes")}, sorting)
		require.NoError(t, err)
		assert.Equal(t, []int{2, 1}, page.IDs)
	}
}
