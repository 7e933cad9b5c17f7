package estimate

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/shortlist/shortlist/engine/internal/weighted"
)

// share returns the share of some respondents who gave an answer, each with a weight of 2.
func share(gave, of float64) weighted.Mean {
	sums := weighted.Sums{Count: int(of), Size: int(of), Weight: 2 * of, Squares: 4 * of}
	return weighted.Mean{Sums: sums, Total: 2 * gave, Deviations: 4 * gave * (1 - gave/of)}
}

func TestARareAnswerHasAtLeastThePooledVariance(t *testing.T) {
	const pooled = 0.02 // 8 of 400, so 2 are expected among 100
	for _, pair := range [][2]weighted.Mean{{share(0, 100), share(8, 300)}, {share(100, 100), share(292, 300)}} {
		none, some := pair[0], pair[1]
		a, b := guardRare(none, some)
		assert.InDelta(t, pooled*(1-pooled)*400, a.Deviations, 1e-9)
		assert.Equal(t, some, b, "a variance that is larger already is kept")

		b, a = guardRare(some, none)
		assert.InDelta(t, pooled*(1-pooled)*400, a.Deviations, 1e-9)
		assert.Equal(t, some, b)
	}
}

func TestAnAnswerIsNotRareIfFiveAreExpected(t *testing.T) {
	a, _ := guardRare(share(0, 80), share(10, 80))
	assert.Zero(t, a.Deviations)
}
