package bulk

import (
	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

// Numbers is a [List] of numbers that packs each full chunk into as few bits as it needs. A rebuild then
// holds its items in less memory than their index will take. The zero Numbers is empty.
type Numbers struct {
	packed []index.Column
	tail   []uint64
}

// Append adds a number.
func (l *Numbers) Append(n uint64) {
	l.tail = append(l.tail, n)
	if len(l.tail) == chunkLength {
		l.packed = append(l.packed, index.ColumnOf(l.tail))
		l.tail = l.tail[:0]
	}
}

// Len returns how many numbers there are.
func (l *Numbers) Len() int { return len(l.packed)*chunkLength + len(l.tail) }

// At returns number i.
func (l *Numbers) At(i int) uint64 {
	if chunk := uint(i) / chunkLength; chunk < uint(len(l.packed)) {
		return l.packed[chunk].Get(uint32(uint(i) % chunkLength))
	}
	return l.tail[uint(i)%chunkLength]
}

// Keys is a [List] of keys that takes no room for strings until one has any. The zero Keys is empty.
type Keys struct {
	numbers Numbers
	texts   List[string] // ends with the last that is not empty
}

// Append adds a key.
func (l *Keys) Append(key sorted.Key) {
	if key.S != "" {
		for l.texts.Len() < l.Len() {
			l.texts.Append("")
		}
		l.texts.Append(key.S)
	}
	l.numbers.Append(key.N)
}

// Len returns how many keys there are.
func (l *Keys) Len() int { return l.numbers.Len() }

// At returns key i.
func (l *Keys) At(i uint32) sorted.Key {
	key := sorted.Key{N: l.numbers.At(int(i))}
	if int(i) < l.texts.Len() {
		key.S = l.texts.At(int(i))
	}
	return key
}

// Sorted returns the distinct keys in order. For each of their rows it also returns the last index at which
// that key stands in the list.
func (l *Keys) Sorted() (keys sorted.Keys, origins []uint32, err error) {
	keys, err = sorted.KeysFrom(l.Len(), l.At)
	if err == nil {
		return keys, Sequence(l.Len()), nil // They came in order, as they mostly do.
	}
	all := make([]sorted.Key, l.Len())
	for i := range all {
		all[i] = l.At(uint32(i))
	}
	all, origins = SortDistinct(all)
	keys, err = sorted.LoadKeys(all)
	return keys, origins, err
}
