package statemachine

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine/internal/mutation"
	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/sorted"
)

func TestAnItemIsLeftOutUntilItsNextPutOrDelete(t *testing.T) {
	s := schemaOf("score")
	r := Rebuilt{version: state.Empty(s), leftOutOfJournal: map[sorted.Key]bool{}}
	var ops []mutation.Op
	for id := range 3 {
		ops = append(ops, mutation.Op{Kind: mutation.Delete, ID: key(id), LeftOut: true})
	}
	ops = append(ops, mutation.Op{Kind: mutation.Put, ID: key(0), Cells: firstCell(5)}, mutation.Op{Kind: mutation.Delete, ID: key(1)})
	r.replay([]state.Change{{Schema: s, Ops: ops}})
	require.NotNil(t, r.version)
	assert.Equal(t, []sorted.Key{key(2)}, r.leftOut())
}
