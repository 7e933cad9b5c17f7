package engine_test

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/measure"
)

type review struct {
	id      string
	rating  float64
	body    string
	answers map[string]int
}

type reviews = engine.Collection[*review, string]

var (
	ratingField  = engine.Number("rating", func(r *review) float64 { return r.rating })
	bodyField    = engine.Text("body", func(r *review) string { return r.body })
	answersField = engine.Dynamic("poll.", func(r *review) iter.Seq2[string, int] { return maps.All(r.answers) })
)

func defineReviews(db *engine.DB, fields ...engine.Field[*review]) (*reviews, error) {
	return engine.Define(db, "reviews", func(r *review) string { return r.id }, fields...)
}

func reviewsWhere(t *testing.T, c *reviews, where engine.Filter) []string {
	t.Helper()
	return collect(t, c.All(t.Context(), engine.Query{Where: where}))
}

func TestABadItemIsNamedAndCanBeLeftOut(t *testing.T) {
	c, err := defineReviews(engine.OpenMemory(), ratingField, bodyField)
	require.NoError(t, err)
	longID := strings.Repeat("x", 4097)
	bad := []*review{{id: "nan", rating: math.NaN()}, {id: "long", body: strings.Repeat("x", 300_000)}, {id: longID}, nil}
	want := [][2]string{{"nan", "rating"}, {"long", "body"}, {longID, ""}, {"", ""}}
	named := func(err error) [2]string {
		itemErr, ok := errors.AsType[*engine.ItemError](err)
		require.True(t, ok, "%v", err)
		require.ErrorIs(t, err, itemErr.Err)
		return [2]string{itemErr.ID, itemErr.Field}
	}
	for i, r := range bad {
		assert.Equal(t, want[i], named(c.Put(&review{id: "a"}, r)))
		assert.Equal(t, want[i], named(c.Rebuild(t.Context(), engine.Slice([]*review{r}))))
	}

	var skipped [][2]string
	all := append(append([]*review{{id: "a"}}, bad...), &review{id: "b", body: "fine"})
	skip := engine.SkipBadItems(func(bad *engine.ItemError) { skipped = append(skipped, named(bad)) })
	require.NoError(t, c.Rebuild(t.Context(), engine.Slice(all), skip))
	assert.Equal(t, want, skipped)
	assert.Equal(t, []string{"a", "b"}, reviewsWhere(t, c, engine.Filter{}))
	assert.Equal(t, []string{"b"}, reviewsWhere(t, c, engine.Has("body")))
	require.NoError(t, c.Rebuild(t.Context(), engine.Slice(all), engine.SkipBadItems(nil)))

	failing := func(yield func(*review, error) bool) { yield(nil, assert.AnError) }
	require.ErrorIs(t, c.Rebuild(t.Context(), failing, skip), assert.AnError, "an error of the source is no bad item")
	err = c.Update(func(tx *engine.Tx[*review, string]) error { return tx.Set("a", "rating", math.NaN()) })
	assert.Equal(t, [2]string{"a", "rating"}, named(err))
}

func TestAWritePastALimitIsErrQuery(t *testing.T) {
	c, err := defineReviews(engine.OpenMemory(), bodyField, answersField)
	require.NoError(t, err)
	long := strings.Repeat("x", 300_000)
	many := map[string]int{}
	for i := range 100_001 {
		many[fmt.Sprint(i)] = 1
	}
	for _, r := range []*review{{id: long}, {body: long}, {answers: map[string]int{long: 1}}, {answers: many}} {
		err := c.Put(r)
		require.ErrorIs(t, err, engine.ErrQuery)
		require.ErrorContains(t, err, "the limit of")
	}
	require.ErrorIs(t, c.Delete(long), engine.ErrQuery)
}

func TestTruncateCutsALongTextBetweenCharacters(t *testing.T) {
	const limit = 256 << 10
	c, err := defineReviews(engine.OpenMemory(), bodyField.Truncate())
	require.NoError(t, err)
	for pad := range 4 {
		kept := strings.Repeat("x", pad) + strings.Repeat("😀", (limit-pad)/4)
		require.NoError(t, c.Put(&review{id: "a", body: kept + "😀 the end"}))
		values, err := c.View().Values(t.Context(), "body", "a")
		require.NoError(t, err)
		assert.True(t, values[0][0] == kept, "after %d bytes", pad)
	}
	_, err = defineReviews(engine.OpenMemory(), ratingField.Truncate())
	require.ErrorContains(t, err, `field "rating": only a Text or Words field takes Truncate`)
}

func TestNamesCanBeEmptyUntilUsed(t *testing.T) {
	ctx, path := t.Context(), tempPath(t)
	db := open(t, path)
	c, err := defineReviews(db, ratingField, answersField)
	require.NoError(t, err)
	require.NoError(t, c.Rebuild(ctx, engine.Slice([]*review{{id: "a", answers: map[string]int{"old": 1}}})))
	_, err = c.Count(ctx, engine.Has("poll.new"))
	require.ErrorIs(t, err, engine.ErrQuery)
	require.NoError(t, db.Close())

	db = open(t, path)
	c, err = defineReviews(db, ratingField, answersField.EmptyUntilUsed())
	require.NoError(t, err)
	assert.NotZero(t, c.Built(), "it needs no rebuild")
	assert.Equal(t, []string{"a"}, reviewsWhere(t, c, engine.Is("poll.old", 1)))
	assert.Equal(t, []string{"a"}, reviewsWhere(t, c, parse(t, "NOT (poll.new:1 OR poll.new>0 OR poll.new:*)")))
	_, err = c.Count(ctx, engine.Has("ratign"))
	require.ErrorContains(t, err, `the nearest is "rating"`)

	q := engine.Query{Facets: []engine.Facet{{Field: "poll.new", Chosen: []string{"1"}}}}
	page, err := c.Find(ctx, q)
	require.NoError(t, err)
	assert.Equal(t, []engine.ValueCount{{Value: "1"}}, page.Facets["poll.new"])
	scope := measure.New(c).Scoped()
	d, err := scope.Distribution(ctx, "poll.new")
	require.NoError(t, err)
	assert.Zero(t, d.Base)
	table, err := scope.Cross(ctx, "poll.old", "poll.new")
	require.NoError(t, err)
	assert.Zero(t, table.Base)

	before, err := c.Stamp(ctx, engine.Query{Where: engine.Is("poll.new", 1)})
	require.NoError(t, err)
	require.NoError(t, c.Put(&review{id: "b", answers: map[string]int{"new": 1}}))
	after, err := c.Stamp(ctx, engine.Query{Where: engine.Is("poll.new", 1)})
	require.NoError(t, err)
	assert.NotEqual(t, before, after)
	assert.Equal(t, []string{"b"}, reviewsWhere(t, c, engine.Is("poll.new", 1)))
	require.NoError(t, db.Close())

	view, err := open(t, path).View("reviews")
	require.NoError(t, err)
	count, err := view.Count(ctx, engine.Has("poll.newer"))
	require.NoError(t, err, "the file remembers it for tools")
	assert.Zero(t, count)

	_, err = defineReviews(engine.OpenMemory(), ratingField.EmptyUntilUsed())
	require.ErrorContains(t, err, "only for dynamic fields")
}

func TestAZeroWeightOnAnInfiniteScoreAddsNothing(t *testing.T) {
	c, err := defineReviews(engine.OpenMemory(), ratingField, engine.Number("length", func(r *review) int { return len(r.body) }))
	require.NoError(t, err)
	require.NoError(t, c.Put(&review{id: "a", body: "x"}, &review{id: "b", body: "xxx", rating: math.Inf(1)}, &review{id: "c", body: "xx", rating: math.Inf(-1)}))
	q := engine.Query{Order: engine.Weighted(map[string]float64{"rating": 0, "length": 1}), Limit: 1}
	for plan, view := range c.View().EachPlan() {
		var ids []string
		for q.After = ""; len(ids) == 0 || q.After != ""; {
			page, err := view.Find(t.Context(), q)
			require.NoError(t, err)
			ids = append(ids, page.IDs...)
			q.After = page.Next
		}
		assert.Equal(t, []string{"b", "c", "a"}, ids, plan)
	}
}
