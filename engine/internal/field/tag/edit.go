package tag

import (
	"encoding/binary"
	"slices"

	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/mutation"
	"github.com/shortlist/shortlist/index"
)

func (x *tagIndex) Clone() field.Index { return new(*x) }

func (x *tagIndex) Apply(edit *index.Edit, batch field.Batch) error {
	for _, w := range batch.Writes {
		if w.Kind != mutation.Set {
			x.replace(edit, w, w.CellsOf(batch.Position))
		}
	}
	return nil
}

// replace gives a row the values in some cells, and no others.
func (x *tagIndex) replace(edit *index.Edit, w field.Write, cells []mutation.Cell) {
	var beforeSpace, afterSpace [8]uint32 // most rows have few values, which then stay on the stack
	before := beforeSpace[:0]
	if !w.NewRow {
		before = x.appendCodesOf(before, w.Row)
	}
	if len(before) == 1 && len(cells) == 1 && x.postings.Values.Key(before[0]) == cells[0].Value {
		return
	}

	after := afterSpace[:0]
	for _, cell := range cells {
		code, _ := x.postings.Values.Add(edit, cell.Value)
		after = append(after, code)
	}
	slices.Sort(after)
	after = slices.Compact(after)

	for _, code := range after {
		if _, had := slices.BinarySearch(before, code); !had {
			x.postings.Add(edit, code, w.Row)
			if !x.multiValued {
				x.postings.PreferDense(edit, code)
			}
		}
	}
	for _, code := range before {
		if _, kept := slices.BinarySearch(after, code); !kept {
			x.postings.Remove(edit, code, w.Row)
		}
	}
	if len(after) > 0 {
		x.members.Add(edit, w.Row)
	} else {
		x.members.Remove(edit, w.Row)
	}
	x.setForward(edit, w.Row, after)
}

// setForward records a row's ascending codes in the forward index.
func (x *tagIndex) setForward(edit *index.Edit, row uint32, codes []uint32) {
	switch {
	case x.multiValued:
		list := make([]byte, 0, 32)
		for _, code := range codes {
			list = binary.AppendUvarint(list, uint64(code))
		}
		x.lists.Set(edit, row, string(list))
	case len(codes) == 0:
		x.column.Set(edit, row, 0)
	default:
		x.column.Set(edit, row, uint64(codes[0])+1)
	}
}
