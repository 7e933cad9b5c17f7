package value

import (
	"math"
	"math/big"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/shortlist/shortlist/sorted"
)

// number draws values of a type, often at the edges where one type stops holding another.
func number(t Type) *rapid.Generator[Value] {
	edge := rapid.Custom(func(t *rapid.T) uint64 {
		return rapid.SampledFrom([]uint64{0, 1 << 53, 1 << 63, 1<<64 - 1<<53}).Draw(t, "edge") + uint64(rapid.Int64Range(-3, 3).Draw(t, "off"))
	})
	bits := rapid.OneOf(edge, rapid.Uint64())
	if t != Float {
		return rapid.Map(bits, func(n uint64) Value { return Value{Type: t, bits: n} })
	}
	return rapid.Map(rapid.OneOf(
		rapid.Float64(), rapid.SampledFrom([]float64{math.Inf(1), math.Inf(-1), math.Copysign(0, -1), 0.5, -0.5, 1 << 64}),
		rapid.Map(edge, func(n uint64) float64 { return float64(n) }), rapid.Map(edge, func(n uint64) float64 { return float64(int64(n)) }),
	), ofFloat)
}

func exact(v Value) *big.Float {
	f := new(big.Float).SetPrec(200)
	if v.Type == Int {
		return f.SetInt64(int64(v.bits))
	}
	if v.Type == Uint {
		return f.SetUint64(v.bits)
	}
	return f.SetFloat64(v.float())
}

func TestComparisonsAreExactAcrossTypes(t *testing.T) {
	types := rapid.SampledFrom([]Type{Int, Uint, Float})
	rapid.Check(t, func(t *rapid.T) {
		for range 100 {
			stored, bound := number(types.Draw(t, "field")).Draw(t, "stored"), number(types.Draw(t, "type")).Draw(t, "bound")
			score, err := Score(stored.Type, stored)
			require.NoError(t, err)
			require.Zero(t, exact(OfScore(stored.Type, score)).Cmp(exact(stored)))

			c := exact(stored).Cmp(exact(bound))
			for relation, want := range map[Relation]bool{Equal: c == 0, AtLeast: c >= 0, Above: c > 0, AtMost: c <= 0, Below: c < 0} {
				for _, bound := range []Value{bound, Of(bound.String())} {
					within, err := Compare(stored.Type, relation, bound)
					require.NoError(t, err)
					require.Equal(t, want, within.Low <= score && score <= within.High, relation)
				}
				if stored.Type != Float && relation != Equal {
					require.Equal(t, want, tagWithin(t, stored, relation, bound), relation)
				}
			}
		}
	})
}

func tagWithin(t *rapid.T, tag Value, relation Relation, bound Value) (found bool) {
	key, _, err := Tag(String, false, Of(tag.String()))
	require.NoError(t, err)
	keys, err := sorted.LoadKeys([]sorted.Key{key})
	require.NoError(t, err)
	tags, err := IntegerTags(relation, bound)
	require.NoError(t, err)
	found = keys.Order().Summarize(tags.Span()).Rows == 1
	require.Equal(t, found, tags.Holds(key))
	return found
}

func TestIntegerAdditionIsExactOrFails(t *testing.T) {
	types := rapid.SampledFrom([]Type{Int, Uint})
	rapid.Check(t, func(t *rapid.T) {
		stored, delta := number(types.Draw(t, "field")).Draw(t, "stored"), number(types.Draw(t, "type")).Draw(t, "delta")
		score, _ := Score(stored.Type, stored)
		want := exact(stored).Add(exact(stored), exact(delta))
		fits := want.Cmp(exact(OfScore(stored.Type, 0))) >= 0 && want.Cmp(exact(OfScore(stored.Type, math.MaxUint64))) <= 0
		sum, err := Add(stored.Type, score, delta)
		require.Equal(t, fits, err == nil)
		require.True(t, !fits || want.Cmp(exact(OfScore(stored.Type, sum))) == 0)
	})
}

func TestTagKeysKeepTheirText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.OneOf(rapid.StringMatching(`[-0-9\x00\x01]{1,21}`), rapid.StringN(1, 12, -1)).Draw(t, "text")
		key, present, err := Tag(String, false, Of(text))
		require.True(t, present && err == nil)
		require.Equal(t, text, OfTag(key).String())
	})
}

func TestTimesAsText(t *testing.T) {
	want := Of(time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC))
	for _, text := range []string{
		"2026-01-01T00", "2026-01-01 00", "2026-01-01T00Z", "2026-01-01T01+01:00", "2026-01-01t00:00:00z", "2026-01-01t00:00",
		"2026", "2026-01", "2026-01-01", "2026-01-01T00:00", "2026-01-01 00:00:00", "2026-01-01T00:00:00.0000009Z", "2026-01-01T01:00+01:00",
	} {
		got, ok := parseTime(text)
		assert.True(t, ok, text)
		assert.Equal(t, want, got, text)
	}
	for _, year := range []int{-5, 1, 9999, 12_000} {
		v := Of(time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC))
		got, _ := parseTime(v.String())
		assert.Equal(t, v, got, year)
	}
}

func TestDecimalTextMeetsIntegersExactly(t *testing.T) {
	for text, want := range map[string]int64{"9007199254740993.0": 9007199254740993, "9007199254740992.5": 9007199254740993, "1.00000000000000000001": 2} {
		within, err := Compare(Int, AtLeast, Of(text))
		require.NoError(t, err)
		assert.Equal(t, Of(want), OfScore(Int, within.Low), text)
	}
	within, err := Compare(Int, Equal, Of("-9223372036854775809"))
	require.NoError(t, err)
	assert.True(t, within.Empty())
}

func TestALargeWholeFloatIsWrittenWithEveryDigit(t *testing.T) {
	assert.Equal(t, "9007199254740992", Of(float64(1<<53)).String())
	assert.Equal(t, "18446744073709551616", Of(float64(1<<64)).String())
	assert.Equal(t, "1e+20", Of(1e20).String())
}

func TestTagsStartingHoldsEveryValueWithThePrefix(t *testing.T) {
	for _, prefix := range []string{"a", "a\xfe", "a\xff", "\xff", "\x00", "1", "-"} {
		for _, rest := range []string{"", "\x00", "2", "z", "\xff"} {
			key, _, err := Tag(String, false, Of(prefix+rest))
			require.NoError(t, err)
			keys, err := sorted.LoadKeys([]sorted.Key{key})
			require.NoError(t, err)
			found := 0
			for _, span := range TagsStarting(prefix) {
				found += keys.Order().Summarize(span).Rows
			}
			assert.Equal(t, 1, found, "%q and %q", prefix, rest)
		}
	}
}
