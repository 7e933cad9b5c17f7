package index

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// drawStretch returns ascending rows below a limit, of some density, in a stretch that may leave pages empty.
func drawStretch(t *rapid.T, limit int) (rows []uint32) {
	random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	share := rapid.SampledFrom([]float64{0.0002, 0.01, 0.02, 0.04, 0.5, 1}).Draw(t, "share")
	from := random.IntN(2) * random.IntN(limit)
	gapStart, gapLength := random.IntN(limit), random.IntN(2)*random.IntN(2*pageRows)
	for row := from; row < limit; row++ {
		if random.Float64() < share && (row < gapStart || row >= gapStart+gapLength) {
			rows = append(rows, uint32(row))
		}
	}
	return rows
}

func denseOf(rows []uint32) *Dense {
	var s Scratch
	s.AddRows(rows)
	return s.Dense()
}

func TestBitSlicesAgreeWithPlainNumbers(t *testing.T) {
	const limit = 3*pageRows + 100
	rapid.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		run := rapid.SampledFrom([]int{1, 5000}).Draw(t, "run") // long runs share their stripes
		loaded := make([]uint8, limit)
		for rest := loaded[:random.IntN(limit)]; len(rest) > 0; rest = rest[min(run, len(rest)):] {
			copy(rest, slices.Repeat([]uint8{uint8(random.IntN(64))}, run))
		}
		clear(loaded[limit-50:])
		first := BitSlicesOf(loaded[:limit-50])

		edited, second, e := slices.Clone(loaded), first, new(Edit)
		for range rapid.SampledFrom([]int{1, 300}).Draw(t, "writes") {
			row := random.IntN(limit)
			edited[row] = uint8(random.IntN(64))
			second.Set(e, uint32(row), edited[row])
		}

		rows := drawStretch(t, limit)
		low, high := uint8(random.IntN(2)*random.IntN(64)), uint8(63-random.IntN(2)*random.IntN(64))
		for sliced, numbers := range map[*BitSlices][]uint8{&first: loaded, &second: edited} {
			between := slices.DeleteFunc(slices.Clone(rows), func(row uint32) bool { return numbers[row] < low || numbers[row] > high })
			var got Scratch
			got.AddBetween(0, 5*pageRows)
			sliced.Between(&got, denseOf(rows), low, high, 0, limit)
			require.True(t, slices.Equal(between, got.Dense().AppendRows(nil)))
			require.Equal(t, len(between), got.Dense().Len())

			if low < high {
				number := low + 1 + uint8(random.IntN(int(high-low)))
				below := slices.DeleteFunc(slices.Clone(between), func(row uint32) bool { return numbers[row] >= number })
				require.Equal(t, len(below), sliced.CountBelow(denseOf(between), number, low, high))
			}
		}
	})
}

func TestNumbersThatFollowTheRowsTakeLittleMemory(t *testing.T) {
	numbers := make([]uint8, 1<<20)
	for row := range numbers {
		numbers[row] = uint8(row * 64 / len(numbers))
	}
	sliced := BitSlicesOf(numbers)
	assert.Less(t, sliced.Bytes(), len(numbers)/8)
}
