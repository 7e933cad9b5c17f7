package index

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestEveryFormOfASetGivesTheSameRowsAndBytes(t *testing.T) {
	const limit = 9 * pageRows
	rapid.Check(t, func(t *rapid.T) {
		rows := drawStretch(t, limit)
		var scratch Scratch
		scratch.AddRows(rows)
		taken := scratch.Take()
		scratch.AddBetween(0, limit) // must not reach the set that was taken
		preferred := Of(rows)
		preferred.PreferDense()

		var p Portable
		want, err := p.Encode(Of(rows))
		require.NoError(t, err)
		want = slices.Clone(want)
		spoilt := slices.Clone(want)
		decoded, err := p.Decode(spoilt, limit)
		require.NoError(t, err)
		clear(spoilt)

		var space []uint32
		for name, set := range map[string]Set{"taken": taken, "preferred": preferred, "decoded": decoded} {
			require.Equal(t, len(rows), set.Len(), name)
			var batched []uint32
			for batch := range set.Batches(&space) {
				batched = append(batched, batch...)
			}
			require.True(t, slices.Equal(rows, batched), name)
			got, err := p.Encode(set)
			require.NoError(t, err)
			require.True(t, slices.Equal(want, got), name)
		}
		if len(rows) > 0 {
			_, err = p.Decode(want, int(rows[len(rows)-1]))
			require.ErrorContains(t, err, "does not exist")
		}
	})
}

func TestListingAnIntersectionAgreesWithStoringIt(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sets := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) *Dense { return denseOf(drawStretch(t, 3*pageRows)) }), 1, 4).Draw(t, "sets")
		required := rapid.IntRange(1, len(sets)).Draw(t, "required")
		var stored, space Scratch
		stored.Intersect(sets[:required], sets[required:])
		require.Equal(t, stored.Dense().AppendRows([]uint32{7}), space.AppendIntersection([]uint32{7}, sets[:required], sets[required:]))
		require.Zero(t, space.Dense().Len())
	})
}

func TestADecodedSparseSetKeepsNoneOfItsInput(t *testing.T) {
	var rows []uint32
	for row := range uint32(2000) {
		rows = append(rows, row*1000)
	}
	var p Portable
	encoded, err := p.Encode(Of(rows))
	require.NoError(t, err)
	encoded = slices.Clone(encoded)
	decoded, err := p.Decode(encoded, 2000*1000)
	require.NoError(t, err)
	clear(encoded)
	require.Equal(t, rows, decoded.AppendRows(nil))
}
