package sorted

import (
	"slices"
	"strings"

	"github.com/shortlist/shortlist/index"
)

// load fills an empty order with rows that are already in sequence.
func (o Order) load(rows []uint32) {
	e := new(index.Edit)
	var bound Position
	for part := range slices.Chunk(rows, maxChapterBlocks*maxBlockRows) {
		blocks := make([]block, 0, (len(part)-1)/maxBlockRows+1)
		for blockRows := range slices.Chunk(part, maxBlockRows) {
			if blockRows[0] != rows[0] {
				bound = o.bound(blockRows[0])
			}
			blocks = append(blocks, newBlock(e, bound, slices.Clone(blockRows)))
		}
		o.tree.put(e, newChapter(e, blocks))
	}
}

// bound returns a row's position with a string of its own, which keeps no column page alive.
func (o Order) bound(row uint32) Position {
	p := o.Position(row)
	p.Key.S = strings.Clone(p.Key.S)
	return p
}

// insert places a row at its position, which is what the columns already say of it.
func (o Order) insert(e *index.Edit, row uint32, p Position) {
	c := o.tree.editChapter(e, p)
	i := c.holder(p)
	rows := c.blocks[i].Rows
	at := o.search(rows, p)
	switch {
	case len(rows) < maxBlockRows:
		c.editRows(e, i, func(b *Block) {
			*b = Block{Rows: slices.Insert(b.Rows, at, row), First: min(b.First, row), Last: max(b.Last, row)}
		})
		return
	case at == len(rows) && i == len(c.blocks)-1 && c == o.tree.last:
		// Ids and times mostly rise. Splitting in the middle would leave every block half empty.
		c.blocks = append(c.blocks, newBlock(e, o.bound(row), []uint32{row}))
	default:
		o.reblock(e, c, i, 1, slices.Concat(rows[:at], []uint32{row}, rows[at:]))
	}
	o.tree.settle(e, c)
}

// reblock replaces n blocks from place i with one or two that hold the rows.
func (o Order) reblock(e *index.Edit, c *chapter, i, n int, rows []uint32) {
	bound := c.blocks[i].bound
	if len(rows) <= maxBlockRows {
		c.blocks = slices.Replace(c.blocks, i, i+n, newBlock(e, bound, rows))
		return
	}
	lower, upper := slices.Clone(rows[:len(rows)/2]), slices.Clone(rows[len(rows)/2:])
	c.blocks = slices.Replace(c.blocks, i, i+n, newBlock(e, bound, lower), newBlock(e, o.bound(upper[0]), upper))
}

// remove takes a row out of its position. Blocks and chapters under a quarter full join a neighbour.
func (o Order) remove(e *index.Edit, row uint32, p Position) {
	c := o.tree.editChapter(e, p)
	i := c.holder(p)
	c.editRows(e, i, func(b *Block) {
		// A linear search of the block beats a binary one that must fetch each row's score.
		at := slices.Index(b.Rows, row)
		b.Rows = slices.Delete(b.Rows, at, at+1)
	})
	if len(c.blocks[i].Rows) >= maxBlockRows/4 {
		return
	}
	if small := c.item(); len(c.blocks) < maxChapterBlocks/4 && small.bound != (Position{}) {
		o.tree.edit(e).Delete(small)
		o.tree.findLast()
		c = o.tree.editChapter(e, small.bound)
		i += len(c.blocks)
		c.blocks = append(c.blocks, small.chapter.blocks...)
	}
	if len(c.blocks) > 1 {
		i = max(i-1, 0)
		o.reblock(e, c, i, 2, slices.Concat(c.blocks[i].Rows, c.blocks[i+1].Rows))
	}
	o.tree.settle(e, c)
}
