package engine_test

import (
	"fmt"
	"iter"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine"
)

// These tests check that a cost does not grow with something that it should not depend on.

func workOf[K engine.ID](t *testing.T, view engine.View[K], q engine.Query) engine.Work {
	t.Helper()
	explanation, err := view.Explain(t.Context(), q)
	require.NoError(t, err)
	return explanation.Work
}

func TestAFacetOverFewMatchesReadsOnlyTheirValues(t *testing.T) {
	c := defineUnique(t, 20_000)
	q := engine.Query{Where: engine.IDs(3, 19_000), Facets: []engine.Facet{{Field: "q"}}}
	work := workOf(t, c.View(), q)
	assert.Less(t, work.SetsOpened+rowsTouched(work), 20)

	page, err := c.Find(t.Context(), q)
	require.NoError(t, err)
	assert.Equal(t, []engine.ValueCount{{Value: "3", Count: 1}, {Value: "4", Count: 1}, {Value: "19000", Count: 1}, {Value: "19001", Count: 1}}, page.Facets["q"])
}

func TestChosenFacetsCostLittleMoreThanInProportion(t *testing.T) {
	c, err := engine.Define(engine.OpenMemory(), "items", func(id int) int { return id },
		engine.Dynamic("q", func(id int) iter.Seq2[string, bool] {
			return func(yield func(string, bool) bool) {
				for name := range maxFacets {
					if !yield(fmt.Sprint(name), name != id-100) {
						return
					}
				}
			}
		}))
	require.NoError(t, err)
	require.NoError(t, c.Put(sequence(200, func(i int) int { return i })...))
	work := func(facets int) int {
		q := engine.Query{Facets: sequence(facets, func(i int) engine.Facet {
			return engine.Facet{Field: fmt.Sprint("q", i), Chosen: []string{"true"}}
		})}
		page, err := c.Find(t.Context(), q)
		require.NoError(t, err)
		require.Equal(t, []engine.ValueCount{{Value: "true", Count: 100}, {Value: "false", Count: 1}}, page.Facets["q7"])
		w := workOf(t, c.View(), q)
		return rowsTouched(w) + w.WordsRead
	}
	assert.Less(t, work(1000), 20*work(100))
}

func TestACapOnANumberStopsOnceEveryValueIsFull(t *testing.T) {
	for _, values := range []int{1, 5, 40} {
		c, err := engine.Define(engine.OpenMemory(), "items", func(id int) int { return id }, engine.Number("n", func(id int) int { return id % values }))
		require.NoError(t, err)
		require.NoError(t, c.Rebuild(t.Context(), engine.Slice(sequence(100_000, func(i int) int { return i }))))
		q := engine.Query{Cap: engine.Cap{Field: "n", Max: 2}, SkipTotal: true, Limit: 100}
		page, err := c.Find(t.Context(), q)
		require.NoError(t, err)
		assert.Equal(t, sequence(2*values, func(i int) int { return i }), page.IDs)
		assert.Less(t, rowsTouched(workOf(t, c.View(), q)), 2000, "%d values", values)
	}
}

func TestRewritingATextDoesNotCopyItsLongNeighbours(t *testing.T) {
	skipUnderRace(t)
	c := defineEssays(t)
	long := strings.Repeat("x", 240_000)
	require.NoError(t, c.Put(sequence(32, func(id int) essay { return essay{id: id, text: long} })...))
	require.NoError(t, c.Put(essay{id: 5, text: "one"}))
	assert.Less(t, allocatedBy(func() { require.NoError(t, c.Put(essay{id: 5, text: "two"})) }), len(long)/4)
}

func TestAFilterBuiltInALoopCostsInProportionToItsSize(t *testing.T) {
	skipUnderRace(t)
	c := holding(t, numbered(30_000)...)
	parts := sequence(maxConditions, func(i int) engine.Filter { return engine.Not(engine.IDs(i + 1)) })
	var appended, prepended engine.Filter
	assert.Less(t, allocatedBy(func() {
		for i := range parts {
			appended = engine.And(appended, parts[i])
			prepended = engine.And(parts[len(parts)-1-i], prepended)
		}
	}), 32*mebibyte)

	for _, built := range []engine.Filter{appended, prepended} {
		assert.True(t, built.String() == engine.And(parts...).String())
		assert.Less(t, allocatedBy(func() {
			count, err := c.Count(t.Context(), built)
			require.NoError(t, err)
			assert.Equal(t, 10_000, count)
		}), 32*mebibyte)
	}
	_, err := c.Count(t.Context(), engine.And(appended, parts[0]))
	require.ErrorContains(t, err, "limit of 20000 conditions")
}

func TestANameThatOnceHadManyValuesIsCheapToRewrite(t *testing.T) {
	skipUnderRace(t)
	type answer struct{ id, name int }
	c, err := engine.Define(engine.OpenMemory(), "items", func(a answer) int { return a.id },
		engine.Dynamic("q", func(a answer) iter.Seq2[string, int] {
			return func(yield func(string, int) bool) { yield(fmt.Sprint(a.name), a.id) }
		}))
	require.NoError(t, err)
	require.NoError(t, c.Put(sequence(20_000, func(id int) answer { return answer{id, 1} })...))
	require.NoError(t, c.Put(sequence(20_000, func(id int) answer { return answer{id, 1 + min(id, 1)} })...))
	assert.Less(t, allocatedBy(func() { require.NoError(t, c.Put(answer{0, 1})) }), 200<<10)
}
