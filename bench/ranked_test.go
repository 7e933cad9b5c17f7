package bench

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/bench/internal/workload"
	"github.com/shortlist/shortlist/engine"
)

func BenchmarkRanked(b *testing.B) {
	for _, corpus := range workload.Corpora(*items) {
		b.Run(corpus.Name, func(b *testing.B) {
			texts := corpus.Texts()
			c, err := workload.DefineRanked(engine.OpenMemory(), texts)
			require.NoError(b, err)
			require.NoError(b, c.Rebuild(b.Context(), workload.PetitionSource(len(texts))))
			for _, search := range workload.RankedSearches() {
				find(b, search.Name, c, search.Query())
			}
		})
	}
}
