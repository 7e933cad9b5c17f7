package engine_test

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/shortlist/shortlist/engine"
)

// This file checks against a plain model what only wide data reaches: ranges over thousands of tag values,
// dynamic names with thousands of values, long lists of scores, and dozens of chosen facets.

// A wideItem has the values of each field by name.
type wideItem struct {
	id     int
	values map[string][]int
}

const (
	wideValues = 3000
	widePolls  = 40
)

var wideFields = []string{"tag", "tags", "number", "d.one", "d.many"}

func defineWide(t require.TestingT, db *engine.DB) *engine.Collection[wideItem, int] {
	first := func(name string) func(wideItem) int { return func(w wideItem) int { return w.values[name][0] } }
	has := func(name string) func(wideItem) bool { return func(w wideItem) bool { return len(w.values[name]) > 0 } }
	c, err := engine.Define(db, "wide", func(w wideItem) int { return w.id },
		engine.Tag("tag", first("tag")).If(has("tag")),
		engine.Number("number", first("number")).If(has("number")),
		engine.Tags("tags", func(w wideItem) []int { return w.values["tags"] }),
		engine.Dynamic("d.", func(w wideItem) iter.Seq2[string, int] {
			return func(yield func(string, int) bool) {
				for name, values := range w.values {
					for _, v := range values {
						if name[:2] == "d." && !yield(name[2:], v) {
							return
						}
					}
				}
			}
		}).EmptyUntilUsed(),
	)
	require.NoError(t, err)
	return c
}

func poll(i int) string { return fmt.Sprint("d.poll", i) }

// A wideMaker gives a share of its items a value in each field.
type wideMaker struct {
	*rand.Rand
	share float64
}

func (m wideMaker) item(id int) wideItem {
	w := wideItem{id: id, values: map[string][]int{}}
	for _, name := range wideFields {
		if m.Float64() >= m.share {
			continue
		}
		values := map[string]int{"tags": 3, "d.many": 3}[name]
		w.values[name] = slices.Compact(slices.Sorted(slices.Values(sequence(1+m.IntN(values+1), func(int) int { return m.IntN(wideValues) }))))
	}
	for range m.IntN(2) * m.IntN(30) { // these overflow the list of names that neighbours share
		w.values[fmt.Sprint("d.rare", m.IntN(wideValues))] = []int{1}
	}
	for i := range widePolls {
		if m.IntN(100) > 0 {
			w.values[poll(i)] = []int{min(m.IntN(40), 2)}
		}
	}
	return w
}

type wideFilter struct {
	engine.Filter
	passes func(wideItem) bool
}

func (m wideMaker) filter(depth int, field string) wideFilter {
	if m.IntN(4) == 0 {
		field = wideFields[m.IntN(len(wideFields))]
	}
	anyValue := func(f engine.Filter, passes func(int) bool) wideFilter {
		return wideFilter{f, func(w wideItem) bool { return slices.ContainsFunc(w.values[field], passes) }}
	}
	bound := m.IntN(wideValues)
	form := m.IntN(3)
	if depth > 0 {
		form = 2 + m.IntN(6)
	}
	switch form {
	case 0:
		return anyValue(engine.Above(field, bound), func(v int) bool { return v > bound })
	case 1:
		return anyValue(engine.AtMost(field, bound), func(v int) bool { return v <= bound })
	case 2:
		list := sequence(m.IntN(600), func(int) int { return m.IntN(wideValues) })
		sorted := slices.Sorted(slices.Values(list))
		return anyValue(engine.Is(field, list...), func(v int) bool {
			_, found := slices.BinarySearch(sorted, v)
			return found
		})
	case 3:
		part := m.filter(depth-1, field)
		return wideFilter{engine.Not(part.Filter), func(w wideItem) bool { return !part.passes(w) }}
	}
	// The result is the first that differs from the one for no parts.
	isAnd := form%2 == 0
	combine := map[bool]func(...engine.Filter) engine.Filter{true: engine.And, false: engine.Or}[isAnd]
	parts := sequence(2+m.IntN(3), func(int) wideFilter { return m.filter(m.IntN(depth), field) })
	return wideFilter{combine(sequence(len(parts), func(i int) engine.Filter { return parts[i].Filter })...), func(w wideItem) bool {
		return isAnd != slices.ContainsFunc(parts, func(part wideFilter) bool { return part.passes(w) != isAnd })
	}}
}

func checkWide(t *rapid.T, view engine.View[int], held map[int]wideItem, m wideMaker) {
	where := m.filter(m.IntN(3), wideFields[m.IntN(len(wideFields))])
	q := engine.Query{Where: where.Filter, Limit: 30, Facets: []engine.Facet{{Field: wideFields[3+m.IntN(2)]}}}
	for i := range m.IntN(2) * m.IntN(widePolls) {
		q.Facets = append(q.Facets, engine.Facet{Field: poll(i), Chosen: [][]string{nil, {"2"}, {"2"}, {"2", "1"}}[m.IntN(4)]})
	}

	var matches []int
	counts := map[string]map[int]int{}
	for _, f := range q.Facets {
		counts[f.Field] = map[int]int{}
		for _, text := range f.Chosen {
			v, _ := strconv.Atoi(text)
			counts[f.Field][v] = 0
		}
	}
	for _, id := range slices.Sorted(maps.Keys(held)) {
		w := held[id]
		if !where.passes(w) {
			continue
		}
		var failed []string
		for _, f := range q.Facets {
			if f.Chosen != nil && !slices.ContainsFunc(w.values[f.Field], func(v int) bool { return slices.Contains(f.Chosen, strconv.Itoa(v)) }) {
				failed = append(failed, f.Field)
			}
		}
		if failed == nil {
			matches = append(matches, id)
		}
		for _, f := range q.Facets {
			if failed == nil || slices.Equal(failed, []string{f.Field}) {
				for _, v := range w.values[f.Field] {
					counts[f.Field][v]++
				}
			}
		}
	}
	facets := map[string][]engine.ValueCount{}
	for field, byValue := range counts {
		facets[field] = []engine.ValueCount{}
		for _, v := range slices.SortedFunc(maps.Keys(byValue), func(a, b int) int { return cmp.Or(byValue[b]-byValue[a], a-b) }) {
			facets[field] = append(facets[field], engine.ValueCount{Value: strconv.Itoa(v), Count: byValue[v]})
		}
	}

	for plan, view := range view.EachPlan() {
		page, err := view.Find(t.Context(), q)
		require.NoError(t, err, plan)
		require.Equal(t, len(matches), page.Total, "%s: %.300s", plan, q.Where)
		requireIDs(t, matches[:min(len(matches), q.Limit)], page.IDs, plan)
		require.Equal(t, facets, page.Facets, plan)

		page, err = view.Find(t.Context(), engine.Query{Where: q.Where, Limit: len(held), SkipTotal: true})
		require.NoError(t, err, plan)
		requireIDs(t, slices.DeleteFunc(slices.Sorted(maps.Keys(held)), func(id int) bool { return !where.passes(held[id]) }), page.IDs, plan)
	}

	answered := map[string]int{}
	for _, w := range held {
		for name := range w.values {
			answered[name]++
		}
	}
	for _, name := range sequence(20, func(int) string { return fmt.Sprint("d.rare", m.IntN(wideValues)) }) {
		count, err := view.Count(t.Context(), engine.Has(name))
		require.NoError(t, err)
		require.Equal(t, answered[name], count, name)
	}

	id, field := m.IntN(len(held)+1), q.Facets[0].Field
	values, err := view.Values(t.Context(), field, id)
	require.NoError(t, err)
	require.Equal(t, sequence(len(held[id].values[field]), func(i int) string { return strconv.Itoa(held[id].values[field][i]) }), values[0])
}

func TestWideFieldsAgreeWithModel(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := wideMaker{Rand: rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))}
		c := defineWide(t, engine.OpenMemory())
		held := map[int]wideItem{}
		for range 3 {
			m.share = rapid.SampledFrom([]float64{1, 0.9, 0.2, 0.02}).Draw(t, "share")
			items := sequence(rapid.SampledFrom([]int{2000, 200, 2}).Draw(t, "items"), func(int) wideItem { return m.item(m.IntN(wideValues)) })
			earlier, before := c.View(), maps.Clone(held)
			if rapid.Bool().Draw(t, "rebuild") {
				require.NoError(t, c.Rebuild(t.Context(), engine.Slice(items)))
				clear(held)
			} else {
				require.NoError(t, c.Put(items...))
			}
			for _, w := range items {
				held[w.id] = w
			}
			gone := sequence(m.IntN(len(items)), func(int) int { return m.IntN(wideValues) })
			require.NoError(t, c.Delete(gone...))
			for _, id := range gone {
				delete(held, id)
			}
			checkWide(t, earlier, before, m)
			for range 3 {
				checkWide(t, c.View(), held, m)
			}
		}
	})
}
