package index

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// drawRows returns rows, with repeats and in no order, in amounts that reach every form of set.
func drawRows(t *rapid.T) []uint32 {
	random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	start := rapid.SampledFrom([]uint32{0, 60, pageRows - 300, 70_000}).Draw(t, "start")
	span := rapid.SampledFrom([]uint32{1, 700, 3000, 40_000, 200_000}).Draw(t, "span")
	rows := make([]uint32, rapid.SampledFrom([]int{0, 1, 40, 600, 2500}).Draw(t, "rows"))
	for i := range rows {
		rows[i] = start + random.Uint32N(span)
	}
	return rows
}

type model map[uint32]bool

func modelOf(rows []uint32) model {
	m := model{}
	for _, row := range rows {
		m[row] = true
	}
	return m
}

func (m model) rows() []uint32 { return slices.Sorted(maps.Keys(m)) }

func (m model) filter(rows []uint32, want bool) []uint32 {
	return slices.DeleteFunc(slices.Clone(rows), func(row uint32) bool { return m[row] != want })
}

type readable interface {
	Len() int
	Bounds() (first, last uint32)
	AppendRows(dst []uint32) []uint32
	Sift(dst, rows []uint32, want bool) []uint32
}

func requireHolds(t *rapid.T, want model, got readable, probes []uint32) {
	rows := want.rows()
	require.Equal(t, len(rows), got.Len())
	require.True(t, slices.Equal(rows, got.AppendRows([]uint32{7})[1:]))
	if first, last := got.Bounds(); len(rows) > 0 {
		require.LessOrEqual(t, first, rows[0])
		require.GreaterOrEqual(t, last, rows[len(rows)-1])
	}
	for _, member := range []bool{true, false} {
		inPlace := slices.Clone(probes)
		require.True(t, slices.Equal(want.filter(probes, member), got.Sift(inPlace, inPlace, member)))
	}
}

func TestEditsLeaveEarlierVersionsAlone(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rows := drawRows(t)
		sets, models := []Set{Of(rows)}, []model{modelOf(rows)}
		for range rapid.IntRange(1, 4).Draw(t, "edits") {
			from := rapid.IntRange(0, len(sets)-1).Draw(t, "from")
			set, want, e := sets[from], maps.Clone(models[from]), new(Edit)
			for _, row := range drawRows(t) {
				set.Add(e, row)
				want[row] = true
			}
			held := want.rows()
			for _, row := range append(drawRows(t), held[:rapid.IntRange(0, 4).Draw(t, "quarters")*len(held)/4]...) {
				set.Remove(e, row)
				delete(want, row)
			}
			e.Done()
			sets, models = append(sets, set), append(models, want)
		}
		probes := drawRows(t)
		for i, set := range sets {
			requireHolds(t, models[i], set, probes)
			ends := append(drawRows(t), 0, math.MaxUint32)
			between := slices.DeleteFunc(models[i].rows(), func(row uint32) bool { return row < ends[0] || row > ends[1] })
			require.True(t, slices.Equal(between, set.AppendBetween([]uint32{7}, ends[0], ends[1])[1:]))
		}
	})
}

func TestSetChangesFormWithItsSize(t *testing.T) {
	var set Set
	form := func() string {
		switch {
		case set.bitmap == nil:
			return "slice"
		case set.Dense() == nil:
			return "roaring"
		}
		return "dense"
	}
	e, forms := new(Edit), []string{}
	rows := rand.New(rand.NewPCG(1, 2)).Perm(200_000)[:20_000]
	for _, row := range rows {
		set.Add(e, uint32(row))
		forms = append(forms, form())
	}
	for _, row := range rows {
		set.Remove(e, uint32(row))
		forms = append(forms, form())
	}
	assert.Equal(t, []string{"slice", "roaring", "dense", "roaring", "slice"}, slices.Compact(forms))
}

func TestLargestRow(t *testing.T) {
	rows := make([]uint32, 1000)
	for i := range rows {
		rows[i] = math.MaxUint32 - 999 + uint32(i)
	}
	var s Scratch
	s.Add(Of(rows))
	s.AddBetween(math.MaxUint32-1, math.MaxUint32)
	assert.Equal(t, rows, s.Dense().AppendRows(nil))
	assert.Equal(t, 2, s.Dense().CountBetween(math.MaxUint32-1, math.MaxUint32))
	_, last := s.Dense().Bounds()
	assert.EqualValues(t, uint32(math.MaxUint32), last)
}

// Roaring does not promise that frozen bitmaps can be read beside mutable copies. Run with -race,
// this test guards that on every upgrade.
func TestRoaringSetsAreReadBesideTheirWriter(t *testing.T) {
	rows := make([]uint32, 2000)
	for i := range rows {
		rows[i] = uint32(i) * 500
	}
	var current atomic.Pointer[Set]
	current.Store(new(Of(rows)))
	require.NotNil(t, current.Load().bitmap.sparse)

	var readers sync.WaitGroup
	var done atomic.Bool
	for range 3 {
		readers.Go(func() {
			for !done.Load() {
				set := current.Load()
				held := set.AppendRows(nil)
				assert.Len(t, set.Sift(held, held, true), len(rows))
			}
		})
	}
	for _, row := range rows {
		set, e := *current.Load(), new(Edit)
		set.Remove(e, row)
		set.Add(e, row+1)
		e.Done()
		current.Store(&set)
	}
	done.Store(true)
	readers.Wait()
}

func TestScratchAgreesWithModel(t *testing.T) {
	var s Scratch // shared, so that each case meets the leftovers of the last
	rapid.Check(t, func(t *rapid.T) {
		s.Reset()
		want := model{}
		operand := func() (*Dense, model) {
			var o Scratch
			rows := drawRows(t)
			o.AddRows(rows)
			return o.Dense(), modelOf(rows)
		}
		t.Repeat(map[string]func(*rapid.T){
			"add": func(t *rapid.T) {
				rows := drawRows(t)
				s.Add(Of(rows))
				maps.Copy(want, modelOf(rows))
			},
			"add between": func(t *rapid.T) {
				first := rapid.Uint32Range(0, 2*pageRows).Draw(t, "first")
				last := first + rapid.Uint32Range(0, 700).Draw(t, "more")
				before := len(want)
				held := s.Dense().CountBetween(first, last)
				s.AddBetween(first, last)
				for row := first; row <= last; row++ {
					want[row] = true
				}
				require.Equal(t, int(last-first+1)-(len(want)-before), held)
			},
			"intersect": func(t *rapid.T) {
				in, inModel := operand()
				out, outModel := operand()
				all, none := []*Dense{in, s.Dense()}, []*Dense{out}
				if rapid.Bool().Draw(t, "subtract itself") {
					all, none = all[:1], append(none, s.Dense())
					want = modelOf(want.filter(inModel.rows(), false))
				} else {
					want = modelOf(want.filter(inModel.rows(), true))
				}
				want = modelOf(outModel.filter(want.rows(), false))
				require.Equal(t, len(want), s.Count(all, none))
				shared := []int{-1, -1}
				in.CountEach(shared, []*Dense{out, in})
				require.Equal(t, []int{len(outModel.filter(inModel.rows(), true)), len(inModel)}, shared)
				s.Intersect(all, none)
			},
			"": func(t *rapid.T) {
				probes := drawRows(t)
				requireHolds(t, want, s.Dense(), probes)
				require.Equal(t, len(want.filter(probes, true)), s.Dense().CountAmong(probes))
			},
		})
	})
}
