package field

import (
	"github.com/shortlist/shortlist/engine/internal/mutation"
	"github.com/shortlist/shortlist/sorted"
)

// These serve a kind that is built on another, and gives that one other keys.

// Translate returns a batch's puts and deletions, with other keys for the field and none for the rest.
func (b Batch) Translate(keyFor func(sorted.Key) sorted.Key) Batch {
	writes := b.Writes
	b.Writes = nil
	for _, w := range writes {
		if w.Kind == mutation.Set {
			continue
		}
		w.Op = &mutation.Op{Kind: w.Kind, ID: w.ID, Cells: TranslateCells(w.CellsOf(b.Position), keyFor)}
		b.Writes = append(b.Writes, w)
	}
	return b
}

// TranslateCells returns a copy of some cells with other keys.
func TranslateCells(cells []mutation.Cell, keyFor func(sorted.Key) sorted.Key) (translated []mutation.Cell) {
	for _, cell := range cells {
		translated = append(translated, mutation.Cell{Field: cell.Field, Value: keyFor(cell.Value)})
	}
	return translated
}
