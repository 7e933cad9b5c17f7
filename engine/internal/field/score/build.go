package score

import (
	"context"

	"github.com/shortlist/shortlist/engine/internal/bulk"
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/mutation"
	"github.com/shortlist/shortlist/sorted"
)

type builder struct {
	def    *field.Def
	column bulk.Column[uint64]
}

func (b *builder) Add(cells []mutation.Cell, _ []mutation.NamedCell) error {
	for i := range cells {
		b.column.Values.Append(cells[i].Value.N)
	}
	b.column.EndItem()
	return nil
}

func (b *builder) Build(_ context.Context, ids *sorted.Keys, items []uint32) (field.Index, error) {
	rows := make([]uint32, 0, b.column.Values.Len())
	scores := make([]uint64, 0, b.column.Values.Len())
	for row, item := range items {
		if score, found := b.column.First(item); found {
			rows = append(rows, uint32(row))
			scores = append(scores, score)
		}
	}
	return load(b.def, ids, rows, scores)
}

// load returns the index in which rows[i] has scores[i].
func load(def *field.Def, ids *sorted.Keys, rows []uint32, scores []uint64) (field.Index, error) {
	set, err := sorted.Load(ids, rows, scores)
	if err != nil {
		return nil, err
	}
	return newIndex(def, set), nil
}
