package sorted

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/index"
)

// requireSoundBands checks that each band's number is on exactly the rows between its bounds, and that
// no band is long.
func requireSoundBands(t require.TestingT, o Order) {
	rowsIn := func(span Span) *index.Dense {
		var rows index.Scratch
		o.Scan(span, false, func(b Block) bool {
			rows.AddRows(b.Rows)
			return true
		})
		return rows.Dense()
	}
	all, bands := rowsIn(Span{}), o.Bands()
	// The bands are looked at only when a block is split or merged, so they may be behind by a few.
	const slack = 4 * maxBlockRows
	if bands.Len() == 1 {
		require.Less(t, all.Len(), 4*minBandedRows)
		return
	}
	for band := range bands.Len() {
		want := rowsIn(bands.Clip(Span{}, band, band))
		var got index.Scratch
		first, last := all.Bounds()
		bands.Numbers().Between(&got, all, uint8(band), uint8(band), first, last)
		require.True(t, slices.Equal(want.AppendRows(nil), got.Dense().AppendRows(nil)), "band %d", band)
		require.LessOrEqual(t, want.Len(), 2*maxBandGrowth*all.Len()/bandCount+slack, "band %d", band)
	}
}

func TestBandsStayEvenUnderEveryKindOfWrite(t *testing.T) {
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
			requireSoundBands(t, before.set.Order(&before.keys))
			requireSoundBands(t, v.set.Order(&v.keys))
			requireSoundBands(t, v.keys.Order())
		}
		require.Equal(t, step < 3, v.set.Order(&v.keys).Bands().Len() == bandCount)
	}
}
