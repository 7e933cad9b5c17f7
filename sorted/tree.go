package sorted

import (
	"slices"
	"strings"
	"unsafe"

	"github.com/google/btree"

	"github.com/shortlist/shortlist/index"
)

const (
	maxBlockRows = 512
	minBlockRows = maxBlockRows / 4
	treeDegree   = 16
)

// A tree is a B-tree of blocks. Invariants:
//   - An item's bound is at or before its block's rows, and after the rows of all earlier blocks.
//   - The first bound is the zero Position, so every position has a block. Only that block may be empty.
//   - Bounds are held by value. Clones of a B-tree share one comparator, so it cannot look at the
//     columns, which differ between versions.
type tree struct {
	blocks *btree.BTreeG[item] // nil until the first row
	owner  *index.Edit
}

type item struct {
	bound Position
	*block
}

type block struct {
	Block
	owner *index.Edit
}

func newBlock(e *index.Edit, rows []uint32) *block {
	b := &block{Block: Block{Rows: rows}, owner: e}
	if len(rows) > 0 {
		b.First, b.Last = slices.Min(rows), slices.Max(rows)
	}
	return b
}

func newBlocks() *btree.BTreeG[item] {
	return btree.NewG(treeDegree, func(a, b item) bool { return a.bound.before(b.bound) })
}

// holder returns the item whose block holds p, or would.
func (t *tree) holder(p Position) (found item) {
	t.blocks.DescendLessOrEqual(item{bound: p}, func(at item) bool {
		found = at
		return false
	})
	return found
}

// edit returns the B-tree for writing.
func (t *tree) edit(e *index.Edit) *btree.BTreeG[item] {
	if t.owner != e {
		t.blocks, t.owner = t.blocks.Clone(), e
	}
	return t.blocks
}

// editBlock returns the holder of p with a block that e may change in place.
func (t *tree) editBlock(e *index.Edit, p Position) item {
	if t.blocks == nil {
		t.blocks, t.owner = newBlocks(), e
		t.blocks.ReplaceOrInsert(item{block: newBlock(e, nil)})
	}
	at := t.holder(p)
	if at.owner != e {
		at.block = &block{Block: at.Block, owner: e}
		at.Rows = append(make([]uint32, 0, min(len(at.Rows)+8, maxBlockRows)), at.Rows...)
		t.edit(e).ReplaceOrInsert(at)
	}
	return at
}

func (t *tree) bytes() int {
	bytes := 0
	if t.blocks != nil {
		t.blocks.Ascend(func(at item) bool {
			bytes += int(2*unsafe.Sizeof(at)+unsafe.Sizeof(*at.block)) + 4*cap(at.Rows)
			return true
		})
	}
	return bytes
}

// load fills an empty order with rows that are already in sequence.
func (o Order) load(rows []uint32) {
	if len(rows) == 0 {
		return
	}
	o.tree.blocks = newBlocks()
	// Last block first: the B-tree wastes half its memory when filled in ascending order.
	for start := (len(rows) - 1) / maxBlockRows * maxBlockRows; start >= 0; start -= maxBlockRows {
		at := item{block: newBlock(nil, slices.Clone(rows[start:min(start+maxBlockRows, len(rows))]))}
		if start > 0 {
			at.bound = o.bound(rows[start])
		}
		o.tree.blocks.ReplaceOrInsert(at)
	}
}

// bound returns a row's position with a string of its own, which keeps no column page alive.
func (o Order) bound(row uint32) Position {
	p := o.position(row)
	p.Key.S = strings.Clone(p.Key.S)
	return p
}

// insert places a row whose score and key are already in the columns.
func (o Order) insert(e *index.Edit, row uint32) {
	p := o.position(row)
	at := o.tree.editBlock(e, p)
	i := o.search(at.Rows, p)
	if len(at.Rows) == maxBlockRows {
		if last, _ := o.tree.blocks.Max(); i == maxBlockRows && last.block == at.block {
			// Ids and times mostly rise. Splitting in the middle would leave every block half empty.
			o.tree.edit(e).ReplaceOrInsert(item{o.bound(row), newBlock(e, []uint32{row})})
			return
		}
		o.split(e, at)
		o.insert(e, row)
		return
	}
	if len(at.Rows) == 0 {
		at.First, at.Last = row, row
	}
	at.Block = Block{Rows: slices.Insert(at.Rows, i, row), First: min(at.First, row), Last: max(at.Last, row)}
}

// split halves a block that e owns.
func (o Order) split(e *index.Edit, at item) {
	half := len(at.Rows) / 2
	upper := newBlock(e, slices.Clone(at.Rows[half:]))
	*at.block = *newBlock(e, slices.Clone(at.Rows[:half]))
	o.tree.edit(e).ReplaceOrInsert(item{o.bound(upper.Rows[0]), upper})
}

// remove takes out a row whose score and key are still in the columns.
func (o Order) remove(e *index.Edit, row uint32) {
	at := o.tree.editBlock(e, o.position(row))
	// A linear search of the block beats a binary one that must fetch each row's score.
	i := slices.Index(at.Rows, row)
	at.Rows = slices.Delete(at.Rows, i, i+1)
	if len(at.Rows) >= minBlockRows || at.bound == (Position{}) {
		return
	}
	o.tree.edit(e).Delete(at)
	previous := o.tree.editBlock(e, at.bound)
	*previous.block = *newBlock(e, slices.Concat(previous.Rows, at.Rows))
	if len(previous.Rows) > maxBlockRows {
		o.split(e, previous)
	}
}
