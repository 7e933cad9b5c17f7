package index

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestLabelMarksOnlyMembers(t *testing.T) {
	for _, step := range []uint32{1, 3, 1000} {
		var rows []uint32
		for row := uint32(5); row < 100_000; row += step {
			rows = append(rows, row)
		}
		set := Of(rows)
		require.Equal(t, step < 1000, set.Dense() != nil)
		for _, first := range []uint32{0, 5 * LabelRows, 24 * LabelRows, 1000 * LabelRows} {
			var got, want Labels
			for i := range got {
				got[i], want[i] = 1, 1
				if set.Contains(first + uint32(i)) {
					want[i] = 0x83
				}
			}
			set.Label(&got, first+77, 0x82, new([]uint32))
			require.Equal(t, want, got)
		}
	}
}

func TestLabelKeepsToItsStretch(t *testing.T) {
	set := Of([]uint32{LabelRows - 1, LabelRows + 5, 2 * LabelRows, 2*LabelRows + 1})
	var got Labels
	set.Label(&got, LabelRows, 1, new([]uint32))
	require.Equal(t, Labels{5: 1}, got)
}
