package sorted

// This file finds the row of a key. Integers and hashes are mostly spread evenly, so both searches
// start by interpolation: they look first where an even spread would put the key.

const (
	// maxInterpolations is how many steps of a search interpolate before it falls back on bisection,
	// which bounds the cost when the keys are not spread evenly.
	maxInterpolations = 4
	// minNarrowedRows is the length below which a block is not worth narrowing before a binary search.
	minNarrowedRows = 16
	// maxScannedKeys is the number of keys up to which all are simply compared, as the two of a flag are.
	maxScannedKeys = 4
)

// Row returns the row of a key.
func (k *Keys) Row(key Key) (row uint32, found bool) {
	if k.tree.groups == nil {
		return 0, false
	}
	if k.rows <= maxScannedKeys {
		return k.scan(key)
	}
	if row, held, known := k.searchOrdered(key); known {
		if held && (k.free.Len() == 0 || !k.free.Contains(row)) {
			return row, true
		}
		if k.ordered == k.rows {
			return 0, false // the search covered every row
		}
	}
	p := Position{Key: key}
	g := k.tree.findGroup(p)
	rows := k.narrow(g.blocks[g.findBlock(p)].Rows, key.N)
	i := k.Order().search(rows, p)
	if i < len(rows) && k.Key(rows[i]) == key {
		return rows[i], true
	}
	return 0, false
}

// scan looks for a key in every row.
func (k *Keys) scan(key Key) (row uint32, found bool) {
	for row := range k.rows {
		if k.Key(row) == key && (k.free.Len() == 0 || !k.free.Contains(row)) {
			return row, true
		}
	}
	return 0, false
}

// searchOrdered looks for a key in the columns of the rows below k.ordered, without using the tree.
// If held is true, row has the key, though it may be a free row. The search compares only N, so it
// cannot tell when it ends at a key with the same N and another S. In that case known is false.
func (k *Keys) searchOrdered(key Key) (row uint32, held, known bool) {
	lowest := k.numbers.Get(0)
	guess := key.N - lowest // right if the keys are consecutive integers
	if guess < uint64(k.rows) && k.Key(uint32(guess)) == key {
		return uint32(guess), true, true
	}
	if k.ordered == 0 {
		return 0, false, true
	}
	low, high := uint32(0), k.ordered-1
	highest := k.numbers.Get(high)
	if key.N < lowest || key.N > highest {
		return 0, false, true
	}

	// Throughout, lowest is the N of row low, and highest is that of row high.
	for step := 0; lowest < key.N && key.N < highest; step++ {
		if high-low < 2 {
			return 0, false, true
		}
		row = low + (high-low)/2
		if step < maxInterpolations {
			fraction := float64(key.N-lowest) / float64(highest-lowest)
			row = low + 1 + uint32(fraction*float64(high-low-2)+0.5)
		}
		if n := k.numbers.Get(row); n < key.N {
			low = row
			lowest = n
		} else {
			high = row
			highest = n
		}
	}
	row = high
	if lowest == key.N {
		row = low
	}
	held = k.texts.Get(row) == key.S
	return row, held, held
}

// narrow returns a short part of a block's rows that includes every key whose N is n. It interpolates
// once, and gallops outwards from there.
func (k *Keys) narrow(rows []uint32, n uint64) []uint32 {
	if len(rows) < minNarrowedRows {
		return rows
	}
	number := func(i int) uint64 { return k.numbers.Get(rows[i]) }
	first, last := number(0), number(len(rows)-1)
	switch {
	case n < first || n > last:
		return nil
	case first == last:
		return rows
	}
	fraction := float64(n-first) / float64(last-first)
	low := int(fraction * float64(len(rows)-1))
	high := low
	for step := 2; low > 0 && number(low) >= n; step *= 2 {
		low = max(0, low-step)
	}
	for step := 2; high < len(rows)-1 && number(high) <= n; step *= 2 {
		high = min(len(rows)-1, high+step)
	}
	return rows[low : high+1]
}
