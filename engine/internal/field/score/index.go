package score

import (
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/mutation"
	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

// A scoreIndex keeps the rows that have a score in order of it.
type scoreIndex struct {
	Reader // of scores
	scores sorted.Set
}

func newIndex(def *field.Def, scores sorted.Set) *scoreIndex {
	x := &scoreIndex{scores: scores}
	x.Reader = NewReader(def, &x.scores)
	return x
}

func (x *scoreIndex) Clone() field.Index { return newIndex(x.def, x.scores) }

func (x *scoreIndex) Apply(edit *index.Edit, batch field.Batch) error {
	var rowSpace [4]uint32 // most batches are small, and then stay on the stack
	var scoreSpace [4]uint64
	rows, scores := rowSpace[:0], scoreSpace[:0]
	// A write that takes a score away comes before any other to its row, so the puts can all come last.
	for _, w := range batch.Writes {
		cells := w.CellsOf(batch.Position)
		if len(cells) > 0 {
			rows = append(rows, w.Row)
			scores = append(scores, cells[0].Value.N)
		} else if w.Kind != mutation.Set {
			x.scores.Remove(edit, batch.IDs, w.Row)
		}
	}
	x.scores.PutAll(edit, batch.IDs, rows, scores)
	return nil
}

func (x *scoreIndex) Bytes() int { return x.scores.Bytes() }
