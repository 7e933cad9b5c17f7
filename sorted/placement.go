package sorted

import "sort"

// This file chooses the row for a new key.
//
// Neighbouring keys mostly have neighbouring scores, as ids have times. The rows of a block then lie
// close together, which lets queries skip whole blocks. One row far from its neighbours widens its
// block's range and prevents that. The rules are therefore:
//
//   - A key that comes back takes its old row.
//   - Any other integer takes the free row nearest its neighbour's, if that is nearer than a new row.
//   - Other keys take new rows. Random keys have no neighbours worth staying near, and new rows at
//     least keep them in order of arrival.
//   - Once the free rows outnumber the keys, any free row is taken, which bounds the space.

// rowFor allocates the row for a key that has none. The caller must remove the row from k.free.
func (k *Keys) rowFor(key Key) uint32 {
	afterOrdered := k.ordered == 0 || key.Compare(k.Key(k.ordered-1)) > 0
	if !afterOrdered && k.free.Len() > 0 {
		// The key has no row, so an ordered row that still holds it must be its old, free one.
		old, found := sort.Find(int(k.ordered), func(row int) int { return key.Compare(k.Key(uint32(row))) })
		if found {
			return uint32(old)
		}
	}
	row, reused := k.freeRowNear(key)
	if !reused && k.free.Len() > k.Len() {
		for !k.free.Contains(k.nextFree) {
			k.nextFree = (k.nextFree + 1) % k.rows
		}
		row = k.nextFree
		reused = true
	}
	if reused {
		k.ordered = min(k.ordered, row)
		return row
	}
	if afterOrdered && k.ordered == k.rows {
		k.ordered++
	}
	k.rows++
	return k.rows - 1
}

// freeRowNear looks for a free row near that of an integer key's neighbour. It searches within a
// distance that doubles, until a new row would be as near.
func (k *Keys) freeRowNear(key Key) (row uint32, found bool) {
	const firstDistance = 8
	if key.S != "" || k.free.Len() == 0 {
		return 0, false
	}
	p := Position{Key: key}
	g := k.tree.findGroup(p)
	blockIndex := g.findBlock(p)
	rows := g.blocks[blockIndex].Rows
	i := k.Order().search(rows, p)
	afterAllKeys := i == len(rows) && k.tree.isLastBlock(g, blockIndex)
	if len(rows) == 0 || afterAllKeys {
		return 0, false
	}
	neighbour := rows[min(i, len(rows)-1)]
	var space [64]uint32
	// The distance becomes 0 if it overflows.
	for distance := uint32(firstDistance); distance > 0 && distance < k.rows-neighbour; distance *= 2 {
		free := k.free.AppendBetween(space[:0], neighbour-min(neighbour, distance), neighbour+distance)
		if len(free) > 0 {
			return free[len(free)/2], true
		}
	}
	return 0, false
}
