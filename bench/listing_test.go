package bench

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/bench/internal/workload"
	"github.com/shortlist/shortlist/engine"
)

func BenchmarkSearch(b *testing.B) {
	c, err := workload.DefineTitled(engine.OpenMemory(), workload.Titles(*items))
	require.NoError(b, err)
	require.NoError(b, c.Rebuild(b.Context(), engine.Slice(petitions())))
	for _, search := range workload.Searches() {
		find(b, search.Name, c, search.Query())
	}
}

func BenchmarkFacets(b *testing.B) {
	c, err := engine.Define(engine.OpenMemory(), "petitions", func(p workload.Petition) int64 { return p.ID },
		append(workload.PetitionFields(), engine.Tag("author", func(p workload.Petition) int64 { return p.ID * 7919 % 100_000 }))...)
	require.NoError(b, err)
	require.NoError(b, c.Rebuild(b.Context(), engine.Slice(petitions())))
	find(b, "three fields, all values", c, workload.FacetQuery(0))
	find(b, "three fields, top 10", c, workload.FacetQuery(10))
	for _, shape := range workload.Shapes(*items)[:2] {
		for _, facet := range []engine.Facet{{Field: "locale"}, {Field: "author", Limit: 10}, engine.Buckets("weekly", 1, 10, 100)} {
			q := shape.Query()
			q.Facets = []engine.Facet{facet}
			find(b, shape.Name+" by "+facet.Field, c, q)
		}
	}
}

// BenchmarkCursors measures page 1 beside page 10,000 of the broad filter.
func BenchmarkCursors(b *testing.B) {
	c := build(b, engine.OpenMemory())
	for _, by := range []struct {
		name  string
		order engine.Order
	}{
		{"score", engine.Desc("weekly")},
		{"two scores", engine.Desc("weekly").Then(engine.Asc("created"))},
		{"pins", engine.First(5, 6, 7).Then(engine.Desc("weekly"))},
		{"tag", engine.Asc("country").Then(engine.Desc("created"))},
		{"shuffle", engine.Shuffle(1)},
		{"weighted", engine.Weighted(map[string]float64{"weekly": 1, "created": 1e-6})},
	} {
		q := workload.Shapes(*items)[0].Query()
		q.Order, q.SkipTotal = by.order, true
		find(b, by.name+" page 1", c, q)
		q.Offset = 9998 * q.Limit
		page, err := c.Find(b.Context(), q)
		require.NoError(b, err)
		q.Offset, q.After = 0, page.Next
		find(b, by.name+" page 10000", c, q)
	}
}

func BenchmarkRebuildWithText(b *testing.B) {
	c, err := workload.DefineTitled(engine.OpenMemory(), workload.Titles(*items))
	require.NoError(b, err)
	source := engine.Slice(petitions())
	b.ReportAllocs()
	for b.Loop() {
		require.NoError(b, c.Rebuild(b.Context(), source))
	}
}
