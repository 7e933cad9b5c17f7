package dynamic

import (
	"slices"

	"github.com/shortlist/shortlist/index"
)

// A rowNames says under which names a row may have values, so that replacing an item need not look under
// them all.
//
// A list for every row would cost nearly as much memory as the values do. But neighbouring rows usually have
// the same few names, as the respondents of one survey do. So a block of rows shares one list, which may have
// names that a row lacks. Only a row that would make that list long has one of its own.
type rowNames struct {
	shared numberLists // by block
	own    numberLists // by row
}

const (
	blockRows = 32
	// maxShared is the most names in a shared list, and so the most that a write looks under in vain.
	maxShared = 128
)

// appendNumbers appends the numbers of all of a row's names, and perhaps of others. They may repeat.
func (r *rowNames) appendNumbers(dst []uint32, row uint32) []uint32 {
	dst = r.shared.appendNumbers(dst, row/blockRows)
	return r.own.appendNumbers(dst, row)
}

// set records the numbers of a row's names, which it may overwrite.
func (r *rowNames) set(edit *index.Edit, row uint32, numbers []uint32) {
	var space [maxShared]uint32
	union := append(r.shared.appendNumbers(space[:0], row/blockRows), numbers...)
	slices.Sort(union)
	union = slices.Compact(union)
	if len(union) > maxShared {
		r.own.set(edit, row, numbers)
		return
	}
	r.shared.set(edit, row/blockRows, union)
	r.own.set(edit, row, nil)
}

func (r *rowNames) bytes() int { return r.shared.lists.Bytes() + r.own.lists.Bytes() }

// rowNamesOf returns the names of so many rows, given the rows of each name.
func rowNamesOf(rows int, rowsByName []index.Set) rowNames {
	var r rowNames
	blocks := (rows + blockRows - 1) / blockRows
	r.shared = numberListsOf(blocks, len(rowsByName), func(dst []uint32, number int) []uint32 {
		dst = rowsByName[number].AppendRows(dst)
		for i := range dst {
			dst[i] /= blockRows
		}
		return dst
	})

	// The rows of a block with too many names get lists of their own instead.
	edit := new(index.Edit)
	crowded := make([]bool, blocks)
	var numbers []uint32
	for block := range uint32(blocks) {
		numbers = r.shared.appendNumbers(numbers[:0], block)
		if len(numbers) > maxShared {
			crowded[block] = true
			r.shared.set(edit, block, nil)
		}
	}
	if slices.Contains(crowded, true) {
		r.own = numberListsOf(rows, len(rowsByName), func(dst []uint32, number int) []uint32 {
			dst = rowsByName[number].AppendRows(dst)
			return slices.DeleteFunc(dst, func(row uint32) bool { return !crowded[row/blockRows] })
		})
	}
	return r
}
