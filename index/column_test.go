package index

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

var anyRow = rapid.OneOf(rapid.Uint32Range(0, 40), rapid.Uint32Range(490, 530), rapid.Uint32Range(0, 3_000_000))

// checkVersions edits random earlier versions of a column, then compares each with its model.
func checkVersions[C any, V comparable](t *rapid.T, value *rapid.Generator[V],
	load func([]V) C, set func(*C, *Edit, uint32, V), get func(*C, uint32) V,
) {
	initial := slices.Repeat(rapid.SliceOfN(value, 0, 9).Draw(t, "initial"), rapid.IntRange(1, 130).Draw(t, "times"))
	columns, models := []C{load(initial)}, []map[uint32]V{{}}
	for row, v := range initial {
		models[0][uint32(row)] = v
	}
	for range rapid.IntRange(0, 5).Draw(t, "edits") {
		from := rapid.IntRange(0, len(columns)-1).Draw(t, "from")
		column, want, e := columns[from], maps.Clone(models[from]), new(Edit)
		for _, row := range rapid.SliceOf(anyRow).Draw(t, "rows") {
			want[row] = value.Draw(t, "value")
			set(&column, e, row, want[row])
		}
		columns, models = append(columns, column), append(models, want)
	}
	for i := range columns {
		got := map[uint32]V{}
		for row := range models[i] {
			got[row] = get(&columns[i], row)
		}
		require.Equal(t, models[i], got)
	}
}

func TestColumnAgreesWithModel(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		base, width := rapid.Uint64().Draw(t, "base"), rapid.IntRange(0, 64).Draw(t, "width")
		value := rapid.Map(rapid.Uint64(), func(n uint64) uint64 { return base + n*0x9e3779b97f4a7c15>>(64-width) })
		checkVersions(t, value, ColumnOf, (*Column).Set, func(c *Column, row uint32) uint64 {
			require.Equal(t, []uint64{c.Get(row)}, c.Gather(nil, []uint32{row}))
			return c.Get(row)
		})
	})
}

func TestTextsAgreeWithModel(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		load := func(texts []string) Texts {
			return TextsOf(len(texts), func(row uint32) string { return texts[row] })
		}
		checkVersions(t, rapid.StringN(0, 5, -1), load, (*Texts).Set, (*Texts).Get)
	})
}

func TestColumnPacksCloseValues(t *testing.T) {
	const rows = 100_000
	for name, value := range map[string]func(uint64) uint64{
		"rising":  func(i uint64) uint64 { return 1<<63 + i },
		"falling": func(i uint64) uint64 { return 1<<63 - i },
	} {
		var c Column
		e := new(Edit)
		for i := range uint64(rows) {
			c.Set(e, uint32(i), value(i))
		}
		assert.Less(t, c.Bytes(), 2*rows, name)
	}
}

func TestTallyAgreesWithGet(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		spread, values := uint64(1)<<rapid.IntRange(0, 11).Draw(t, "bits"), make([]uint64, pageRows+700)
		for row := range values { // frames differ in base and width
			values[row] = uint64(row/frameRows%4) + random.Uint64N(max(1, spread>>(row/frameRows%3)))
		}
		var rows Scratch
		for range 5 {
			first := random.Uint32N(pageRows)
			rows.AddBetween(first, first+random.Uint32N(700))
			rows.AddRows([]uint32{random.Uint32N(pageRows), 3 * pageRows})
		}
		column, want, got := ColumnOf(values), make([]int32, 3+spread), make([]int32, 3+spread)
		for _, row := range rows.Dense().AppendRows(nil) {
			want[column.Get(row)]++
		}
		column.Tally(got, rows.Dense())
		require.Equal(t, want, got)
	})
}

func TestGatherAscendingAgreesWithGather(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		width := rapid.IntRange(0, 64).Draw(t, "width")
		c := ColumnFrom(3*frameRows, func(dst []uint64, first uint32) {
			for i := range dst {
				dst[i] = 7 + (uint64(first)+uint64(i))*0x9e3779b97f4a7c15>>(64-width)
			}
		})
		var rows []uint32
		for next := uint32(0); next < 4*frameRows; {
			next += rapid.Uint32Range(0, 40).Draw(t, "gap")
			for range rapid.SampledFrom([]int{1, 15, 16, 17, 50, 700}).Draw(t, "run") {
				rows = append(rows, next)
				next++
			}
		}
		require.Equal(t, c.Gather(nil, rows), c.GatherAscending(nil, rows))
	})
}
