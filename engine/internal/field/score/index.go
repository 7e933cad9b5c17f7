package score

import (
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/mutation"
	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

// A Storage keeps the rows that have a score in order of it. It is all of a [field.Index] but Clone and the
// reader, so any kind whose keys are single numbers can be built on it.
type Storage struct {
	Set sorted.Set
}

// A scoreIndex is the index of a number or a time.
type scoreIndex struct {
	Reader // of the storage's set
	Storage
}

func newIndex(def *field.Def, scores sorted.Set) field.Index {
	x := &scoreIndex{Storage: Storage{Set: scores}}
	x.Reader = NewReader(def, &x.Set)
	return x
}

func (x *scoreIndex) Clone() field.Index { return newIndex(x.def, x.Set) }

// Apply implements [field.Index].
func (s *Storage) Apply(edit *index.Edit, batch field.Batch) error {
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
			s.Set.Remove(edit, batch.IDs, w.Row)
		}
	}
	s.Set.PutAll(edit, batch.IDs, rows, scores)
	return nil
}

// Bytes implements [field.Index].
func (s *Storage) Bytes() int { return s.Set.Bytes() }
