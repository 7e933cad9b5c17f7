package sorted

import "sort"

// Neighbouring keys mostly have neighbouring scores, as ids have times, and queries skip whole blocks
// of rows on the strength of that. One row far from its neighbours spoils its block. So:
//
//   - A key that comes back takes its old row.
//   - Another integer takes the free row nearest its neighbour's, if that is nearer than a new one.
//   - Other keys take new rows. Random ones have no neighbours to keep, but arrive in order of time.
//   - Any free row will do once those outnumber the keys, which bounds the space.

// rowFor chooses the row for a key that has none.
func (k *Keys) rowFor(key Key) uint32 {
	last := k.ordered == 0 || key.Compare(k.Key(k.ordered-1)) > 0
	if !last && k.free.Len() > 0 {
		// A key that is found among the ordered rows has been removed, or it would have a row.
		if old, found := sort.Find(int(k.ordered), func(row int) int { return key.Compare(k.Key(uint32(row))) }); found {
			return uint32(old)
		}
	}
	row, reused := k.freeRowNear(key)
	if !reused && k.free.Len() > k.Len() {
		for !k.free.Contains(k.sweep) {
			k.sweep = (k.sweep + 1) % k.rows
		}
		row, reused = k.sweep, true
	}
	if reused {
		k.ordered = min(k.ordered, row)
		return row
	}
	if last && k.ordered == k.rows {
		k.ordered++
	}
	k.rows++
	return k.rows - 1
}

func (k *Keys) freeRowNear(key Key) (row uint32, found bool) {
	if key.S != "" || k.free.Len() == 0 {
		return 0, false
	}
	p := Position{Key: key}
	c := k.tree.holder(p)
	place := c.holder(p)
	rows := c.blocks[place].Rows
	i := k.Order().search(rows, p)
	if len(rows) == 0 || i == len(rows) && c == k.tree.last && place == len(c.blocks)-1 {
		return 0, false // it comes after all the others
	}
	beside := rows[min(i, len(rows)-1)]
	var space [64]uint32
	for reach := uint32(8); reach > 0 && reach < k.rows-beside; reach *= 2 {
		if free := k.free.AppendBetween(space[:0], beside-min(beside, reach), beside+reach); len(free) > 0 {
			return free[len(free)/2], true
		}
	}
	return 0, false
}
