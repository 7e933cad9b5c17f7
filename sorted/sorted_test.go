package sorted

import (
	"cmp"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/shortlist/shortlist/index"
)

// A version is a Set with its Keys, beside the map that models them.
type version struct {
	keys  Keys
	set   Set
	model map[Key]uint64
}

func (v *version) put(e *index.Edit, key Key, score uint64) {
	row, _ := v.keys.Add(e, key)
	v.set.Put(e, &v.keys, row, score)
	v.model[key] = score
}

func (v *version) remove(e *index.Edit, key Key) {
	if row, found := v.keys.Row(key); found {
		v.set.Remove(e, &v.keys, row)
	}
	v.keys.Remove(e, key)
	delete(v.model, key)
}

func (v *version) positions() []Position {
	var all []Position
	for key, score := range v.model {
		all = append(all, Position{score, key})
	}
	slices.SortFunc(all, func(a, b Position) int { return cmp.Or(cmp.Compare(a.Score, b.Score), a.Key.Compare(b.Key)) })
	return all
}

func scan(t require.TestingT, o Order, span Span, descending bool) []Position {
	var blocks [][]Position
	o.Scan(span, descending, func(b Block) bool {
		require.LessOrEqual(t, len(b.Rows), maxBlockRows)
		require.LessOrEqual(t, b.First, slices.Min(b.Rows))
		require.GreaterOrEqual(t, b.Last, slices.Max(b.Rows))
		var positions []Position
		for _, row := range b.Rows {
			positions = append(positions, o.Position(row))
		}
		blocks = append(blocks, positions)
		return true
	})
	if descending {
		slices.Reverse(blocks)
	}
	return slices.Concat(blocks...)
}

func TestVersionsAgreeWithModel(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		scoreRange := rapid.SampledFrom([]uint64{1, 3, 1000, math.MaxUint64}).Draw(t, "scores")
		lowest := rapid.SampledFrom([]uint64{0, math.MaxUint64 - scoreRange + 1}).Draw(t, "lowest")
		keyRange := rapid.SampledFrom([]uint64{5, 1500, 30_000}).Draw(t, "keys")
		newScore := func() uint64 { return lowest + random.Uint64N(scoreRange) }
		newKey := func() Key { return Key{N: random.Uint64N(keyRange), S: []string{"", "a", "ab"}[random.IntN(3)]} }
		amount := rapid.SampledFrom([]int{0, 0, 3, 3, 600, 600, 2000, 2000, 2000, 40_000})

		first := &version{model: map[Key]uint64{}}
		for range amount.Draw(t, "loaded") {
			first.model[newKey()] = newScore()
		}
		keys := slices.SortedFunc(maps.Keys(first.model), Key.Compare)
		var rows []uint32
		var scores []uint64
		for _, row := range random.Perm(len(keys)) {
			rows, scores = append(rows, uint32(row)), append(scores, first.model[keys[row]])
		}
		var err error
		first.keys, err = LoadKeys(keys)
		require.NoError(t, err)
		first.set, err = Load(&first.keys, rows, scores)
		require.NoError(t, err)

		versions := []*version{first}
		for range rapid.IntRange(0, 3).Draw(t, "edits") {
			v, e := *versions[rapid.IntRange(0, len(versions)-1).Draw(t, "from")], new(index.Edit)
			v.model = maps.Clone(v.model)
			held := v.positions()
			from := rapid.IntRange(0, len(held)).Draw(t, "remove from")
			for _, p := range held[from:min(len(held), from+amount.Draw(t, "removed"))] {
				v.remove(e, p.Key)
			}
			for range amount.Draw(t, "put") {
				v.put(e, newKey(), newScore())
			}
			var rows []uint32
			var scores []uint64
			for range amount.Draw(t, "put at once") {
				key, score := newKey(), newScore()
				row, _ := v.keys.Add(e, key)
				rows, scores, v.model[key] = append(rows, row), append(scores, score), score
			}
			v.set.PutAll(e, &v.keys, rows, scores)
			v.remove(e, newKey())
			e.Done()
			versions = append(versions, &v)
		}

		for _, v := range versions {
			want, order, descending := v.positions(), v.set.Order(&v.keys), rapid.Bool().Draw(t, "descending")
			require.Equal(t, len(want), v.keys.Len())
			require.Equal(t, len(want), v.set.Members().Len())
			require.True(t, slices.Equal(want, scan(t, order, Span{}, descending)))

			requireSoundBins(t, order)
			afresh := SetFrom(&v.keys, v.set.Score)
			require.True(t, slices.Equal(want, scan(t, afresh.Order(&v.keys), Span{}, descending)))

			byKey := scan(t, v.keys.Order(), Span{}, descending)
			require.Len(t, byKey, len(want))
			for i := 1; i < len(byKey); i += 7 {
				a, _ := v.keys.Row(byKey[i-1].Key)
				b, found := v.keys.Row(byKey[i].Key)
				require.True(t, found && byKey[i-1].before(byKey[i]) && v.keys.Compare(a, b) < 0 && v.keys.Rank(a) <= v.keys.Rank(b))
			}

			low, high := newScore(), newScore()
			inRange := slices.DeleteFunc(slices.Clone(want), func(p Position) bool { return p.Score < low || p.Score > high })
			require.True(t, slices.Equal(inRange, scan(t, order, scoreSpan(low, high), descending)))
			require.Equal(t, len(inRange), order.Summarize(scoreSpan(low, high)).Rows)
			if len(inRange) > 0 {
				row, _ := v.keys.Row(inRange[len(inRange)/2].Key)
				summary, met := order.Summarize(scoreSpan(low, high)), false
				require.True(t, summary.First <= row && row <= summary.Last)
				order.ScanRows(scoreSpan(low, high), descending, func(first, last uint32) bool { return first <= row && row <= last }, func(b Block) bool {
					met = slices.Contains(b.Rows, row)
					return !met
				})
				require.True(t, met)

				i := random.IntN(len(inRange))
				head, edge := order.Head(scoreSpan(low, high), descending, 0, math.MaxUint32, i+1)
				require.Greater(t, head.Rows, i)
				ahead, outermost := inRange[:head.Rows], head.Rows-1
				if descending {
					ahead, outermost = inRange[len(inRange)-head.Rows:], 0
				}
				require.Equal(t, ahead[outermost], order.Position(edge))
				for _, p := range ahead {
					row, _ := v.keys.Row(p.Key)
					require.True(t, head.First <= row && row <= head.Last)
				}

				require.True(t, slices.Equal(inRange[i+1:], scan(t, order, scoreSpan(low, high).After(inRange[i]), descending)))
				require.True(t, slices.Equal(inRange[:i], scan(t, order, scoreSpan(low, high).Before(inRange[i]), descending)))
			}
		}
	})
}

func TestChurnKeepsSizeBounded(t *testing.T) {
	const held = 5000
	v, after := version{model: map[Key]uint64{}}, map[int]int{}
	for round := range 40 {
		e := new(index.Edit)
		for i := round * held; i < (round+1)*held; i++ {
			v.remove(e, Key{S: strconv.Itoa(1_000_000 + i - held)})
			v.put(e, Key{S: strconv.Itoa(1_000_000 + i)}, uint64(i))
		}
		e.Done()
		after[round] = v.keys.Bytes() + v.set.Bytes()
	}
	assert.LessOrEqual(t, v.keys.Rows(), 2*held)
	assert.Less(t, after[39], after[3]*3/2)
}

func TestRowsStayInTheOrderOfKeys(t *testing.T) {
	var keys Keys
	e, key := new(index.Edit), func(n int) Key { return Key{S: strconv.Itoa(100 + n)} }
	for n := range 10 {
		keys.Add(e, key(n))
	}
	for _, n := range []int{2, 3, 9} {
		keys.Remove(e, key(n))
	}
	for _, n := range []int{10, 3, 9, 11, 2} {
		row, added := keys.Add(e, key(n))
		assert.True(t, added)
		assert.EqualValues(t, n, row)
		assert.EqualValues(t, n, keys.Rank(row))
	}
}

func TestAnIntegerTakesAFreeRowNearItsNeighbours(t *testing.T) {
	var keys Keys
	e := new(index.Edit)
	for n := range uint64(5000) {
		keys.Add(e, Key{N: 10 * n})
	}
	for _, n := range []uint64{100, 1030, 3000} {
		keys.Remove(e, Key{N: 10 * n})
	}
	for _, want := range []struct{ n, row uint64 }{{10_005, 1030}, {49_985, 5000}, {60_000, 5001}, {5, 100}} {
		row, _ := keys.Add(e, Key{N: want.n})
		assert.EqualValues(t, want.row, row)
	}
}

func TestLoadRefusesInconsistentInput(t *testing.T) {
	_, err := LoadKeys([]Key{{N: 1}, {N: 1}})
	require.ErrorContains(t, err, "ascending")

	keys, err := LoadKeys([]Key{{N: 1}, {N: 2}})
	require.NoError(t, err)
	_, err = Load(&keys, []uint32{0, 0}, []uint64{1, 2})
	require.ErrorContains(t, err, "twice")
	_, err = Load(&keys, []uint32{2}, []uint64{1})
	require.ErrorContains(t, err, "no key")
	_, err = Load(&keys, []uint32{0}, nil)
	require.ErrorContains(t, err, "differ")
}

func TestKeysAreFoundHoweverTheyAreSpread(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		spread := rapid.IntRange(1, 64).Draw(t, "spread")
		newKey := func() Key {
			return Key{N: random.Uint64() >> (64 - spread) >> random.IntN(spread), S: strconv.Itoa(random.IntN(40))[1:]}
		}
		held := map[Key]bool{}
		for range 2000 {
			held[newKey()] = true
		}
		keys, err := LoadKeys(slices.SortedFunc(maps.Keys(held), Key.Compare))
		require.NoError(t, err)
		for _, key := range append(slices.Collect(maps.Keys(held)), newKey(), newKey(), newKey(), Key{N: math.MaxUint64}) {
			if row, found := keys.Row(key); found != held[key] || found && keys.Key(row) != key {
				t.Fatalf("the key %v has row %d, %v", key, row, found)
			}
		}
	})
}

func scoreSpan(lowest, highest uint64) Span {
	return Span{from: Position{Score: lowest}, to: Position{Score: highest + 1}, bounded: highest+1 != 0}
}
