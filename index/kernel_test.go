package index

import (
	"maps"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func drawPage(t *rapid.T) *page {
	random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	share := rapid.SampledFrom([]float64{0, 0.001, 0.05, 0.12, 0.5, 0.95, 1}).Draw(t, "share")
	p := new(page)
	for row := range pageRows {
		if random.Float64() < share {
			p[row/64] |= 1 << (row % 64)
		}
	}
	return p
}

// A wordKernel is one processor's kernels for whole pages.
type wordKernel struct {
	intersect    func(dst *page, all, none []*page) int
	unite        func(dst, src *page)
	nonzeroWords func(mask *wordMask, p *page)
	compare      func(dst, src *page, stripes *[pageStripes]*stripe, number, width int, atLeast bool) int
}

// wordKernels are all that can run here. The tests for each architecture add theirs.
var wordKernels = map[string]wordKernel{
	"chosen": {intersect, unite, nonzeroWords, compare},
	"go":     {intersectGo, uniteGo, nonzeroWordsGo, compareGo},
}

func TestKernelsAgreeWithWordArithmetic(t *testing.T) {
	t.Log("kernels:", slices.Sorted(maps.Keys(wordKernels)))
	rapid.Check(t, func(t *rapid.T) {
		all := rapid.SliceOfN(rapid.Custom(drawPage), 1, 4).Draw(t, "all")
		none := rapid.SliceOfN(rapid.Custom(drawPage), 0, 3).Draw(t, "none")
		other := drawPage(t)

		var want, wantUnion page
		var wantMask wordMask
		count := 0
		for i := range want {
			want[i] = ^uint64(0)
			for _, p := range all {
				want[i] &= p[i]
			}
			for _, p := range none {
				want[i] &^= p[i]
			}
			count += bits.OnesCount64(want[i])
			wantUnion[i] = want[i] | other[i]
			if want[i] != 0 {
				wantMask[i/64] |= 1 << (i % 64)
			}
		}

		for name, k := range wordKernels {
			require.Equal(t, count, k.intersect(nil, all, none), name)
			inPlace := *all[0]
			require.Equal(t, count, k.intersect(&inPlace, append([]*page{&inPlace}, all[1:]...), none), name)
			require.Equal(t, want, inPlace, name)

			mask := wordMask{1, 2, 3, 4}
			k.nonzeroWords(&mask, &inPlace)
			require.Equal(t, wantMask, mask, name)

			k.unite(&inPlace, other)
			require.Equal(t, wantUnion, inPlace, name)
		}
	})
}

func TestComparisonsAgreeWithTheNumbers(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		numbers := make([]uint8, pageRows)
		for row := range numbers {
			numbers[row] = uint8(random.IntN(1 << SliceBits))
		}
		sliced, src := BitSlicesOf(numbers), drawPage(t)
		width := 1 + random.IntN(SliceBits)
		number := 1 + random.IntN(1<<width-1)
		atLeast := rapid.Bool().Draw(t, "at least")

		var want page
		count := 0
		for row, n := range numbers {
			if src[row/64]>>(row%64)&1 == 1 && (int(n)%(1<<width) >= number) == atLeast {
				want[row/64] |= 1 << (row % 64)
				count++
			}
		}
		stripes := &sliced.page(0).stripes
		for name, k := range wordKernels {
			require.Equal(t, count, k.compare(nil, src, stripes, number, width, atLeast), name)
			inPlace := *src
			require.Equal(t, count, k.compare(&inPlace, &inPlace, stripes, number, width, atLeast), name)
			require.Equal(t, want, inPlace, name)
		}
	})
}

func TestCountAscendingAgreesWithGo(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pages := rapid.SliceOfN(rapid.Custom(drawPage), 0, 3).Draw(t, "pages")
		nearEdge := rapid.Uint32Range(pageRows-9, pageRows+9)
		rows := rapid.SliceOfN(rapid.OneOf(rapid.Uint32Range(0, 4*pageRows), nearEdge, rapid.Uint32()), 0, 200).Draw(t, "rows")
		slices.Sort(rows)
		require.Equal(t, countAscendingGo(pages, rows), countAscending(pages, rows))
	})
}

func TestProbeAgreesWithGo(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pages := rapid.SliceOfN(rapid.Custom(drawPage), 0, 3).Draw(t, "pages")
		rows := rapid.SliceOfN(rapid.OneOf(rapid.Uint32Range(0, 4*pageRows), rapid.Uint32()), 0, 64).Draw(t, "rows")
		require.Equal(t, probeGo(pages, rows), probe(pages, rows))
	})
}

func TestExpandAgreesWithGo(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p, base := drawPage(t), rapid.Uint32Range(0, 1<<18-1).Draw(t, "page")*pageRows
		var mask wordMask
		nonzeroWords(&mask, p)
		room := intersect(nil, []*page{p}, nil) + expandSlack
		want, got := make([]uint32, room), make([]uint32, room+64)
		require.Equal(t, want[:expandGo(want, p, &mask, base)], got[:expand(got[:room], p, &mask, base)])
		require.Equal(t, make([]uint32, 64), got[room:], "beyond the room")
	})
}

func TestCompressAgreesWithGo(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		size, below := random.IntN(65), random.IntN(2)*random.IntN(10)
		space := make([]uint32, below+size+16)
		for i := range space {
			space[i] = random.Uint32()
		}
		hits := random.Uint64() >> (64 - size) >> (random.IntN(2) * random.IntN(64))
		rows, want, beyond := space[below:][:size], make([]uint32, size), slices.Clone(space[size:])
		want = want[:compressGo(want, rows, hits)]
		require.Equal(t, want, space[:compress(space, rows, hits)])
		require.Equal(t, beyond, space[size:])
	})
}

func TestGatherAgreesWithGo(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var c Column
		e, rows := new(Edit), rapid.SliceOfN(rapid.Uint32(), 0, 3).Draw(t, "unwritten")
		for _, row := range rapid.SliceOf(rapid.Uint32Range(0, 3<<20)).Draw(t, "rows") {
			c.Set(e, row, rapid.Uint64().Draw(t, "value"))
			c.Set(e, row^7, rapid.Uint64().Draw(t, "neighbour"))
			rows = append(rows, row, row^7, row|(frameRows-1), row+frameRows, row+leafItems*frameRows)
		}
		want := make([]uint64, len(rows))
		gatherGo(want, &c.frames, rows)
		require.Equal(t, want, c.Gather([]uint64{}, rows))
	})
}

func TestTextsAreFilteredAsStringsContainsWould(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		letters := rapid.RuneFrom([]rune("aab\x00"))
		all, needle := rapid.SliceOfN(rapid.StringOfN(letters, 0, 100, -1), 0, 80).Draw(t, "texts"), rapid.StringOfN(letters, 1, 40, -1).Draw(t, "needle")
		for i, text := range all {
			if at := rapid.IntRange(-len(text), len(text)).Draw(t, "at"); at >= 0 && i%2 == 0 {
				all[i] = text[:at] + needle + text[at:]
			}
		}
		texts, want := TextsOf(len(all), func(row uint32) string { return all[row] }), rapid.Bool().Draw(t, "want")
		rows, kept := []uint32{}, []uint32{}
		for row, text := range append(all, "") {
			if rows = append(rows, uint32(row)); strings.Contains(text, needle) == want {
				kept = append(kept, uint32(row))
			}
		}
		require.Equal(t, kept, texts.Sift(rows, rows, needle, want))
	})
}
