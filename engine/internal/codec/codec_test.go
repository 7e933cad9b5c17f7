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

	"github.com/shortlist/shortlist/engine/internal/bulk"
	"github.com/shortlist/shortlist/engine/internal/expr"
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/field/dynamic"
	"github.com/shortlist/shortlist/engine/internal/field/score"
	"github.com/shortlist/shortlist/engine/internal/field/tag"
	"github.com/shortlist/shortlist/engine/internal/field/text"
	"github.com/shortlist/shortlist/engine/internal/link"
	"github.com/shortlist/shortlist/engine/internal/mutation"
	"github.com/shortlist/shortlist/engine/internal/query"
	"github.com/shortlist/shortlist/engine/internal/schema"
	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/engine/internal/wire"
	"github.com/shortlist/shortlist/sorted"
)

// sample returns a change that defines a collection and puts n items, the last id first.
func sample(t require.TestingT, n int) state.Change {
	s, err := schema.New(value.Int, []field.Def{
		{Name: "a", Kind: tag.One, Type: value.String, Fold: true},
		{Name: "b", Kind: tag.Many, Type: value.Int, Version: -2},
		{Name: "c", Kind: score.Number, Type: value.Float, Conditional: true},
		{Name: "d", Kind: text.Kind, Type: value.String},
		{Name: "e", Kind: dynamic.Kind, Type: value.Int},
	})
	require.NoError(t, err)
	change := state.Change{Schema: s}
	for id := n; id > 0; id-- {
		op := mutation.Op{Kind: mutation.Put, ID: sorted.Key{N: wire.IntegerZero + uint64(id)}}
		require.NoError(t, s.AppendValue(&op, 0, value.Of("x")))
		require.NoError(t, s.AppendNamed(&op, 4, "age", value.Of(id%20)))
		if id%50 < 4 {
			require.NoError(t, errors.Join(s.AppendNamed(&op, 4, "q", value.Of(id%3)), s.AppendNamed(&op, 4, "q", value.Of(1))))
			require.NoError(t, errors.Join(s.AppendValue(&op, 1, value.Of(id%3)), s.AppendValue(&op, 1, value.Of(9)), s.AppendValue(&op, 2, value.Of(id%2))))
			require.NoError(t, s.AppendValue(&op, 3, value.Of(fmt.Sprint("é", id))))
		}
		change.Ops = append(change.Ops, op)
	}
	x, feed, keys := sorted.Key{N: math.MaxUint64, S: "x"}, link.ID{Kind: link.Follows, Name: "f"}, []sorted.Key{}
	var graph link.GraphBuilder
	for _, op := range change.Ops {
		keys = append(keys, op.ID)
		require.NoError(t, graph.Add(op.ID, x))
	}
	change.Links = []link.Op{
		{Kind: link.Replace, Of: feed, Field: "a", Graph: new(graph.Build())},
		{Kind: link.Add, Of: feed, Field: "a", From: x, To: append(keys, x)},
		{Kind: link.Remove, Of: feed, Field: "a", From: x, To: keys[:n/9]},
		{Kind: link.Mark, Of: feed, Field: "a", From: x, Score: 5},
		{Kind: link.Forget, Of: feed, Field: "a", From: sorted.Key{N: wire.IntegerZero + 2}},
		{Kind: link.Add, Of: link.ID{Kind: link.EquatesMeasure}, From: x, To: keys[:n/3]},
	}
	return change
}

func replayed(record []byte) (*state.Version, error) {
	replay, err := NewReplay(context.Background(), nil)
	if err != nil {
		return nil, err
	}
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
	builder, draft := state.NewBuilder(change.Schema, 0), state.Empty(change.Schema).Draft()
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
		run := query.Start(t.Context(), query.Target{Version: v})
		if result, err := run.Find(&expr.Query{Order: expr.Order{{Field: f.Name}}, Limit: math.MaxInt}); err == nil {
			require.Len(t, result.Rows, v.Live.Len())
		}
		run.Close()
	}
	draft := v.Draft()
	for _, row := range v.Live.AppendRows(nil) {
		require.NoError(t, draft.Apply(mutation.Op{Kind: mutation.Delete, ID: v.IDs.Key(row)}))
	}
	for _, l := range v.Links {
		for node := range bulk.InOrder(&l.Nodes) {
			draft.ApplyLinks(link.Op{Kind: link.Forget, Of: l.ID, Field: l.Field, From: l.Nodes.Key(node)})
		}
		require.True(t, l.Folded || draft.Version().LinksOf(l.ID).Nodes.Len() == 0)
	}
	for _, f := range draft.Commit().Fields {
		group := f.Group()
		if group == nil {
			requireEmpty(t, f.Reader())
			continue
		}
		for named := range group.All {
			requireEmpty(t, named)
		}
	}
}

// requireEmpty checks that a field has no members or values left. Stored trigrams are trusted to match their
// texts, so in a forged snapshot some may outlast them.
func requireEmpty(t *testing.T, f field.Field) {
	require.Zero(t, f.Members().Len()+f.DistinctValues())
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
	f.Add(AppendChange(AppendChange(nil, first), state.Change{Schema: first.Schema, Ops: []mutation.Op{
		{Kind: mutation.Delete, ID: first.Ops[0].ID},
		{Kind: mutation.Set, ID: first.Ops[1].ID, Cells: []mutation.Cell{{Field: 2}}},
	}}))
	f.Fuzz(func(t *testing.T, record []byte) {
		if v, err := replayed(record); err == nil {
			requireUsable(t, v)
		}
	})
}
