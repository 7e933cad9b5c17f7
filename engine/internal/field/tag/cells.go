package tag

import (
	"slices"

	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

// A cellSet is a forward index whose memory follows the values given. It holds pairs of a row and a code,
// in order of row. The zero cellSet is empty.
type cellSet struct {
	keys sorted.Keys // the N of each has the row in its upper half, and the code in its lower
}

func cellKey(row, code uint32) sorted.Key { return sorted.Key{N: uint64(row)<<32 | uint64(code)} }

// cellsOf returns the set for the rows of each code.
func cellsOf(rowsByCode [][]uint32) cellSet {
	var cells []sorted.Key
	for code, rows := range rowsByCode {
		for _, row := range rows {
			cells = append(cells, cellKey(row, uint32(code)))
		}
	}
	slices.SortFunc(cells, sorted.Key.Compare)
	keys, _ := sorted.LoadKeys(cells) // they are distinct, and now ascend
	return cellSet{keys: keys}
}

// inUse reports whether the set has any cells. If so, it has all those of its field.
func (c *cellSet) inUse() bool { return c.keys.Len() > 0 }

func (c *cellSet) add(edit *index.Edit, row, code uint32) { c.keys.Add(edit, cellKey(row, code)) }

func (c *cellSet) remove(edit *index.Edit, row, code uint32) { c.keys.Remove(edit, cellKey(row, code)) }

// appendCodes appends the codes of a row, in ascending order.
func (c *cellSet) appendCodes(dst []uint32, row uint32) []uint32 {
	span := sorted.Span{}.From(sorted.Position{Key: cellKey(row, 0)}).Before(sorted.Position{Key: cellKey(row+1, 0)})
	c.keys.Order().Scan(span, false, func(b sorted.Block) bool {
		for _, cell := range b.Rows {
			dst = append(dst, uint32(c.keys.Key(cell).N))
		}
		return true
	})
	return dst
}
