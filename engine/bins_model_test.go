package engine_test

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/shortlist/shortlist/engine"
)

// A binned item has a score that few or all items have, and another that every item has.
type binned struct {
	ID, Score, Other int
	Scored           bool
	Group            int // follows the score, so that a group crowds some bins and is absent from the rest
	Active           bool
}

// A binnedModel is a collection that is long enough to have bins, beside a plain map of its items.
type binnedModel struct {
	random    *rand.Rand
	scores    int // how many different ones there are
	scoredOne int // one item in so many has a score
	items     map[int]binned
	index     *engine.Collection[binned, int]
}

func newBinnedModel(t require.TestingT, random *rand.Rand, items, scores, scoredOne int) *binnedModel {
	index, err := engine.Define(engine.OpenMemory(), "binned", func(b binned) int { return b.ID },
		engine.Number("score", func(b binned) int { return b.Score }).If(func(b binned) bool { return b.Scored }),
		engine.Number("other", func(b binned) int { return b.Other }),
		engine.Tag("group", func(b binned) int { return b.Group }),
		engine.Flag("active", func(b binned) bool { return b.Active }))
	require.NoError(t, err)
	m := &binnedModel{random: random, scores: scores, scoredOne: scoredOne, items: map[int]binned{}, index: index}
	require.NoError(t, index.Put(m.make(items)...))
	return m
}

// make adds or replaces so many items in the map, and returns them.
func (m *binnedModel) make(n int) (made []binned) {
	for range n {
		b := binned{ID: m.random.IntN(200_000), Score: m.random.IntN(m.scores), Other: m.random.IntN(1000)}
		b.Scored = m.random.IntN(m.scoredOne) == 0
		b.Active = m.random.IntN(3) > 0
		b.Group = b.Score * 10 / m.scores
		if m.random.IntN(2000) == 0 {
			b.Group = m.random.IntN(10) // a stray, far from the rest of its group
		}
		m.items[b.ID] = b
		made = append(made, b)
	}
	return made
}

// filter returns a random filter, and the same as a function.
func (m *binnedModel) filter() (engine.Filter, func(binned) bool) {
	one, two := m.random.IntN(10), m.random.IntN(10)
	low, high := m.random.IntN(m.scores), m.random.IntN(m.scores+m.scores/4+1)
	from, to := m.random.IntN(600), 400+m.random.IntN(700)
	conditions := []struct {
		filter engine.Filter
		passes func(binned) bool
	}{
		{engine.Is("active", true), func(b binned) bool { return b.Active }},
		{engine.Is("group", one, two), func(b binned) bool { return b.Group == one || b.Group == two }},
		{engine.AtLeast("score", low), func(b binned) bool { return b.Scored && b.Score >= low }},
		{engine.Below("score", high), func(b binned) bool { return b.Scored && b.Score < high }},
		{engine.And(engine.Above("other", from), engine.AtMost("other", to)), func(b binned) bool { return b.Other > from && b.Other <= to }},
		{engine.Not(engine.Above("score", high)), func(b binned) bool { return !b.Scored || b.Score <= high }},
	}
	a, b := conditions[m.random.IntN(len(conditions))], conditions[m.random.IntN(len(conditions))]
	if m.random.IntN(4) == 0 {
		return engine.Or(a.filter, b.filter), func(item binned) bool { return a.passes(item) || b.passes(item) }
	}
	return engine.And(a.filter, b.filter), func(item binned) bool { return a.passes(item) && b.passes(item) }
}

// orders returns some orders, each with the items in it.
func (m *binnedModel) orders() (orders []engine.Order, items [][]binned) {
	byID := slices.SortedFunc(maps.Values(m.items), func(a, b binned) int { return cmp.Compare(a.ID, b.ID) })
	unscored := slices.DeleteFunc(slices.Clone(byID), func(b binned) bool { return b.Scored })
	scored := slices.DeleteFunc(slices.Clone(byID), func(b binned) bool { return !b.Scored })
	slices.SortStableFunc(scored, func(a, b binned) int { return cmp.Compare(a.Score, b.Score) })
	ascending := slices.Concat(scored, unscored)
	slices.Reverse(scored)
	slices.Reverse(unscored)
	return []engine.Order{{}, engine.Asc("score"), engine.Desc("score")}, [][]binned{byID, ascending, slices.Concat(scored, unscored)}
}

func TestPagesFoundThroughBinsAgreeWithModel(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		scores := rapid.SampledFrom([]int{10, 300, 1 << 40}).Draw(t, "scores")
		m := newBinnedModel(t, random, 24_000, scores, rapid.IntRange(1, 2).Draw(t, "one scored in"))
		require.NoError(t, m.index.Put(m.make(700)...))
		for _, b := range m.make(300) {
			delete(m.items, b.ID)
			require.NoError(t, m.index.Delete(b.ID))
		}

		orders, sorted := m.orders()
		for range 12 {
			where, passes := m.filter()
			i := random.IntN(len(orders))
			want := []int{}
			for _, b := range sorted[i] {
				if passes(b) {
					want = append(want, b.ID)
				}
			}
			limit := []int{1, 20, 3000}[random.IntN(3)]
			q := engine.Query{Where: where, Order: orders[i], Limit: limit, SkipTotal: random.IntN(2) == 0}
			q.Offset = random.IntN(2) * random.IntN(len(want)+10)
			further := random.IntN(2) * random.IntN(len(want)/2+1)
			for plan, view := range m.index.View().EachPlan() {
				requirePages(t, view, q, further, want, plan)
			}
		}
	})
}

// requirePages checks a page, the rank of its first item, and the page at an offset after its cursor.
func requirePages(t *rapid.T, view engine.View[int], q engine.Query, further int, want []int, plan string) {
	part := func(from int) []int { return want[min(from, len(want)):min(from+q.Limit, len(want))] }
	page, err := view.Find(t.Context(), q)
	require.NoError(t, err)
	require.Equal(t, part(q.Offset), page.IDs, plan)
	if !q.SkipTotal {
		require.Equal(t, len(want), page.Total, plan)
	}
	if page.Next == "" {
		return
	}
	rank, _, err := view.Rank(t.Context(), q, page.IDs[0])
	require.NoError(t, err)
	require.Equal(t, q.Offset, rank, plan)

	next := q
	next.After = page.Next
	next.Offset = further
	page, err = view.Find(t.Context(), next)
	require.NoError(t, err)
	require.Equal(t, part(q.Offset+q.Limit+further), page.IDs, plan)
}

func TestNoPageLooksAtMoreThanAFewBins(t *testing.T) {
	const bins = 64
	m := newBinnedModel(t, rand.New(rand.NewPCG(1, 1)), 150_000, 1<<40, 1)
	items := len(m.items)
	wide := engine.And(engine.Above("other", 123), engine.Below("other", 877))
	for _, where := range []engine.Filter{engine.Is("active", true), engine.Is("group", 0), engine.Is("group", 5), wide} {
		where = engine.And(where, engine.Is("active", true))
		for _, order := range []engine.Order{{}, engine.Asc("score"), engine.Desc("score")} {
			for _, offset := range []int{0, 5000, 40_000} {
				for _, skipTotal := range []bool{false, true} {
					e, err := m.index.Explain(t.Context(), engine.Query{Where: where, Order: order, Offset: offset, SkipTotal: skipTotal})
					require.NoError(t, err)
					assert.LessOrEqual(t, e.Work.RowsWalked+e.Work.RowsListed+e.Work.RowsScored, 4*items/bins, "%s at %d\n%s", where, offset, e)
					assert.LessOrEqual(t, e.Work.WordsRead, 70*items/64, "%s at %d\n%s", where, offset, e)
				}
			}
		}
	}
}
