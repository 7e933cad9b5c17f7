package score

import (
	"context"

	"github.com/shortlist/shortlist/engine/internal/bulk"
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/mutation"
	"github.com/shortlist/shortlist/sorted"
)

type builder struct {
	def      *field.Def
	newIndex IndexMaker
	scores   bulk.Numbers
	ends     bulk.Ends
}

// NewBuilder implements [field.Indexer].
func (newIndex IndexMaker) NewBuilder(def *field.Def, _ int) field.Builder {
	return &builder{def: def, newIndex: newIndex}
}

func (b *builder) Add(cells []mutation.Cell, _ []mutation.NamedCell) error {
	for i := range cells {
		b.scores.Append(cells[i].Value.N)
	}
	b.ends.Add(b.scores.Len())
	return nil
}

func (b *builder) Build(_ context.Context, ids *sorted.Keys, items []uint32) (field.Index, error) {
	set := sorted.SetFrom(ids, func(row uint32) (uint64, bool) {
		start, end := b.ends.Bounds(items[row])
		if start == end {
			return 0, false
		}
		return b.scores.At(start), true
	})
	return b.newIndex(b.def, set), nil
}
