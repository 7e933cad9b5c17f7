package sorted

import (
	"math"
	"slices"
	"unsafe"

	"github.com/google/btree"

	"github.com/shortlist/shortlist/index"
)

const (
	maxBlockRows     = 512
	maxChapterBlocks = 32
	treeDegree       = 16
)

// A tree is a B-tree of chapters, each a slice of blocks, each a slice of rows. A step in the B-tree
// costs as much as testing dozens of rows, and it keeps no counts; chapters make such steps rare and
// let 16,000 rows be counted or skipped at once. Invariants:
//   - A block's bound is at or before its rows, and after the rows of all earlier blocks.
//   - The first bound is the zero Position, so every position has a block.
//   - A chapter has at least one block, and its bound is that block's.
//   - Bounds are held by value. Clones of a B-tree share one comparator, so it cannot look at the
//     columns, which differ between versions.
type tree struct {
	chapters *btree.BTreeG[item] // nil until the first row
	last     *chapter            // where most writes and descending walks begin
	owner    *index.Edit
}

type item struct {
	bound   Position
	chapter *chapter
}

type chapter struct {
	blocks []block
	Summary
	owner *index.Edit
}

type block struct {
	bound Position
	Block
	owner *index.Edit
}

func newBlock(e *index.Edit, bound Position, rows []uint32) block {
	b := block{bound: bound, Block: Block{Rows: rows, First: math.MaxUint32}, owner: e}
	for _, row := range rows {
		b.First, b.Last = min(b.First, row), max(b.Last, row)
	}
	return b
}

func newChapter(e *index.Edit, blocks []block) *chapter {
	c := &chapter{blocks: blocks, owner: e}
	c.summarize()
	return c
}

func (c *chapter) summarize() {
	c.Summary = Summary{First: math.MaxUint32}
	for i := range c.blocks {
		c.add(c.blocks[i].summary())
	}
}

func (c *chapter) item() item { return item{c.blocks[0].bound, c} }

// holder returns the place of the block that holds p, or would.
func (c *chapter) holder(p Position) int {
	low, high := 0, len(c.blocks)-1
	for low < high {
		if middle := (low + high + 1) / 2; p.before(c.blocks[middle].bound) {
			high = middle - 1
		} else {
			low = middle
		}
	}
	return low
}

// holder returns the chapter that holds p, or would.
func (t *tree) holder(p Position) *chapter {
	found := t.last
	if p.before(found.blocks[0].bound) {
		t.chapters.DescendLessOrEqual(item{bound: p}, func(at item) bool {
			found = at.chapter
			return false
		})
	}
	return found
}

// edit returns the B-tree for writing.
func (t *tree) edit(e *index.Edit) *btree.BTreeG[item] {
	switch {
	case t.chapters == nil:
		t.chapters = btree.NewG(treeDegree, func(a, b item) bool { return a.bound.before(b.bound) })
	case t.owner != e:
		// Clone writes to its receiver, so it is given a copy: two writers may start from one version.
		t.chapters = new(*t.chapters).Clone()
	}
	t.owner = e
	return t.chapters
}

// put adds a chapter, or replaces the one with its bound.
func (t *tree) put(e *index.Edit, c *chapter) {
	t.edit(e).ReplaceOrInsert(c.item())
	t.findLast()
}

func (t *tree) findLast() {
	last, _ := t.chapters.Max()
	t.last = last.chapter
}

// editChapter returns the holder of p as a chapter that e may change in place.
func (t *tree) editChapter(e *index.Edit, p Position) *chapter {
	if t.chapters == nil {
		t.put(e, newChapter(e, []block{newBlock(e, Position{}, nil)}))
	}
	c := t.holder(p)
	if c.owner != e {
		c = &chapter{blocks: slices.Clone(c.blocks), Summary: c.Summary, owner: e}
		t.put(e, c)
	}
	return c
}

// editRows lets change alter the rows of block i in place, and keeps the summary true.
func (c *chapter) editRows(e *index.Edit, i int, change func(*Block)) {
	b := &c.blocks[i]
	if b.owner != e {
		b.Rows, b.owner = append(make([]uint32, 0, min(len(b.Rows)+1, maxBlockRows)), b.Rows...), e
	}
	before := b.summary()
	c.Rows, c.Scattered = c.Rows-before.Rows, c.Scattered-before.Scattered
	change(&b.Block)
	c.add(b.summary())
}

// settle sums up a chapter whose blocks have changed, and halves it if they are too many.
func (t *tree) settle(e *index.Edit, c *chapter) {
	if len(c.blocks) > maxChapterBlocks {
		half := len(c.blocks) / 2
		t.put(e, newChapter(e, slices.Clone(c.blocks[half:])))
		c.blocks = slices.Clone(c.blocks[:half])
	}
	c.summarize()
}

func (t *tree) bytes() int {
	bytes := 0
	if t.chapters != nil {
		t.chapters.Ascend(func(at item) bool {
			bytes += int(2*unsafe.Sizeof(at)+unsafe.Sizeof(chapter{})) + cap(at.chapter.blocks)*int(unsafe.Sizeof(block{}))
			for _, b := range at.chapter.blocks {
				bytes += 4 * cap(b.Rows)
			}
			return true
		})
	}
	return bytes
}
