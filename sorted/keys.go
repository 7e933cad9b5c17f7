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
	// These columns hold the N and the S of each row's key. A free row keeps its last key.
	numbers index.Column
	texts   index.Texts
	tree    tree

	rows     uint32    // how many rows were ever handed out
	ordered  uint32    // the rows below this, free or not, are in the order of their keys
	free     index.Set // the rows of removed keys
	nextFree uint32    // where the search for an arbitrary free row resumes
}

// LoadKeys returns the Keys in which row i has keys[i]. They must be in strictly ascending order.
func LoadKeys(keys []Key) (Keys, error) {
	return KeysFrom(len(keys), func(row uint32) Key { return keys[row] })
}

// KeysFrom is LoadKeys for the keys of so many rows. It may ask for each more than once.
func KeysFrom(rows int, key func(row uint32) Key) (Keys, error) {
	k := Keys{rows: uint32(rows), ordered: uint32(rows)}
	var previous Key
	ascending, hasTexts := true, false
	k.numbers = index.ColumnFrom(rows, func(dst []uint64, first uint32) {
		for i := range dst {
			row := first + uint32(i)
			next := key(row)
			ascending = ascending && (row == 0 || previous.Compare(next) < 0)
			hasTexts = hasTexts || next.S != ""
			dst[i] = next.N
			previous = next
		}
	})
	if !ascending {
		return Keys{}, errors.New("keys are not in ascending order")
	}
	if hasTexts {
		k.texts = index.TextsOf(rows, func(row uint32) string { return key(row).S })
	}
	k.Order().load(rows, func(dst []uint32, from int) {
		for i := range dst {
			dst[i] = uint32(from + i)
		}
	})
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

// Gather returns the N of each row's key, reusing the space of buf.
func (k *Keys) Gather(buf []uint64, rows []uint32) []uint64 { return k.numbers.Gather(buf, rows) }

// Rank returns a number that orders a row as its key does, except that rows with the same rank
// need [Keys.Compare].
func (k *Keys) Rank(row uint32) uint64 {
	if k.RanksDiffer() {
		return uint64(row)
	}
	return k.numbers.Get(row)
}

// RanksDiffer reports whether no two rows can have the same [Keys.Rank].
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
	if e == nil {
		e = new(index.Edit)
		defer e.Done()
	}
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
	if e == nil {
		e = new(index.Edit)
		defer e.Done()
	}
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
