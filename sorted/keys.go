package sorted

import (
	"cmp"
	"errors"

	"github.com/shortlist/shortlist/index"
)

// Keys gives each of a set of keys a dense row, and keeps them in order. The order doubles as the
// map from key to row: a Go map would cost 38 bytes a key and could not be shared between versions.
// The zero Keys is empty.
type Keys struct {
	numbers index.Column // these two still hold the key of a free row
	texts   index.Texts
	tree    tree

	rows    uint32    // ever handed out
	ordered uint32    // the rows below this, free or not, are in the order of their keys
	free    index.Set // the rows of removed keys
	sweep   uint32    // where to look next for any free row
}

// LoadKeys returns the Keys in which row i has keys[i]. They must be in strictly ascending order.
func LoadKeys(keys []Key) (Keys, error) {
	numbers, rows := make([]uint64, len(keys)), make([]uint32, len(keys))
	for i, key := range keys {
		if i > 0 && keys[i-1].Compare(key) >= 0 {
			return Keys{}, errors.New("keys are not in ascending order")
		}
		numbers[i], rows[i] = key.N, uint32(i)
	}
	k := Keys{
		numbers: index.ColumnOf(numbers),
		texts:   index.TextsOf(len(keys), func(row uint32) string { return keys[row].S }),
		rows:    uint32(len(keys)),
		ordered: uint32(len(keys)),
	}
	k.Order().load(rows)
	return k, nil
}

// Len returns the number of keys.
func (k *Keys) Len() int { return int(k.rows) - k.free.Len() }

// Rows returns a number that is above every row.
func (k *Keys) Rows() int { return int(k.rows) }

// Order returns the rows in the order of their keys.
func (k *Keys) Order() Order { return Order{tree: &k.tree, keys: k} }

// Key returns the key of a row that has one.
func (k *Keys) Key(row uint32) Key { return Key{N: k.numbers.Get(row), S: k.texts.Get(row)} }

// Row returns the row of a key.
func (k *Keys) Row(key Key) (row uint32, found bool) {
	if k.tree.chapters == nil {
		return 0, false
	}
	if row, held, known := k.searchOrdered(key); known {
		if held && (k.free.Len() == 0 || !k.free.Contains(row)) {
			return row, true
		} else if k.ordered == k.rows {
			return 0, false
		}
	}
	p := Position{Key: key}
	c := k.tree.holder(p)
	rows := c.blocks[c.holder(p)].Rows
	rows = k.near(rows, key.N)
	if i := k.Order().search(rows, p); i < len(rows) && k.Key(rows[i]) == key {
		return rows[i], true
	}
	return 0, false
}

// searchOrdered looks among the ordered rows for one that holds a key. Integers and hashes are mostly
// spread evenly, so it first guesses by proportion, which finds consecutive ones at once. Among keys
// that share their N, the answer is not known.
func (k *Keys) searchOrdered(key Key) (row uint32, held, known bool) {
	const guesses = 4
	low, high, lowest := uint32(0), k.ordered-1, k.numbers.Get(0)
	if guess := key.N - lowest; guess < uint64(k.rows) && k.Key(uint32(guess)) == key {
		return uint32(guess), true, true
	} else if k.ordered == 0 {
		return 0, false, true
	}
	highest := k.numbers.Get(high)
	if key.N < lowest || key.N > highest {
		return 0, false, true
	}
	for round := 0; lowest < key.N && key.N < highest; round++ {
		if high-low < 2 {
			return 0, false, true
		}
		if row = low + (high-low)/2; round < guesses {
			row = low + 1 + uint32(float64(key.N-lowest)/float64(highest-lowest)*float64(high-low-2)+0.5)
		}
		if n := k.numbers.Get(row); n < key.N {
			low, lowest = row, n
		} else {
			high, highest = row, n
		}
	}
	if row = high; lowest == key.N {
		row = low
	}
	held = k.texts.Get(row) == key.S
	return row, held, held
}

// near narrows a block's rows to a few that hold any key with this N. Ids and hashes are spread about
// evenly within a block, so it starts where they would put it, and widens the steps from there.
func (k *Keys) near(rows []uint32, n uint64) []uint32 {
	if len(rows) < 16 {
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
	low := int(float64(n-first) / float64(last-first) * float64(len(rows)-1))
	high := low
	for step := 2; low > 0 && number(low) >= n; step *= 2 {
		low = max(0, low-step)
	}
	for step := 2; high < len(rows)-1 && number(high) <= n; step *= 2 {
		high = min(len(rows)-1, high+step)
	}
	return rows[low : high+1]
}

// Rank returns a number that orders a row as its key does, except that rows with the same rank
// need [Keys.Compare].
func (k *Keys) Rank(row uint32) uint64 {
	if k.RanksDiffer() {
		return uint64(row)
	}
	return k.numbers.Get(row)
}

// RanksDiffer reports whether every row is sure to have a rank of its own.
func (k *Keys) RanksDiffer() bool { return k.ordered == k.rows }

// Compare compares the keys of two rows.
func (k *Keys) Compare(a, b uint32) int {
	if max(a, b) >= k.ordered {
		return k.Key(a).Compare(k.Key(b))
	}
	return cmp.Compare(a, b)
}

// Add returns the row of a key, giving it one if it is new.
func (k *Keys) Add(e *index.Edit, key Key) (row uint32, added bool) {
	if row, found := k.Row(key); found {
		return row, false
	}
	row = k.rowFor(key)
	k.free.Remove(e, row)
	k.numbers.Set(e, row, key.N)
	k.texts.Set(e, row, key.S)
	k.Order().insert(e, row, Position{Key: key})
	return row, true
}

// Remove forgets a key, if it is there. Its row must first be removed from every [Set] that
// breaks ties by these keys.
func (k *Keys) Remove(e *index.Edit, key Key) {
	row, found := k.Row(key)
	if !found {
		return
	}
	k.Order().remove(e, row, Position{Key: key})
	k.free.Add(e, row)
}

// Bytes estimates the heap held by the keys.
func (k *Keys) Bytes() int {
	return k.numbers.Bytes() + k.texts.Bytes() + k.tree.bytes() + k.free.Bytes()
}
