package exact

import (
	"math"
	"math/big"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestSumsAgreeWithRationals(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var sum, part Sum
		want := new(big.Rat)
		for range rapid.IntRange(0, 12).Draw(t, "terms") {
			x := rapid.Float64().Draw(t, "x")
			term := new(big.Rat).SetFloat64(x)
			into := rapid.SampledFrom([]*Sum{&sum, &part}).Draw(t, "into")
			if rapid.Bool().Draw(t, "product") {
				y := rapid.Float64().Draw(t, "y")
				into.AddProduct(x, y)
				term.Mul(term, new(big.Rat).SetFloat64(y))
			} else {
				into.Add(x)
			}
			want.Add(want, term)
		}
		sum.AddSum(&part)
		got, _ := sum.Big().Rat(nil)
		require.Zero(t, want.Cmp(got))
		rounded, _ := want.Float64()
		require.Equal(t, rounded, sum.Float64())
	})
}

func TestInfinitiesAndTheSmallestFloat(t *testing.T) {
	var sum, merged Sum
	sum.Add(math.SmallestNonzeroFloat64)
	assert.Equal(t, math.SmallestNonzeroFloat64, sum.Float64())
	sum.Add(math.Inf(1))
	merged.AddSum(&sum)
	assert.Equal(t, math.Inf(1), merged.Float64())
	merged.Add(math.Inf(-1))
	assert.True(t, math.IsNaN(merged.Float64()))
}
