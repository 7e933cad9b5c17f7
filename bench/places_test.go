package bench

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/bench/internal/workload"
	"github.com/shortlist/shortlist/engine"
)

func BenchmarkPlaces(b *testing.B) {
	c, err := workload.DefinePlaced(engine.OpenMemory(), workload.Places(*items))
	require.NoError(b, err)
	require.NoError(b, c.Rebuild(b.Context(), engine.Slice(petitions())))
	for _, nearby := range workload.NearbyQueries() {
		q := nearby.Query()
		find(b, nearby.Name, c, q)
		q.SkipTotal = true
		find(b, nearby.Name+", no total", c, q)
	}
	find(b, "no radius", c, engine.Query{Order: workload.NearbyQueries()[0].Query().Order})
}
