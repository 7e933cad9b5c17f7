package state_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/fixture"
	"github.com/shortlist/shortlist/engine/internal/mutation"
	"github.com/shortlist/shortlist/engine/internal/schema"
	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/engine/internal/value"
)

// newSchema has the tag "color", the number "score" and the prefix "q.".
func newSchema(t require.TestingT) *schema.Schema {
	return fixture.Schema(t, fixture.Def(t, "color", "tag"), fixture.Def(t, "score", "number"), fixture.Def(t, "q.", "dynamic"))
}

const scorePosition = 1

func put(t require.TestingT, s *schema.Schema, id, color, score int) mutation.Op {
	return fixture.Put(t, s, id, fixture.With("color", color), fixture.With("score", score), fixture.With(fmt.Sprint("q.", color), score))
}

// content is all that a version says of its items.
func content(t require.TestingT, v *state.Version) map[string]map[string][]string {
	all := map[string]map[string][]string{"color": fixture.Values(t, v, "color"), "score": fixture.Values(t, v, "score")}
	for f := range v.NamedFields {
		all[f.Name] = fixture.Values(t, v, f.Name)
	}
	return all
}

// drawOps returns operations on so few ids that many of them overwrite each other.
func drawOps(t *rapid.T, s *schema.Schema) []mutation.Op {
	random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	ops := make([]mutation.Op, rapid.SampledFrom([]int{0, 3, 30, 600}).Draw(t, "ops"))
	for i := range ops {
		id := random.IntN(len(ops)) / 2
		switch random.IntN(4) {
		case 0:
			ops[i] = fixture.Delete(id)
		case 1:
			ops[i] = fixture.Set(id, scorePosition, i)
		default:
			ops[i] = put(t, s, id, random.IntN(20), i)
		}
	}
	return ops
}

// A replay of the log applies many transactions as one batch, and a large batch in parallel.
func TestABatchHasTheEffectOfItsOperationsInTurn(t *testing.T) {
	s := newSchema(t)
	rapid.Check(t, func(t *rapid.T) {
		start := fixture.Apply(t, state.Empty(s), drawOps(t, s)...)
		before := content(t, start)

		inTurn := start
		draft := start.Draft()
		for range 3 {
			ops := drawOps(t, s)
			for _, op := range ops {
				inTurn = fixture.Apply(t, inTurn, op)
			}
			require.NoError(t, draft.Apply(ops...))
		}
		batched := draft.Commit()
		require.Equal(t, content(t, inTurn), content(t, batched))
		require.Equal(t, inTurn.Live.Len(), batched.Live.Len())
		require.Equal(t, before, content(t, start))
	})
}

func TestAJournalHasTheEffectOfAllThatItRecorded(t *testing.T) {
	s := newSchema(t)
	rapid.Check(t, func(t *rapid.T) {
		start := fixture.Apply(t, state.Empty(s), drawOps(t, s)...)
		want := start
		var journal state.Journal
		for range 3 {
			ops := drawOps(t, s)
			want = fixture.Apply(t, want, ops...)
			journal.Record(state.Change{Ops: ops})
		}
		require.Equal(t, content(t, want), content(t, fixture.Apply(t, start, journal.Change().Ops...)))
	})
}

func TestAJournalGrowsWithItemsAndNotWithTime(t *testing.T) {
	var journal state.Journal
	for score := range 1000 {
		journal.Record(state.Change{Ops: []mutation.Op{fixture.Set(score%3, scorePosition, score)}})
	}
	assert.Len(t, journal.Change().Ops, 3)
}

func TestASetCopiesOnlyItsOwnField(t *testing.T) {
	s := newSchema(t)
	before := fixture.Build(t, s, put(t, s, 1, 2, 3))
	after := fixture.Apply(t, before, fixture.Set(1, scorePosition, 4))
	for position := range s.Fields {
		assert.Equal(t, position != scorePosition, before.Fields[position].Index == after.Fields[position].Index, position)
	}
}

func TestAddAndSetCheckTheirFieldAndItem(t *testing.T) {
	s := newSchema(t)
	draft := fixture.Build(t, s, put(t, s, 1, 2, 3), fixture.Put(t, s, 2)).Draft()

	op, err := draft.AddOp(fixture.Key(1), "score", value.Of(4), false)
	require.NoError(t, err)
	assert.Equal(t, fixture.Set(1, scorePosition, 7), op)
	op, err = draft.AddOp(fixture.Key(2), "score", value.Of(4), false)
	require.NoError(t, err)
	assert.Equal(t, fixture.Set(2, scorePosition, 4), op, "a missing number counts as 0")

	_, err = draft.SetOp(fixture.Key(9), "score", value.Of(4))
	require.ErrorIs(t, err, fault.ErrNotFound)
	_, err = draft.SetOp(fixture.Key(1), "color", value.Of(4))
	require.ErrorIs(t, err, fault.ErrQuery)
}
