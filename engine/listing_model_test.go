package engine_test

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/shortlist/shortlist/engine"
)

// tagsOf returns a thing's values in each field that can be a facet.
var tagsOf = map[string]func(*thing) []string{
	"color":  func(t *thing) []string { return present(t.Color) },
	"brand":  func(t *thing) []string { return present(foldedBrand(t.Brand)) },
	"size":   func(t *thing) []string { return []string{strconv.Itoa(t.Size)} },
	"active": func(t *thing) []string { return []string{strconv.FormatBool(t.Active)} },
	"labels": func(t *thing) []string { return slices.Compact(slices.Sorted(slices.Values(t.Labels))) },
	"rating": func(t *thing) []string { // in ratingBuckets
		return []string{ratingBuckets[len(slices.DeleteFunc([]float64{0, 0.3, 2}, func(edge float64) bool { return edge > t.Rating }))]}
	},
}

var ratingBuckets = []string{"..0", "0..0.3", "0.3..2", "2.."}

func present(value string) []string {
	return slices.DeleteFunc([]string{value}, func(v string) bool { return v == "" })
}

// compareTags puts whole numbers first, in numeric order.
func compareTags(a, b string) int {
	x, errX := strconv.Atoi(a)
	y, errY := strconv.Atoi(b)
	switch {
	case errX == nil && errY == nil:
		return cmp.Compare(x, y)
	case errX == nil:
		return -1
	case errY == nil:
		return 1
	}
	return strings.Compare(a, b)
}

func drawFacets(t *rapid.T, m *maker) (facets []engine.Facet) {
	fields := rapid.SampledFrom([]string{"color", "brand", "size", "active", "labels", "rating"})
	for _, field := range rapid.SliceOfNDistinct(fields, 0, 3, rapid.ID).Draw(t, "facets") {
		f := engine.Facet{Field: field, Limit: rapid.SampledFrom([]int{0, 1, 3, 9}).Draw(t, "facet limit")}
		if field == "rating" {
			f = engine.Buckets(field, 0, 0.3, 2)
		}
		for range rapid.SampledFrom([]int{0, 0, 1, 3}).Draw(t, "chosen") {
			example := m.thing(0)
			f.Chosen = append(f.Chosen, tagsOf[field](&example)...)
		}
		facets = append(facets, f)
	}
	return facets
}

// chosen returns the filter for the choices of all facets but the one on a field.
func chosen(facets []engine.Facet, except string) filter {
	return filter{passes: func(t *thing) bool {
		return !slices.ContainsFunc(facets, func(f engine.Facet) bool {
			return f.Field != except && len(f.Chosen) > 0 && !slices.ContainsFunc(tagsOf[f.Field](t), func(v string) bool { return slices.Contains(f.Chosen, v) })
		})
	}}
}

func (m model[K]) count(where filter, f engine.Facet, prefix string) []engine.ValueCount {
	counts := map[string]int{}
	for _, t := range m.things {
		if where.passes(&t) {
			for _, v := range tagsOf[f.Field](&t) {
				if strings.HasPrefix(v, prefix) {
					counts[v]++
				}
			}
		}
	}
	lines := []engine.ValueCount{}
	if f.Field == "rating" {
		for _, v := range ratingBuckets {
			lines = append(lines, engine.ValueCount{Value: v, Count: counts[v]})
		}
		return lines
	}
	for _, v := range f.Chosen {
		counts[v] += 0
	}
	for v, count := range counts {
		lines = append(lines, engine.ValueCount{Value: v, Count: count})
	}
	slices.SortFunc(lines, func(a, b engine.ValueCount) int { return cmp.Or(b.Count-a.Count, compareTags(a.Value, b.Value)) })
	place := 0
	return slices.DeleteFunc(lines, func(line engine.ValueCount) bool {
		place++
		return f.Limit > 0 && place > f.Limit && !slices.Contains(f.Chosen, line.Value)
	})
}

// drawCap may put a time first in the order, for Per.
func drawCap(t *rapid.T, by *order) engine.Cap {
	c := engine.Cap{Field: rapid.SampledFrom([]string{"", "", "", "color", "size", "slot"}).Draw(t, "cap")}
	if c.Field != "" {
		c.Max = rapid.SampledFrom([]int{1, 2, 40}).Draw(t, "max")
		if c.Per = rapid.SampledFrom([]time.Duration{0, 0, 7 * time.Minute, 24 * time.Hour}).Draw(t, "per"); c.Per > 0 {
			*by = byField("created", rapid.Bool().Draw(t, "newest first"), time.Time.Compare, createdOf).then(*by)
		}
	}
	return c
}

func capped[K engine.ID](matches []match[K], c engine.Cap) []match[K] {
	seen := map[string]int{}
	return slices.DeleteFunc(matches, func(m match[K]) bool {
		var share []string
		if c.Field == "slot" && m.Slot != nil {
			share = []string{fmt.Sprint(*m.Slot)}
		} else if c.Field != "slot" && c.Field != "" {
			share = tagsOf[c.Field](m.thing)
		}
		if len(share) == 0 || c.Per > 0 && m.Created.IsZero() {
			return false
		}
		if c.Per > 0 {
			share[0] += fmt.Sprint(" in ", m.Created.UnixNano()/int64(c.Per))
		}
		seen[share[0]]++
		return seen[share[0]] > c.Max
	})
}

// A listing is a query with every feature, and how the model answers it.
type listing struct {
	engine.Query
	where filter
	by    order
}

func drawListing[K engine.ID](t *rapid.T, m *maker, ids idKind[K]) listing {
	l := listing{where: drawFilter(t, m, ids, rapid.IntRange(0, 2).Draw(t, "depth")), by: drawOrder(t, m, ids)}
	l.Cap, l.Facets = drawCap(t, &l.by), drawFacets(t, m)
	l.Where, l.Order, l.Limit = l.where.Filter, l.by.Order, rapid.SampledFrom([]int{1, 6, 90}).Draw(t, "limit")
	t.Logf("where %s", l.Where)
	return l
}

func (m model[K]) list(l listing) []K {
	return idsOf(capped(m.matches(and(l.where, chosen(l.Facets, "")), l.by), l.Cap))
}

// checkListing compares facets, caps, cursors and ranks with the model, under every plan.
func checkListing[K engine.ID](t *rapid.T, view engine.View[K], want model[K], m *maker) {
	l := drawListing(t, m, want.idKind)
	all := want.list(l)
	var facets map[string][]engine.ValueCount
	for _, f := range l.Facets {
		if facets == nil {
			facets = map[string][]engine.ValueCount{}
		}
		facets[f.Field] = want.count(and(l.where, chosen(l.Facets, f.Field)), f, "")
	}
	offset, ranked := drawOffset(t, len(all)), want.of(m.IntN(m.span))
	if len(all) > 0 && m.IntN(4) > 0 {
		ranked = all[m.IntN(len(all))]
	}

	for plan, view := range view.EachPlan() {
		q, at := l.Query, min(offset, len(all))
		q.Offset = offset
		for turn := 0; turn == 0 || turn < 4 && q.After != ""; turn++ {
			page, err := view.Find(t.Context(), q)
			require.NoError(t, err, plan)
			requireIDs(t, window(all, at, q.Limit), page.IDs, fmt.Sprint(plan, " page ", turn))
			require.Equal(t, len(all), page.Total, plan)
			require.Equal(t, facets, page.Facets, plan)
			require.Equal(t, at+q.Limit < len(all), page.Next != "", plan)
			q.After, q.Offset = page.Next, turn%2*3
			at += q.Limit + q.Offset
		}
		position, found, err := view.Rank(t.Context(), q, ranked)
		require.NoError(t, err)
		require.Equal(t, slices.Contains(all, ranked), found, plan)
		require.Equal(t, max(0, slices.Index(all, ranked)), position, plan)
	}
	l.Limit = 0
	requireIDs(t, all, collect(t, view.All(t.Context(), l.Query)), "All")
}

func listingsAgree[K engine.ID](t *rapid.T, ids idKind[K]) {
	c, want, m := drawCollection(t, ids, 0, 8, 100, 1500, 1500, 3000)
	for range 5 {
		checkListing(t, c.View(), want, m)
	}
}

func TestListingsAgreeWithModel(t *testing.T) {
	eachIDKind(t, listingsAgree, listingsAgree, listingsAgree, listingsAgree)
}

func TestCountsAndSummariesAgreeWithModel(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		c, want, m := drawCollection(t, intIDs, 0, 30, 1500)
		where, field := drawFilter(t, m, intIDs, 1), rapid.SampledFrom([]string{"color", "brand", "size", "labels"}).Draw(t, "field")
		f := engine.Facet{Field: field, Limit: rapid.IntRange(0, 5).Draw(t, "limit")}
		prefix := rapid.SampledFrom([]string{"", "l1", "1", "-", "r", "dark ", "caf", "\x00", "7"}).Draw(t, "prefix")
		counts, err := c.Suggest(t.Context(), where.Filter, field, prefix, f.Limit)
		require.NoError(t, err)
		require.Equal(t, want.count(where, f, prefix), counts)

		page, err := c.Find(t.Context(), engine.Query{Where: where.Filter, Facets: []engine.Facet{f}})
		require.NoError(t, err)
		for _, line := range page.Facets[field] {
			count, err := c.Count(t.Context(), engine.And(where.Filter, engine.Is(field, line.Value)))
			require.NoError(t, err)
			require.Equal(t, line.Count, count, "a facet's count equals filtering on it")
		}

		for field, get := range map[string]func(*thing) (float64, bool){"rating": ratingOf, "slot": slotAsFloat} {
			s := engine.Summary{Min: math.Inf(1), Max: math.Inf(-1)}
			for _, found := range want.matches(where, byID) {
				if v, has := get(found.thing); has {
					s = engine.Summary{Count: s.Count + 1, Min: min(s.Min, v), Max: max(s.Max, v), Sum: s.Sum + v}
				}
			}
			if s.Mean = s.Sum / float64(s.Count); s.Count == 0 {
				s = engine.Summary{}
			}
			got, err := c.Summarize(t.Context(), where.Filter, field)
			require.NoError(t, err)
			require.Equal(t, s, got)
		}
	})
}

func pagingSurvivesWrites[K engine.ID](t *rapid.T, ids idKind[K]) {
	c, want, m := drawCollection(t, ids, 30, 400)
	l := listing{where: drawFilter(t, m, ids, 1), by: drawOrder(t, m, ids)}
	q := engine.Query{Where: l.where.Filter, Order: l.by.Order, Limit: rapid.IntRange(3, 40).Draw(t, "limit"), SkipTotal: true}
	unchanged, written := want.list(l), map[K]bool{}
	var seen []K
	for first := true; first || q.After != ""; first = false {
		page, err := c.Find(t.Context(), q)
		require.NoError(t, err)
		seen, q.After = append(seen, page.IDs...), page.Next

		gone, added := m.IntN(m.span), m.thing(m.IntN(m.span))
		for n := range want.things { // often the very item that the cursor names
			if len(page.IDs) > 0 && want.of(n) == page.IDs[len(page.IDs)-1] && len(seen)%2 == 0 {
				gone = n
			}
		}
		want.delete(gone)
		want.put(added)
		written[want.of(gone)], written[want.of(added.N)] = true, true
		require.NoError(t, errors.Join(c.Delete(want.of(gone)), c.Put(added)))
		if m.IntN(8) == 0 { // as after a restart, or on another server
			c = want.define(t, engine.OpenMemory())
			require.NoError(t, c.Rebuild(t.Context(), engine.Slice(slices.Collect(maps.Values(want.things)))))
		}
	}
	isWritten := func(id K) bool { return written[id] }
	requireIDs(t, slices.DeleteFunc(unchanged, isWritten), slices.DeleteFunc(seen, isWritten), "the items that no write touched")
}

func TestPagingUnderWritesAgreesWithModel(t *testing.T) {
	eachIDKind(t, pagingSurvivesWrites, pagingSurvivesWrites, pagingSurvivesWrites, pagingSurvivesWrites)
}
