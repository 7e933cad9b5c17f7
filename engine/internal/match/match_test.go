package match_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/shortlist/shortlist/engine/internal/bulk"
	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/engine/internal/fixture"
	"github.com/shortlist/shortlist/engine/internal/match"
	"github.com/shortlist/shortlist/engine/internal/mutation"
	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/index"
)

const items = 40_000 // more than two pages of a bitmap

// A tree makes a node afresh, and says plainly which rows that should have.
type tree struct {
	node    func(*exec.Env) *match.Node
	matches func(row uint32) bool
}

// scoreOf is each row's score in the fields 0 and 1. The first follows the rows, and the second is missing
// from some.
func scoreOf(position int, row uint32) (score int, found bool) {
	if position == 0 {
		return int(row) / 40, true
	}
	return int(row) * 7919 % 1000, row%3 > 0
}

func newVersion(t *testing.T) *state.Version {
	s := fixture.Schema(t, fixture.Def(t, "0", "number"), fixture.Def(t, "1", "number"))
	puts := make([]mutation.Op, items)
	for id := range puts {
		var cells []fixture.Cell
		for position, def := range s.Fields {
			if score, found := scoreOf(position, uint32(id)); found {
				cells = append(cells, fixture.With(def.Name, score))
			}
		}
		puts[id] = fixture.Put(t, s, id, cells...)
	}
	return fixture.Build(t, s, puts...)
}

func rowsWhere(matches func(uint32) bool) []uint32 {
	return slices.DeleteFunc(bulk.Sequence(items), func(row uint32) bool { return !matches(row) })
}

func drawLeaf(t *rapid.T, v *state.Version) tree {
	if rapid.Bool().Draw(t, "a range") {
		position := rapid.IntRange(0, 1).Draw(t, "field")
		low := rapid.IntRange(0, 1000).Draw(t, "low")
		high := low + rapid.SampledFrom([]int{-1, 0, 10, 900}).Draw(t, "width")
		within := value.Range{Low: fixture.Key(low).N, High: fixture.Key(high).N}
		return tree{
			func(env *exec.Env) *match.Node {
				return match.OfRange(env, v.Fields[position].Reader().Scores(), within)
			},
			func(row uint32) bool {
				score, found := scoreOf(position, row)
				return found && low <= score && score <= high
			},
		}
	}
	step := rapid.SampledFrom([]uint32{1, 2, 3, 50, 700}).Draw(t, "step")
	end := rapid.SampledFrom([]uint32{items, items, 20_000, 100, 0}).Draw(t, "end")
	matches := func(row uint32) bool { return row%step == 0 && row < end }
	set := index.Of(rowsWhere(matches))
	return tree{func(env *exec.Env) *match.Node { return match.OfSet(env, set) }, matches}
}

func drawTree(t *rapid.T, v *state.Version, depth int) tree {
	if depth == 0 {
		return drawLeaf(t, v)
	}
	a := drawTree(t, v, rapid.IntRange(0, depth-1).Draw(t, "depth"))
	b := drawTree(t, v, rapid.IntRange(0, depth-1).Draw(t, "depth"))
	switch rapid.SampledFrom([]string{"and", "or", "except"}).Draw(t, "operator") {
	case "and":
		return tree{
			func(env *exec.Env) *match.Node { return match.Both(a.node(env), b.node(env)) },
			func(row uint32) bool { return a.matches(row) && b.matches(row) },
		}
	case "except":
		return tree{
			func(env *exec.Env) *match.Node { return match.Except(a.node(env), b.node(env)) },
			func(row uint32) bool { return a.matches(row) && !b.matches(row) },
		}
	}
	return tree{
		func(env *exec.Env) *match.Node {
			or := match.NewOr(env)
			or.Add(a.node(env))
			or.Add(b.node(env))
			return or.Node()
		},
		func(row uint32) bool { return a.matches(row) || b.matches(row) },
	}
}

// Every way to read a node gives the same rows, and its estimate's promises hold.
func TestEveryWayToReadANodeAgreesWithTheModel(t *testing.T) {
	v := newVersion(t)
	rapid.Check(t, func(t *rapid.T) {
		tree := drawTree(t, v, 3)
		want := rowsWhere(tree.matches)
		fresh := func() *match.Node { return tree.node(fixture.Env(v)).Prepare() }
		same := func(got []uint32, how string) {
			require.True(t, slices.Equal(want, slices.Sorted(slices.Values(got))), how)
		}

		n := fresh()
		require.True(t, !n.Exact || n.Size == len(want), "an exact size")
		for _, row := range want {
			if !n.MayHold(row, row) {
				t.Fatalf("row %d is outside the bounds", row)
			}
		}
		require.Equal(t, len(want), fresh().Count())
		same(fresh().List().List, "listed")
		same(fresh().MaterializeBitmap().AppendRows(nil), "as a bitmap")

		all := bulk.Sequence(items)
		same(fresh().Filter(make([]uint32, items), all, true), "filtered")
		require.Len(t, fresh().Filter(all, all, false), items-len(want))

		if _, worthwhile := n.MergeCost(1e4, 1e9); worthwhile {
			n.MergeCheap(1e4)
			same(n.List().List, "after merging")
		}
		n = fresh()
		if source := n.SeekSource(); source != nil {
			low := n.FilterFrom(source, source.ListBetween(nil, 0, 17_000))
			high := n.FilterFrom(source, source.ListBetween(nil, 17_001, items))
			same(append(low, high...), "sought")
		}
	})
}

func TestTwoBoundsOnOneScoreBecomeOneRange(t *testing.T) {
	v := newVersion(t)
	env := fixture.Env(v)
	scores := v.Fields[0].Reader().Scores()
	atLeast := match.OfRange(env, scores, value.Range{Low: fixture.Key(500).N, High: math.MaxUint64})
	atMost := match.OfRange(env, scores, value.Range{High: fixture.Key(500).N})

	n := match.Both(atLeast, atMost)
	bound, within := n.RangeOn(scores)
	assert.Same(t, n, bound)
	assert.Equal(t, value.Range{Low: fixture.Key(500).N, High: fixture.Key(500).N}, within)
	assert.Equal(t, 40, n.Count())
	assert.Zero(t, env.Work)
}

// An Or drops repeats as it goes, which must not depend on how much room its buffer has to spare.
func TestAnOrWithManyRepeatsLosesNoRowWhateverItsBuffer(t *testing.T) {
	s := fixture.Schema(t, fixture.Def(t, "0", "number"))
	v := fixture.Build(t, s, fixture.Put(t, s, 0), fixture.Put(t, s, 1), fixture.Put(t, s, 2))
	for capacity := range 100 {
		env := fixture.Env(v)
		or := match.NewOr(env)
		for _, row := range []uint32{0, 0, 0, 0, 0, 0, 2, 0} {
			or.Add(match.OfSet(env, index.Of([]uint32{row})))
		}
		rows := or.Node().Prepare().Condition().AppendRows(env, make([]uint32, 0, capacity))
		slices.Sort(rows)
		require.Equal(t, []uint32{0, 2}, slices.Compact(rows), "capacity %d", capacity)
	}
}
