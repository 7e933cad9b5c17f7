package sorted

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/index"
)

// requireSoundBins checks that each bin's number is on exactly the rows between its bounds, and that
// no bin is long.
func requireSoundBins(t require.TestingT, o Order) {
	rowsIn := func(span Span) *index.Dense {
		var rows index.Scratch
		o.Scan(span, false, func(b Block) bool {
			rows.AddRows(b.Rows)
			return true
		})
		return rows.Dense()
	}
	all, bins := rowsIn(Span{}), o.Bins()
	// The bins are looked at only when a block is split or merged, so they may be behind by a few.
	const slack = 4 * maxBlockRows
	if bins.Len() == 1 {
		require.Less(t, all.Len(), 4*minBinnedRows)
		return
	}
	for bin := range bins.Len() {
		want := rowsIn(bins.Clip(Span{}, bin, bin))
		var got index.Scratch
		first, last := all.Bounds()
		bins.Numbers().Between(&got, all, uint8(bin), uint8(bin), first, last)
		require.True(t, slices.Equal(want.AppendRows(nil), got.Dense().AppendRows(nil)), "bin %d", bin)
		require.LessOrEqual(t, want.Len(), 2*maxBinGrowth*all.Len()/binCount+slack, "bin %d", bin)
	}
}

func TestBinsStayEvenUnderEveryKindOfWrite(t *testing.T) {
	v, random := &version{model: map[Key]uint64{}}, rand.New(rand.NewPCG(1, 1))
	const items = 60_000
	for step, write := range []func(e *index.Edit, i uint64){
		func(e *index.Edit, i uint64) { v.put(e, Key{N: i}, i) },                                 // rising
		func(e *index.Edit, _ uint64) { v.put(e, Key{N: random.Uint64N(items)}, 7) },             // into one tie
		func(e *index.Edit, i uint64) { v.put(e, Key{N: i, S: "s"}, random.Uint64N(100)) },       // at random
		func(e *index.Edit, i uint64) { v.remove(e, Key{N: i}); v.remove(e, Key{N: i, S: "s"}) }, // down to none
	} {
		for i := uint64(0); i < items; {
			before, e := *v, new(index.Edit)
			for end := i + items/6; i < end; i++ {
				write(e, i)
			}
			e.Done()
			requireSoundBins(t, before.set.Order(&before.keys))
			requireSoundBins(t, v.set.Order(&v.keys))
			requireSoundBins(t, v.keys.Order())
		}
		require.Equal(t, step < 3, v.set.Order(&v.keys).Bins().Len() == binCount)
	}
}
