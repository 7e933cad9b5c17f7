package index

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Random ranges seldom end on a word, a page or each other, so these are tried in full.
func TestRangesThatEndAtEveryKindOfBoundary(t *testing.T) {
	var ends []uint32
	for _, boundary := range []uint32{1, 64, pageRows, 2 * pageRows, 1 << 16} {
		ends = append(ends, boundary-1, boundary, boundary+1)
	}
	for _, step := range []uint32{1, 2, 64, 1 << 15} {
		var rows []uint32
		for row := uint32(0); row <= 1<<16; row += step {
			rows = append(rows, row)
		}
		set := Of(rows)
		for _, first := range ends {
			for _, last := range ends {
				want := slices.DeleteFunc(slices.Clone(rows), func(row uint32) bool { return row < first || row > last })
				require.True(t, slices.Equal(want, set.AppendBetween(nil, first, last)), fmt.Sprint(step, first, last))
			}
		}
	}
}

func TestAScratchCountsWhatItKeeps(t *testing.T) {
	const rowBytes, pageBytes = 4, pageRows / 8
	var scratch Scratch
	assert.Zero(t, scratch.Bytes())
	scratch.AddBetween(0, 10*pageRows-1)
	assert.InEpsilon(t, 10*pageBytes, scratch.Bytes(), 0.2)

	before := scratch.Bytes()
	scratch.rows = make([]uint32, 1000)
	assert.Equal(t, before+1000*rowBytes, scratch.Bytes())
}
