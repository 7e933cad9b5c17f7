package sorted

import (
	"cmp"
	"slices"
	"strings"

	"github.com/shortlist/shortlist/index"
)

// load fills an empty order with so many rows. fill must set dst to the rows from a position in the order on.
func (o Order) load(rows int, fill func(dst []uint32, from int)) {
	const groupRows = maxGroupBlocks * maxBlockRows
	e := new(index.Edit)
	var bound Position // the first block's is the zero Position
	for start := 0; start < rows; start += groupRows {
		end := min(start+groupRows, rows)
		blocks := make([]*block, 0, (end-start-1)/maxBlockRows+1)
		for from := start; from < end; from += maxBlockRows {
			blockRows := make([]uint32, min(maxBlockRows, end-from))
			fill(blockRows, from)
			if from > 0 {
				bound = o.bound(blockRows[0])
			}
			blocks = append(blocks, newBlock(e, bound, blockRows))
		}
		o.tree.put(e, newGroup(e, blocks))
	}
	o.cutBins()
}

// loadRows is load for rows that are at hand in order. It does not keep the slice.
func (o Order) loadRows(rows []uint32) {
	o.load(len(rows), func(dst []uint32, from int) { copy(dst, rows[from:]) })
}

// bound returns a row's position for use as the bound of a block. It copies the key's string, which
// would otherwise keep a whole block of the column's strings in memory.
func (o Order) bound(row uint32) Position {
	p := o.Position(row)
	p.Key.S = strings.Clone(p.Key.S)
	return p
}

// insert adds a row to the order. The columns must already give the row the position p.
func (o Order) insert(e *index.Edit, row uint32, p Position) {
	o.tree.bins.place(e, row, p)
	g := o.tree.editGroup(e, p)
	i := g.findBlock(p)
	rows := g.blocks[i].Rows
	at := o.searchRow(rows, row, p.Score)
	if len(rows) < maxBlockRows {
		g.editRows(e, i, func(b *Block) {
			b.Rows = slices.Insert(b.Rows, at, row)
			b.First, b.Last = min(b.First, row), max(b.Last, row)
		})
		return
	}
	if at == len(rows) && o.tree.isLastBlock(g, i) {
		// Ids and times mostly rise. Splitting in the middle would leave every block half empty.
		g.blocks = append(g.blocks, newBlock(e, o.bound(row), []uint32{row}))
	} else {
		o.replaceBlocks(e, g, i, 1, slices.Concat(rows[:at], []uint32{row}, rows[at:]))
	}
	o.tree.rebalance(e, g)
	o.keepBinsEven(p)
}

// searchRow is [Order.search] for the position of a row with a score. Each read of a column is likely to miss
// the cache. So it reads no key if the rows tell their order, and no score once it is among ties.
func (o Order) searchRow(rows []uint32, row uint32, score uint64) int {
	low, high := 0, len(rows)
	var tieBelow, tieAbove bool
	middle := high - 1 // new ids and times mostly come last
	for low < high {
		order := 0
		if !tieBelow || !tieAbove {
			order = cmp.Compare(o.score(rows[middle]), score)
		}
		tied := order == 0
		if order < 0 || tied && o.keys.Compare(rows[middle], row) < 0 {
			low = middle + 1
			tieBelow = tied
		} else {
			high = middle
			tieAbove = tied
		}
		middle = (low + high) / 2
	}
	return low
}

// replaceBlocks replaces the n blocks from index i with one that holds the rows, or with two if they
// do not fit in one. It takes ownership of rows.
func (o Order) replaceBlocks(e *index.Edit, g *group, i, n int, rows []uint32) {
	bound := g.blocks[i].bound
	if len(rows) <= maxBlockRows {
		g.blocks = slices.Replace(g.blocks, i, i+n, newBlock(e, bound, rows))
		return
	}
	lower, upper := slices.Clone(rows[:len(rows)/2]), slices.Clone(rows[len(rows)/2:])
	g.blocks = slices.Replace(g.blocks, i, i+n, newBlock(e, bound, lower), newBlock(e, o.bound(upper[0]), upper))
}

// remove takes a row, which is at position p, out of the order. If that leaves its block too small, the
// block is merged with a neighbour, and so is its group if that is too small as well.
func (o Order) remove(e *index.Edit, row uint32, p Position) {
	g := o.tree.editGroup(e, p)
	i := g.findBlock(p)
	g.editRows(e, i, func(b *Block) {
		// A linear search of the block beats a binary one that must fetch each row's score.
		at := slices.Index(b.Rows, row)
		b.Rows = slices.Delete(b.Rows, at, at+1)
	})
	if len(g.blocks[i].Rows) >= minBlockRows {
		return
	}
	small := g.item()
	isFirstGroup := small.bound == Position{}
	if len(g.blocks) < minGroupBlocks && !isFirstGroup {
		// Once the group is deleted, its bound belongs in the previous group, which takes its blocks.
		o.tree.edit(e).Delete(small)
		o.tree.findLast()
		g = o.tree.editGroup(e, small.bound)
		i += len(g.blocks)
		g.blocks = append(g.blocks, small.group.blocks...)
	}
	if len(g.blocks) > 1 {
		i = max(i-1, 0) // merge with the previous block, or with the next if there is none
		o.replaceBlocks(e, g, i, 2, slices.Concat(g.blocks[i].Rows, g.blocks[i+1].Rows))
	}
	o.tree.rebalance(e, g)
	o.keepBinsEven(p)
}
