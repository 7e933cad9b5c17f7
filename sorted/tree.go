package sorted

import (
	"math"
	"slices"
	"unsafe"

	"github.com/google/btree"

	"github.com/shortlist/shortlist/index"
)

const (
	maxBlockRows   = 512
	maxGroupBlocks = 32
	treeDegree     = 6 // low, because every write copies a path of nodes

	// A block or group that falls below a quarter of its maximum is merged with a neighbour.
	minBlockRows   = maxBlockRows / 4
	minGroupBlocks = maxGroupBlocks / 4
)

// A tree is a B-tree of groups. A group is a slice of blocks, and a block is a slice of rows.
//
// Groups exist because a step in the B-tree costs as much as testing dozens of rows, and the B-tree
// keeps no counts. They make such steps rare, and let 16,000 rows be counted or skipped at once.
//
// Each block has a bound, which is the lowest position that belongs in it. Invariants:
//   - A block's bound is at or before its rows, and after the rows of all earlier blocks.
//   - The first bound is the zero Position, so every position belongs in some block.
//   - A group has at least one block, and its bound is that of its first block.
//   - Bounds are held by value. Clones of a B-tree share one comparator, so it cannot look at the
//     columns, which differ between versions.
//
// The tree, each group and each block have an owner, which is the Edit that may change them in place.
// Any other Edit copies them first.
type tree struct {
	groups *btree.BTreeG[item] // nil until the first row
	last   *group              // the last group, where most writes and descending scans begin
	owner  *index.Edit
	bins   Bins
}

// An item is an entry of the B-tree: a group, under its bound.
type item struct {
	bound Position
	group *group
}

type group struct {
	blocks []*block
	Summary
	owner *index.Edit
}

type block struct {
	bound Position
	Block
	owner *index.Edit
}

// newBlock returns a block that takes ownership of rows.
func newBlock(e *index.Edit, bound Position, rows []uint32) *block {
	b := &block{bound: bound, Block: Block{Rows: rows, First: math.MaxUint32}, owner: e}
	for _, row := range rows {
		b.First, b.Last = min(b.First, row), max(b.Last, row)
	}
	return b
}

func newGroup(e *index.Edit, blocks []*block) *group {
	g := &group{blocks: blocks, owner: e}
	g.summarize()
	return g
}

func (g *group) summarize() {
	g.Summary = Summary{First: math.MaxUint32}
	for i := range g.blocks {
		g.add(g.blocks[i].summary())
	}
}

func (g *group) item() item { return item{g.blocks[0].bound, g} }

// findBlock returns the index of the block in which p belongs.
func (g *group) findBlock(p Position) int {
	low, high := 0, len(g.blocks)-1
	for low < high {
		middle := (low + high + 1) / 2
		if p.before(g.blocks[middle].bound) {
			high = middle - 1
		} else {
			low = middle
		}
	}
	return low
}

// findGroup returns the group in which p belongs. The tree must have a group.
func (t *tree) findGroup(p Position) *group {
	found := t.last
	if p.before(found.blocks[0].bound) {
		t.groups.DescendLessOrEqual(item{bound: p}, func(at item) bool {
			found = at.group
			return false
		})
	}
	return found
}

// isLastBlock reports whether block i of g is the last of the whole tree.
func (t *tree) isLastBlock(g *group, i int) bool { return g == t.last && i == len(g.blocks)-1 }

// edit returns the B-tree for writing.
func (t *tree) edit(e *index.Edit) *btree.BTreeG[item] {
	switch {
	case t.groups == nil:
		t.groups = btree.NewG(treeDegree, func(a, b item) bool { return a.bound.before(b.bound) })
	case t.owner != e:
		// Clone writes to its receiver, so it is given a copy: two writers may start from one version.
		t.groups = new(*t.groups).Clone()
	}
	t.owner = e
	return t.groups
}

// put adds a group, or replaces the one with its bound.
func (t *tree) put(e *index.Edit, g *group) {
	t.edit(e).ReplaceOrInsert(g.item())
	t.findLast()
}

func (t *tree) findLast() {
	last, _ := t.groups.Max()
	t.last = last.group
}

// editGroup returns the group in which p belongs, in a copy that e may change in place.
func (t *tree) editGroup(e *index.Edit, p Position) *group {
	if t.groups == nil {
		t.put(e, newGroup(e, []*block{newBlock(e, Position{}, nil)}))
	}
	g := t.findGroup(p)
	if g.owner != e {
		g = &group{blocks: slices.Clone(g.blocks), Summary: g.Summary, owner: e}
		t.put(e, g)
	}
	return g
}

// editRows calls change to alter block i in place, and updates the group's summary to match.
func (g *group) editRows(e *index.Edit, i int, change func(*Block)) {
	b := g.blocks[i]
	if b.owner != e {
		b = new(*b)
		g.blocks[i] = b
		b.Rows = slices.Clone(b.Rows) // Its size class nearly always leaves room for an insertion.
		b.owner = e
	}
	before := b.summary()
	g.Rows -= before.Rows
	g.Scattered -= before.Scattered
	change(&b.Block)
	g.add(b.summary())
}

// rebalance must follow any change to a group's list of blocks. It splits the group in half if the
// blocks are too many, and recomputes its summary.
func (t *tree) rebalance(e *index.Edit, g *group) {
	if len(g.blocks) > maxGroupBlocks {
		half := len(g.blocks) / 2
		t.put(e, newGroup(e, slices.Clone(g.blocks[half:])))
		g.blocks = slices.Clone(g.blocks[:half])
	}
	g.summarize()
}

func (t *tree) bytes() int {
	const (
		rowBytes   = 4
		itemBytes  = 2 * int(unsafe.Sizeof(item{})) // the nodes of a B-tree may be only half full
		groupBytes = int(unsafe.Sizeof(group{}))
		blockBytes = int(unsafe.Sizeof(block{}) + unsafe.Sizeof(&block{}))
	)
	if t.groups == nil {
		return 0
	}
	bytes := t.bins.numbers.Bytes() + len(t.bins.starts)*int(unsafe.Sizeof(Position{}))
	t.groups.Ascend(func(at item) bool {
		bytes += itemBytes + groupBytes + len(at.group.blocks)*blockBytes
		for _, b := range at.group.blocks {
			bytes += rowBytes * cap(b.Rows)
		}
		return true
	})
	return bytes
}
