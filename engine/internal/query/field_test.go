package query

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/field/dynamic"
	"github.com/shortlist/shortlist/engine/internal/mutation"
	"github.com/shortlist/shortlist/engine/internal/schema"
	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/engine/internal/value"
)

func TestTheValuesOfOneItemCostNoMoreAmongMany(t *testing.T) {
	s, err := schema.New(value.Int, []field.Def{{Name: "q", Kind: dynamic.Kind, Type: value.Int}})
	require.NoError(t, err)
	var puts state.Change
	for id := range 5000 {
		key, err := s.IDKey(value.Of(id))
		require.NoError(t, err)
		op := mutation.Op{Kind: mutation.Put, ID: key}
		for _, answer := range []int{id, -id - 1} {
			tag, _, err := value.Tag(value.Int, false, value.Of(answer))
			require.NoError(t, err)
			op.Named = append(op.Named, mutation.NamedCell{Name: "q1", Cell: mutation.Cell{Value: tag}})
		}
		puts.Ops = append(puts.Ops, op)
	}
	v, err := state.Empty(s).Apply(puts)
	require.NoError(t, err)

	runner := Start(t.Context(), Target{Version: v})
	defer runner.Close()
	values, err := runner.Values("q1", []value.Value{value.Of(7)})
	require.NoError(t, err)
	assert.Equal(t, [][]string{{"-8", "7"}}, values)
	assert.Less(t, runner.env.Work.SetsOpened+runner.env.Work.RowsProbed, 5)
}
