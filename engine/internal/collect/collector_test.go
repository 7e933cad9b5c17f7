package collect_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/shortlist/shortlist/engine/internal/collect"
	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/engine/internal/fixture"
	"github.com/shortlist/shortlist/engine/internal/mutation"
	"github.com/shortlist/shortlist/engine/internal/order"
)

func TestACollectorSkipsThenKeepsThenIsFull(t *testing.T) {
	c := collect.New(new(exec.Env), 3, 4)
	assert.False(t, c.Skip(4), "the page starts within so many")
	assert.True(t, c.Skip(1))
	c.Add([]uint32{10})
	c.Add([]uint32{11, 12, 13})
	assert.False(t, c.Full())
	c.Add([]uint32{14, 15, 16})
	assert.True(t, c.Full())
	assert.Equal(t, []uint32{12, 13, 14, 15}, c.Rows())
}

func TestARollbackRestoresTheOffsetAndTheLimit(t *testing.T) {
	c := collect.New(new(exec.Env), 1, 2)
	mark := c.Mark()
	c.Add([]uint32{1, 2, 3})
	assert.Equal(t, []uint32{2, 3}, c.Since(mark))
	c.Rollback(mark)
	c.Add([]uint32{4, 5, 6, 7})
	assert.Equal(t, []uint32{5, 6}, c.Rows())
}

func TestKnowingTheMatchesLowersTheLimit(t *testing.T) {
	c := collect.New(new(exec.Env), 5, 10)
	c.ExpectAtMost(8)
	assert.Equal(t, 3, c.Limit())
	c.ExpectAtMost(2)
	assert.True(t, c.Full())
}

func TestAddBestAgreesWithASort(t *testing.T) {
	s := fixture.Schema(t, fixture.Def(t, "a", "number"), fixture.Def(t, "b", "number"))
	rapid.Check(t, func(t *rapid.T) {
		// The extremes share their abbreviation with a missing score.
		scores := rapid.SampledFrom([][]int{{0}, {math.MinInt64, 0, math.MaxInt64}, {1, 2, 3, 4, 5, 6, 7, 8, 9}}).Draw(t, "scores")
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		puts := make([]mutation.Op, rapid.SampledFrom([]int{0, 5, 100, 1500}).Draw(t, "items"))
		for id := range puts {
			var cells []fixture.Cell
			for _, name := range []string{"a", "b"} {
				if random.IntN(5) > 0 {
					cells = append(cells, fixture.With(name, scores[random.IntN(len(scores))]))
				}
			}
			puts[id] = fixture.Put(t, s, id, cells...)
		}
		v := fixture.Build(t, s, puts...)
		env := fixture.Env(v)

		keys := order.NewBuilder(env)
		for position := range rapid.IntRange(0, 2).Draw(t, "keys") {
			key := order.OfScores(v.Fields[position].Reader().Scores())
			key.Descending = rapid.Bool().Draw(t, "descending")
			keys.Add(key)
		}
		o := keys.Ordering()
		offset := rapid.IntRange(0, len(puts)+1).Draw(t, "offset")
		limit := rapid.IntRange(1, 40).Draw(t, "limit")

		rows := v.Live.AppendRows(nil)
		want := collect.New(env, offset, limit)
		want.Add(slices.SortedFunc(slices.Values(rows), o.Compare))
		random.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
		got := collect.New(env, offset, limit)
		got.AddBest(env, rows, &o)
		require.Equal(t, want.Rows(), got.Rows())
		require.Equal(t, want.Mark(), got.Mark())
	})
}
