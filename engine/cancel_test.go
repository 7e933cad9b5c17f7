package engine_test

import (
	"context"
	"math"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/shortlist/shortlist/engine"
)

// A countdown is a context that ends after it has been consulted a number of times.
type countdown struct {
	context.Context
	left int
}

func (c *countdown) Err() error {
	if c.left--; c.left < 0 {
		return context.Canceled
	}
	return nil
}

func TestLongQueriesStopWithTheirContext(t *testing.T) {
	c := newModel(intIDs).define(t, engine.OpenMemory())
	require.NoError(t, c.Rebuild(t.Context(), engine.Slice(newMaker(60_000).things(60_000))))
	q := engine.Query{Where: engine.Or(engine.Is("labels", "l0", "l1"), engine.Above("rating", 1)), Order: engine.Desc("slot"), Limit: math.MaxInt}
	for plan, view := range c.View().EachPlan() {
		whole := &countdown{t.Context(), math.MaxInt}
		want, err := view.Find(whole, q)
		require.NoError(t, err)
		looks := math.MaxInt - whole.left
		require.Greater(t, looks, len(want.IDs)/1000, "%s looks at its context too rarely", plan)

		for left := range looks {
			_, err := view.Find(&countdown{t.Context(), left}, q)
			require.ErrorIs(t, err, context.Canceled, "%s after %d looks", plan, left)
		}
		again, err := view.Find(t.Context(), q)
		require.NoError(t, err)
		requireIDs(t, want.IDs, again.IDs, "an abandoned query spoiled the pooled memory")
	}
}

// A query that is stopped goes on briefly with sets that are cut short, which must harm nothing.
func TestAnyQueryCanBeStoppedAtAnyPoint(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		c, want, m := drawCollection(t, intIDs, 100, 3000)
		for range 3 {
			q := drawListing(t, m, want.idKind).Query
			q.Offset, q.SkipTotal = m.IntN(len(want.things)/2+1), m.IntN(2) == 0
			for plan, view := range c.View().EachPlan() {
				whole := &countdown{t.Context(), math.MaxInt}
				page, err := view.Find(whole, q)
				require.NoError(t, err)
				looks := math.MaxInt - whole.left
				for left := looks - 1; left >= 0; left -= 1 + m.IntN(looks/20+1) {
					_, err := view.Find(&countdown{t.Context(), left}, q)
					require.ErrorIs(t, err, context.Canceled, "%s after %d looks", plan, left)
					_, _, _ = view.Rank(&countdown{t.Context(), left}, q, want.of(m.IntN(m.span)))
				}
				again, err := view.Find(t.Context(), q)
				require.NoError(t, err)
				require.Equal(t, page, again, "an abandoned query spoiled the pooled memory")
			}
		}
	})
}

// A group that is counted when the query stops has only an estimate of its size.
func TestStoppingWhileGroupsArePassedOverIsOnlyAnError(t *testing.T) {
	c := newModel(intIDs).define(t, engine.OpenMemory())
	require.NoError(t, c.Rebuild(t.Context(), engine.Slice(newMaker(6000).things(3000))))
	for offset := 100; offset < 1700; offset += 100 {
		q := engine.Query{Where: engine.Is("active", true), Order: engine.Desc("color").Then(engine.Asc("score")).Then(engine.Desc("size")), Offset: offset}
		for plan, view := range c.View().EachPlan() {
			for left := 0; ; left++ {
				ctx := &countdown{t.Context(), left}
				_, err := view.Find(ctx, q)
				if ctx.left >= 0 {
					require.NoError(t, err)
					break
				}
				require.ErrorIs(t, err, context.Canceled, "%s at offset %d after %d looks", plan, offset, left)
			}
		}
	}
}
