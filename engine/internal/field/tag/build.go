package tag

import (
	"context"
	"slices"

	"github.com/shortlist/shortlist/engine/internal/bulk"
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/mutation"
	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

type builder struct {
	def        *field.Def
	dictionary bulk.Dictionary
	counts     []int        // by code in dictionary
	codes      bulk.Numbers // item by item
	ends       bulk.Ends
}

func (b *builder) Add(cells []mutation.Cell, _ []mutation.NamedCell) error {
	for i := range cells {
		code := b.dictionary.Code(cells[i].Value)
		if int(code) == len(b.counts) {
			b.counts = append(b.counts, 0)
		}
		b.counts[code]++
		b.codes.Append(uint64(code))
	}
	b.ends.Add(b.codes.Len())
	return nil
}

func (b *builder) Build(_ context.Context, _ *sorted.Keys, items []uint32) (field.Index, error) {
	byCode := b.invert(items)
	all, codes := b.dictionary.Sorted()
	values := all[:0]
	sets := make([]index.Set, 0, len(all))
	for i, code := range codes {
		if byCode[code].Len() > 0 { // Its items may all have been replaced by later ones.
			values = append(values, all[i])
			sets = append(sets, byCode[code])
		}
	}
	return load(b.def, len(items), values, sets)
}

// invert returns the set of each code. The rows of a common value go straight into a bitmap, which takes
// less memory than a list of them.
func (b *builder) invert(items []uint32) []index.Set {
	const rowsPerListedRow = 32
	bitmaps := make([]*index.Scratch, len(b.counts))
	for code, count := range b.counts {
		if count > max(1024, len(items)/rowsPerListedRow) {
			bitmaps[code] = new(index.Scratch)
			b.counts[code] = 0
		}
	}
	lists := bulk.EmptyLists(b.counts)
	for row, item := range items {
		start, end := b.ends.Bounds(item)
		for i := start; i < end; i++ {
			code := b.codes.At(i)
			if bitmap := bitmaps[code]; bitmap != nil {
				bitmap.AddRows([]uint32{uint32(row)})
			} else {
				lists[code] = append(lists[code], uint32(row))
			}
		}
	}
	sets := make([]index.Set, len(lists))
	for code, bitmap := range bitmaps {
		if bitmap != nil {
			sets[code] = bitmap.Take()
		} else {
			sets[code] = index.Of(slices.Compact(lists[code]))
		}
	}
	return sets
}
