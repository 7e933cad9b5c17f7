package score

import (
	"context"

	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/wire"
	"github.com/shortlist/shortlist/sorted"
)

// Write writes the scores in order, each as its rise from the one before, with the change in row.
func (s *Storage) Write(w *wire.Writer, ids *sorted.Keys) {
	w.Count(s.Set.Members().Len())
	var scores []uint64
	var previousScore uint64
	var previousRow int64
	s.Set.Order(ids).Scan(sorted.Span{}, false, func(b sorted.Block) bool {
		scores = s.Set.Gather(scores, b.Rows)
		for i, score := range scores {
			row := int64(w.Row(b.Rows[i]))
			w.Uint(score - previousScore)
			w.Int(row - previousRow)
			previousScore = score
			previousRow = row
		}
		return w.Continue()
	})
}

// Read implements [field.Indexer].
func (newIndex IndexMaker) Read(_ context.Context, def *field.Def, d *wire.Decoder, ids *sorted.Keys) (field.Index, error) {
	rows := make([]uint32, d.Count())
	scores := make([]uint64, len(rows))
	items := uint64(ids.Len())
	var score uint64
	var row int64
	for i := range rows {
		score += d.Uint()
		row += d.Int()
		if uint64(row) >= items {
			d.Fail(wire.ErrNoSuchRow)
			break
		}
		scores[i] = score
		rows[i] = uint32(row)
	}
	if err := d.Err(); err != nil {
		return nil, err
	}
	set, err := sorted.Load(ids, rows, scores)
	if err != nil {
		return nil, err
	}
	return newIndex(def, set), nil
}
