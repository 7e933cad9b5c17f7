package engine_test

import (
	"cmp"
	"math"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/shortlist/shortlist/engine"
)

// eachIDKind runs a property with a drawn type of id.
func eachIDKind(t *testing.T, ints func(*rapid.T, idKind[int64]), uints func(*rapid.T, idKind[uint64]),
	strings func(*rapid.T, idKind[string]), uuids func(*rapid.T, idKind[[16]byte]),
) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		switch rapid.SampledFrom([]string{"int", "int", "uint", "string", "uuid"}).Draw(t, "ids") {
		case "int":
			ints(t, intIDs)
		case "uint":
			uints(t, uintIDs)
		case "string":
			strings(t, stringIDs)
		default:
			uuids(t, uuidIDs)
		}
	})
}

// drawCollection fills a collection by a rebuild and then perhaps ages it by writes. The sizes reach
// every form of set, and orders of several blocks.
func drawCollection[K engine.ID](t *rapid.T, ids idKind[K], sizes ...int) (*engine.Collection[thing, K], model[K], *maker) {
	size := rapid.SampledFrom(sizes).Draw(t, "size")
	m, want := drawMaker(t, 2*size+5), newModel(ids)
	c := want.define(t, engine.OpenMemory())
	things := m.things(size)
	want.put(things...)
	require.NoError(t, c.Rebuild(t.Context(), engine.Slice(things)))
	for range rapid.IntRange(0, 2).Draw(t, "rounds of writes") {
		churn(t, c, want, m, m.IntN(min(size, 3000)+4))
	}
	return c, want, m
}

// churn deletes and puts about count things.
func churn[K engine.ID](t require.TestingT, c *engine.Collection[thing, K], want model[K], m *maker, count int) {
	gone := make([]int, count)
	for i := range gone {
		gone[i] = m.IntN(m.span)
	}
	want.delete(gone...)
	require.NoError(t, c.Delete(want.ids(gone)...))
	things := m.things(count)
	want.put(things...)
	require.NoError(t, c.Put(things...))
}

func drawOffset(t *rapid.T, matches int) int {
	return rapid.OneOf(rapid.Just(0), rapid.IntRange(0, matches+2), rapid.Just(max(0, matches-3)), rapid.Just(math.MaxInt)).Draw(t, "offset")
}

// checkQuery compares a random query with the model, under every plan.
func checkQuery[K engine.ID](t *rapid.T, view engine.View[K], want model[K], m *maker) {
	where, by := drawFilter(t, m, want.idKind, 3), drawOrder(t, m, want.idKind)
	all := idsOf(want.matches(where, by))
	q := engine.Query{
		Where: where.Filter, Order: by.Order, Offset: drawOffset(t, len(all)),
		Limit: rapid.SampledFrom([]int{0, 1, 7, 700, math.MaxInt}).Draw(t, "limit"), SkipTotal: rapid.Bool().Draw(t, "skip total"),
	}
	t.Logf("where %s", q.Where)
	page := engine.Page[K]{IDs: window(all, q.Offset, cmp.Or(q.Limit, 20)), Total: len(all)}
	if q.SkipTotal {
		page.Total = -1
	}
	for plan, view := range view.EachPlan() {
		got, err := view.Find(t.Context(), q)
		require.NoError(t, err, plan)
		require.Equal(t, page.Total, got.Total, plan)
		requireIDs(t, page.IDs, got.IDs, plan)
	}

	reparsed, err := engine.Parse(q.Where.String())
	require.NoError(t, err)
	count, err := view.Count(t.Context(), reparsed)
	require.NoError(t, err)
	require.Equal(t, len(all), count)

	requireIDs(t, window(all, q.Offset, cmp.Or(q.Limit, math.MaxInt)), collect(t, view.All(t.Context(), q)), "All")
}

// requireIDs is require.Equal, but quick on long lists.
func requireIDs[K engine.ID](t require.TestingT, want, got []K, what string) {
	if !slices.Equal(want, got) {
		require.Equal(t, want, got, what)
	}
}

func collect[K engine.ID](t require.TestingT, all func(func(K, error) bool)) []K {
	ids := []K{}
	for id, err := range all {
		if err != nil {
			require.NoError(t, err)
		}
		ids = append(ids, id)
	}
	return ids
}

func queriesAgree[K engine.ID](t *rapid.T, ids idKind[K]) {
	c, want, m := drawCollection(t, ids, 0, 8, 100, 1500, 1500, 5000)
	for range 8 {
		checkQuery(t, c.View(), want, m)
	}
}

func TestQueriesAgreeWithModel(t *testing.T) {
	eachIDKind(t, queriesAgree, queriesAgree, queriesAgree, queriesAgree)
}

// Sets of several pages and containers, and orders of several groups of blocks, need a collection that is
// too large to make for each case.
func TestQueriesAgreeWithLargeModel(t *testing.T) {
	t.Parallel()
	for _, rounds := range []int{0, 2} {
		m, want := newMaker(70_000), newModel(intIDs)
		c := want.define(t, engine.OpenMemory())
		things := m.things(50_000)
		want.put(things...)
		require.NoError(t, c.Rebuild(t.Context(), engine.Slice(things)))
		for range rounds {
			churn(t, c, want, m, 10_000)
		}
		rapid.Check(t, func(t *rapid.T) {
			seeded := *m
			seeded.Rand = drawMaker(t, 0).Rand
			if rapid.IntRange(0, 3).Draw(t, "kind") < 3 {
				checkQuery(t, c.View(), want, &seeded)
			} else {
				checkListing(t, c.View(), want, &seeded)
			}
		})
	}
}

func TestViewsStayFrozenBesideAWriter(t *testing.T) {
	t.Parallel()
	type moment struct {
		view engine.View[int64]
		want model[int64]
	}
	m, want := newMaker(4000), newModel(intIDs)
	c := want.define(t, engine.OpenMemory())
	var latest atomic.Pointer[moment]
	latest.Store(&moment{c.View(), want.clone()})

	var writer sync.WaitGroup
	var done atomic.Bool
	writer.Go(func() {
		for round := 0; !done.Load(); round++ {
			if round%20 == 0 {
				things := m.things(3000)
				clear(want.things)
				want.put(things...)
				assert.NoError(t, c.Rebuild(t.Context(), engine.Slice(things)))
			}
			churn(t, c, want, m, m.IntN(200))
			latest.Store(&moment{c.View(), want.clone()})
		}
	})
	t.Run("readers", func(t *testing.T) {
		var readers sync.WaitGroup
		for range 2 {
			readers.Go(func() {
				t.Run("reader", rapid.MakeCheck(func(t *rapid.T) {
					now := latest.Load()
					for now == latest.Load() {
						runtime.Gosched() // until the writer has moved past this view
					}
					checkQuery(t, now.view, now.want, drawMaker(t, 4000))
				}))
			})
		}
		readers.Wait()
	})
	done.Store(true)
	writer.Wait()
}

func TestIntersectAgreesWithModel(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		c, want, m := drawCollection(t, intIDs, 10, 1500)
		descending, label := rapid.Bool().Draw(t, "descending"), m.label()
		sign := map[bool]string{true: "-"}[descending]
		where := filter{passes: func(t *thing) bool { return t.Slot != nil && t.Active && slices.Contains(t.Labels, label) }}
		for names, by := range map[*[]string]order{
			{sign + "slot", "active", "labels:" + label}: byField("", descending, cmp.Compare, slotOf),
			{"labels:" + label, sign + "slot", "active", sign + "rating"}: byField("", descending, cmp.Compare,
				func(t *thing) (float64, bool) { return t.Rating + float64(*t.Slot), true }),
		} {
			all := idsOf(want.matches(where, by))
			for plan, view := range c.View().EachPlan() {
				page, err := view.Find(t.Context(), engine.Intersect(*names...))
				require.NoError(t, err)
				require.Equal(t, len(all), page.Total, plan)
				require.Equal(t, window(all, 0, 20), page.IDs, plan)
			}
		}
	})
}
