package dynamic

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/mutation"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

func answer(name, v int) mutation.NamedCell {
	return mutation.NamedCell{Name: fmt.Sprint("q", name), Cell: mutation.Cell{Value: sorted.Key{N: uint64(v)}}}
}

func TestReplacingAnItemOpensFewSets(t *testing.T) {
	const items = 5000
	for name, answersOf := range map[string]func(row int) []mutation.NamedCell{
		"many values": func(row int) []mutation.NamedCell { return []mutation.NamedCell{answer(0, row), answer(0, items+row)} },
		"many names":  func(row int) []mutation.NamedCell { return []mutation.NamedCell{answer(row, 1), answer(row+1, 1)} },
		"a neighbour with many names": func(row int) []mutation.NamedCell {
			cells := []mutation.NamedCell{answer(0, 1)}
			for name := 1; name <= items && row == 6; name++ {
				cells = append(cells, answer(name, 1))
			}
			return cells
		},
	} {
		var ids sorted.Keys
		puts := field.Batch{IDs: &ids, Ops: make([]mutation.Op, items)}
		for i := range puts.Ops {
			puts.Ops[i] = mutation.Op{Kind: mutation.Put, ID: sorted.Key{N: uint64(i)}, Named: answersOf(i)}
			row, _ := ids.Add(nil, puts.Ops[i].ID)
			puts.Writes = append(puts.Writes, field.Write{Op: &puts.Ops[i], Row: row, NewRow: true})
		}
		g := &group{def: &field.Def{Name: "q", Kind: Kind, Type: value.Int}}
		require.NoError(t, g.Apply(new(index.Edit), puts), name)

		e := editor{group: g, edit: new(index.Edit)}
		again := field.Batch{IDs: &ids, Ops: puts.Ops[7:8], Writes: []field.Write{{Op: &puts.Ops[7], Row: 7}}}
		require.NoError(t, e.apply(again), name)
		assert.Less(t, e.setsOpened, 40, name)
		assert.Equal(t, 2*items, g.Cells(), name)
	}
}
