package engine_test

import (
	"errors"
	"fmt"
	"iter"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/feed"
	"github.com/shortlist/shortlist/engine/measure"
)

const (
	mebibyte = 1 << 20
	// The limits of a query, from docs/lists.md.
	maxConditions, maxValues, maxFacets, maxKeys, maxDepth = 20_000, 1_000_000, 1000, 16, 100
)

// allocatedBy returns the bytes that a call allocates in all, which bounds what it holds at any time.
func allocatedBy(call func()) int {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	call()
	runtime.ReadMemStats(&after)
	return int(after.TotalAlloc - before.TotalAlloc)
}

// defineUnique returns a collection in which every item has values of its own, in every kind of field.
func defineUnique(t *testing.T, items int) *engine.Collection[int, int] {
	scattered := func(id int) int { return id * 7919 % items }
	c, err := engine.Define(engine.OpenMemory(), "unique", func(id int) int { return id },
		engine.Tag("u", scattered),
		engine.Tag("word", func(id int) string { return fmt.Sprint("w", id) }).Fold(),
		engine.Tags("us", func(id int) []int { return []int{id, scattered(id)} }),
		engine.Flag("even", func(id int) bool { return id%2 == 0 }),
		engine.Number("n", scattered),
		engine.Time("created", func(id int) time.Time { return epoch.Add(time.Duration(id) * time.Second) }),
		engine.Text("text", func(id int) string { return fmt.Sprint("a", string(rune(0x4E00+id%20_000)), id) }),
		engine.Dynamic("q", func(id int) iter.Seq2[string, int] {
			return func(yield func(string, int) bool) {
				_ = yield("", id) && yield("", id+1) && yield(fmt.Sprint(id%maxFacets), id%3)
			}
		}),
	)
	require.NoError(t, err)
	require.NoError(t, c.Rebuild(t.Context(), engine.Slice(sequence(items, func(i int) int { return i }))))
	return c
}

func sequence[T any](n int, element func(i int) T) []T {
	all := make([]T, n)
	for i := range all {
		all[i] = element(i)
	}
	return all
}

func TestThousandsOfRangesOfATagAreAnsweredInLittleMemory(t *testing.T) {
	skipUnderRace(t)
	const items = 100_000
	c := defineUnique(t, items)
	for _, field := range []string{"u", "n"} {
		above := sequence(maxConditions, func(i int) engine.Filter { return engine.Above(field, i) })
		for want, where := range map[int]engine.Filter{items - 1: engine.Or(above...), items - maxConditions: engine.And(above...)} {
			allocated := allocatedBy(func() {
				page, err := c.Find(t.Context(), engine.Query{Where: where})
				require.NoError(t, err)
				assert.Equal(t, want, page.Total)
				_, err = c.Stamp(t.Context(), engine.Query{Where: where})
				require.NoError(t, err)
			})
			assert.Less(t, allocated, 48*mebibyte, field)
		}
	}

	// These cannot be merged into one range.
	ranges := sequence(500, func(i int) engine.Filter { return engine.And(engine.Above("us", i), engine.Is("even", true)) })
	allocated := allocatedBy(func() {
		count, err := c.Count(t.Context(), engine.Or(ranges...))
		require.NoError(t, err)
		assert.Equal(t, items/2-1, count)
	})
	assert.Less(t, allocated, 16*mebibyte)
}

func TestAQueryPastTheBudgetIsRefused(t *testing.T) {
	skipUnderRace(t)
	c := defineUnique(t, 20_000)
	// A needle of one letter holds a list of all the trigrams that start with it.
	where := engine.Or(sequence(maxConditions, func(int) engine.Filter { return engine.Contains("text", "a") })...)
	allocated := allocatedBy(func() {
		_, err := c.Count(t.Context(), where)
		require.ErrorIs(t, err, engine.ErrQuery)
		require.ErrorContains(t, err, "more than the limit of 128 MiB of memory")
	})
	assert.Less(t, allocated, memoryCap)

	count, err := c.Count(t.Context(), engine.Contains("text", "a"))
	require.NoError(t, err)
	assert.Equal(t, 20_000, count, "the next query starts afresh")
}

// memoryCap bounds all that one query allocates. It is above the budget, because growing a slice leaves garbage.
const memoryCap = 768 * mebibyte

// An extremist makes queries whose parts are at their limits.
type extremist struct {
	*rand.Rand
	items int
}

func (x extremist) condition(kind, values int) engine.Filter {
	n := x.IntN(x.items)
	list := func() []int { return sequence(values, func(int) int { return x.IntN(x.items) }) }
	conditions := []func() engine.Filter{
		func() engine.Filter { return engine.Above("u", n) },
		func() engine.Filter { return engine.Below("us", n) },
		func() engine.Filter { return engine.Above("q", n) },
		func() engine.Filter { return engine.AtMost("n", n) },
		func() engine.Filter { return engine.Is("u", list()...) },
		func() engine.Filter { return engine.Is("us", list()...) },
		func() engine.Filter { return engine.Is("q", list()...) },
		func() engine.Filter { return engine.Is("n", list()...) },
		func() engine.Filter { return engine.IDs(list()...) },
		func() engine.Filter { return engine.Is("word", slices.Repeat([]string{longWord}, values)...) },
		func() engine.Filter { return engine.Contains("text", []string{"a", "1", fmt.Sprint(n)}[n%3]) },
		func() engine.Filter { return engine.Has(fmt.Sprint("q", n%maxFacets)) },
		func() engine.Filter { return engine.Is("even", n%2 == 0) },
		func() engine.Filter { return followsEveryone },
	}
	return conditions[kind%len(conditions)]()
}

var (
	longWord           = strings.Repeat("X", 4096)
	followsEveryone, _ = engine.Parse("@feed:wall,0")
)

// filter combines conditions of one kind, or of every kind if that is negative.
func (x extremist) filter(kind int) engine.Filter {
	conditions := []int{maxConditions, maxConditions, 500, 1}[x.IntN(4)]
	parts := sequence(conditions, func(i int) engine.Filter {
		if kind >= 0 {
			i = kind
		}
		return x.condition(i, maxValues/conditions)
	})
	combine := []func(...engine.Filter) engine.Filter{engine.And, engine.Or}
	outer := x.IntN(2)
	switch x.IntN(3) {
	case 0: // pairs, which cannot be merged
		var pairs []engine.Filter
		for pair := range slices.Chunk(parts, 2) {
			pairs = append(pairs, combine[1-outer](pair[0], engine.Not(engine.And(pair[1:]...))))
		}
		return combine[outer](pairs...)
	case 1: // as deep as may be
		nested := parts[0]
		for level := range slices.Chunk(parts[1:], conditions/(maxDepth-2)+1) {
			nested = combine[outer](nested, combine[outer](level...))
			outer = 1 - outer
		}
		return nested
	}
	return combine[outer](parts...)
}

func (x extremist) query(kind int) engine.Query {
	q := engine.Query{Where: x.filter(kind), Limit: []int{1, 20}[x.IntN(2)], SkipTotal: x.IntN(2) == 0}
	if x.IntN(2) == 0 {
		q.Order = engine.Desc("created")
		q.Cap = engine.Cap{Field: []string{"u", "n", "even"}[x.IntN(3)], Max: 1, Per: []time.Duration{0, time.Hour}[x.IntN(2)]}
	}
	keys := []func() engine.Order{
		func() engine.Order { return engine.Asc([]string{"u", "n", "text", "even"}[x.IntN(4)]) },
		func() engine.Order { return engine.Shuffle(1) },
		func() engine.Order { return engine.Weighted(map[string]float64{"n": 1, "created": 2}) },
		func() engine.Order {
			return engine.First(sequence(maxValues>>x.IntN(8), func(i int) int { return i })...)
		},
	}
	for range []int{0, 1, maxKeys - 1}[x.IntN(3)] {
		q.Order = q.Order.Then(keys[x.IntN(len(keys))]())
	}
	if x.IntN(2) == 0 {
		chosen := sequence([]int{0, 3, maxValues}[x.IntN(3)], func(i int) string { return fmt.Sprint(i % 3) })
		q.Facets = sequence(maxFacets-2, func(i int) engine.Facet { return engine.Facet{Field: fmt.Sprint("q", i), Chosen: chosen} })
		q.Facets = append(q.Facets, engine.Facet{Field: "us"}, engine.Buckets("n", sequence(maxFacets, func(i int) int { return i })...))
	}
	return q
}

func TestQueriesAtEveryLimitStayUnderACapOnMemory(t *testing.T) {
	skipUnderRace(t)
	const items, kinds = 10_000, 14
	c := defineUnique(t, items)
	wall, err := feed.New[int](c, "wall", "u", "created")
	require.NoError(t, err)
	require.NoError(t, wall.Follow(0, sequence(items, func(i int) int { return i })...))
	store := measure.New(c)
	require.NoError(t, store.Equate("us", "1", "2"))

	answered := 0
	for seed := range uint64(32) {
		x := extremist{Rand: rand.New(rand.NewPCG(seed, 0)), items: items}
		q := x.query(int(seed%(kinds+2)) - 2)
		var err error
		allocated := allocatedBy(func() {
			switch x.IntN(6) {
			case 0:
				_, err = c.Stamp(t.Context(), q)
			case 1:
				_, err = c.Explain(t.Context(), q)
			case 2:
				_, err = store.Scoped(q.Where).Distribution(t.Context(), "us")
			default:
				_, err = c.Find(t.Context(), q)
			}
		})
		t.Logf("seed %d: %d MiB, %v", seed, allocated/mebibyte, err)
		require.Less(t, allocated, memoryCap, "seed %d", seed)
		if errors.Is(err, engine.ErrQuery) {
			require.ErrorContains(t, err, "MiB of memory", "seed %d", seed)
			continue
		}
		require.NoError(t, err, "seed %d", seed)
		answered++
	}
	assert.Greater(t, answered, kinds/2)
}

func TestRangesOverLinkedValuesHoldOnlyWhatTheyKeep(t *testing.T) {
	skipUnderRace(t)
	const items = 50_000
	store := measure.New(defineUnique(t, items))
	require.NoError(t, store.Equate("u", "1", "2"))
	above := sequence(64, func(i int) engine.Filter { return engine.Above("u", i) })
	count, err := store.Scoped(engine.Or(above...)).Count(t.Context())
	require.NoError(t, err)
	assert.Equal(t, items-1, count)
}
