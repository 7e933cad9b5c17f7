package codec

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine/internal/expr"
	"github.com/shortlist/shortlist/engine/internal/plan"
	"github.com/shortlist/shortlist/engine/internal/schema"
	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/sorted"
)

// sample returns a change that defines a collection and puts n items, the last id first.
func sample(t require.TestingT, n int) state.Change {
	s, err := schema.New(value.Int, []schema.Field{
		{Name: "a", Kind: schema.Tag, Type: value.String, Fold: true},
		{Name: "b", Kind: schema.Tags, Type: value.Int, Version: -2},
		{Name: "c", Kind: schema.Number, Type: value.Float, Conditional: true},
		{Name: "d", Kind: schema.Text, Type: value.String},
		{Name: "e", Kind: schema.Dynamic, Type: value.Int},
	})
	require.NoError(t, err)
	change := state.Change{Schema: s}
	for id := n; id > 0; id-- {
		op := state.Op{Kind: state.Put, ID: sorted.Key{N: signBit + uint64(id)}}
		require.NoError(t, op.Append(s, 0, value.Of("x")))
		require.NoError(t, op.AppendAnswer(s, 4, "age", value.Of(id%20)))
		if id%50 < 4 {
			require.NoError(t, errors.Join(op.AppendAnswer(s, 4, "q", value.Of(id%3)), op.AppendAnswer(s, 4, "q", value.Of(1))))
			require.NoError(t, errors.Join(op.Append(s, 1, value.Of(id%3)), op.Append(s, 1, value.Of(9)), op.Append(s, 2, value.Of(id%2))))
			require.NoError(t, op.Append(s, 3, value.Of(fmt.Sprint("é", id))))
		}
		change.Ops = append(change.Ops, op)
	}
	x, feed, keys := sorted.Key{N: math.MaxUint64, S: "x"}, state.LinksID{Kind: state.Follows, Name: "f"}, []sorted.Key{}
	var graph state.GraphBuilder
	for _, op := range change.Ops {
		keys = append(keys, op.ID)
		require.NoError(t, graph.Add(op.ID, x))
	}
	change.Links = []state.LinkOp{
		{Kind: state.Replace, Of: feed, Field: "a", Graph: new(graph.Build())},
		{Kind: state.Link, Of: feed, Field: "a", From: x, To: append(keys, x)},
		{Kind: state.Unlink, Of: feed, Field: "a", From: x, To: keys[:n/9]},
		{Kind: state.Mark, Of: feed, Field: "a", From: x, Score: 5},
		{Kind: state.Forget, Of: feed, Field: "a", From: sorted.Key{N: signBit + 2}},
		{Kind: state.Link, Of: state.LinksID{Kind: state.EquatesMeasure}, From: x, To: keys[:n/3]},
	}
	return change
}

func replayed(record []byte) (*state.Version, error) {
	replay := NewReplay(nil)
	if err := replay.Add(record); err != nil {
		return nil, err
	}
	return replay.Version()
}

func snapshotOf(t require.TestingT, v *state.Version) []byte {
	var snapshot bytes.Buffer
	require.NoError(t, WriteSnapshot(context.Background(), &snapshot, v))
	return snapshot.Bytes()
}

func TestEqualContentGivesEqualSnapshots(t *testing.T) {
	change := sample(t, 700)
	builder, draft := state.NewBuilder(change.Schema), state.Empty(change.Schema).Draft()
	for _, op := range change.Ops {
		require.NoError(t, errors.Join(builder.Add(op), draft.Apply(op)))
	}
	built, err := builder.Build(t.Context())
	require.NoError(t, err)
	built, err = built.Apply(state.Change{Links: change.Links})
	require.NoError(t, err)
	draft.ApplyLinks(change.Links...)
	logged, err := replayed(AppendChange(nil, change))
	require.NoError(t, err)
	assert.Equal(t, snapshotOf(t, built), snapshotOf(t, draft.Commit()))
	assert.Equal(t, snapshotOf(t, built), snapshotOf(t, logged))
}

func TestEveryCutOfASnapshotIsRefused(t *testing.T) {
	v, err := replayed(AppendChange(nil, sample(t, 700)))
	require.NoError(t, err)
	snapshot := snapshotOf(t, v)
	for size := range snapshot {
		_, err := ReadSnapshot(t.Context(), snapshot[:size])
		require.Error(t, err, size)
	}
}

func TestReadingASnapshotEndsWithItsContext(t *testing.T) {
	v, err := replayed(AppendChange(nil, sample(t, 700)))
	require.NoError(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = ReadSnapshot(ctx, snapshotOf(t, v))
	require.ErrorIs(t, err, context.Canceled)
}

// requireUsable checks that a decoded version survives a round trip, queries and the deletion of every item.
func requireUsable(t *testing.T, v *state.Version) {
	again, err := ReadSnapshot(t.Context(), snapshotOf(t, v))
	require.NoError(t, err)
	require.Equal(t, snapshotOf(t, v), snapshotOf(t, again))

	for _, f := range v.Fields {
		run := plan.Start(t.Context(), plan.Target{Version: v})
		if result, err := run.Find(plan.Query{Order: expr.Order{{Field: f.Name}}, Limit: math.MaxInt}); err == nil {
			require.Len(t, result.Rows, v.Live.Len())
		}
		run.Close()
	}
	draft := v.Draft()
	for _, row := range v.Live.AppendRows(nil) {
		require.NoError(t, draft.Apply(state.Op{Kind: state.Delete, ID: v.IDs.Key(row)}))
	}
	for _, l := range v.Links {
		for node := range state.InOrder(&l.Nodes) {
			draft.ApplyLinks(state.LinkOp{Kind: state.Forget, Of: l.LinksID, Field: l.Field, From: l.Nodes.Key(node)})
		}
		require.True(t, l.Folded || draft.Version().LinksOf(l.LinksID).Nodes.Len() == 0)
	}
	for _, f := range draft.Commit().Fields {
		require.Zero(t, f.Members().Len()+f.Tags.Values.Len()+f.Text.Grams.Values.Len())
		for named := range f.Names.All {
			require.Zero(t, named.Members().Len()+named.Tags.Values.Len())
		}
	}
}

func FuzzSnapshot(f *testing.F) {
	for _, n := range []int{0, 3, 520} {
		v, err := replayed(AppendChange(nil, sample(f, n)))
		require.NoError(f, err)
		f.Add(snapshotOf(f, v))
	}
	f.Fuzz(func(t *testing.T, snapshot []byte) {
		if v, err := ReadSnapshot(t.Context(), snapshot); err == nil {
			requireUsable(t, v)
		}
	})
}

func FuzzLog(f *testing.F) {
	first := sample(f, 3)
	f.Add(AppendChange(AppendChange(nil, first), state.Change{Schema: first.Schema, Ops: []state.Op{
		{Kind: state.Delete, ID: first.Ops[0].ID},
		{Kind: state.Set, ID: first.Ops[1].ID, Cells: []state.Cell{{Field: 2}}},
	}}))
	f.Fuzz(func(t *testing.T, record []byte) {
		if v, err := replayed(record); err == nil {
			requireUsable(t, v)
		}
	})
}
