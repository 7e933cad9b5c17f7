package tag

import (
	"hash/maphash"
	"math/bits"

	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/engine/internal/tuning"
	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

// A keyList is the [field.ValueSet] for the values that a filter spells out.
//
// To test rows against it, it hashes its keys into an open-addressed table. A query fills that once and
// probes it a few hundred times, so it is the filling that counts. Unlike a map, the table holds no
// pointers, and clearing it costs only what the present query needs.
type keyList struct {
	keys       []sorted.Key
	dictionary *sorted.Keys // the field's

	// slots is empty until the first test. It then has a power of two of them, at most half in use.
	// Each holds an index into keys plus one, or 0.
	slots []uint32
	seed  maphash.Seed
}

func (l *keyList) Reset() {
	clear(l.keys)
	*l = keyList{keys: l.keys[:0], slots: l.slots[:0]}
}

func (l *keyList) Len() int { return len(l.keys) }

func (l *keyList) Costs() (lookUp, probe tuning.Cost) { return tuning.FindValue, tuning.ProbeSparse }

func (l *keyList) AppendCodes(env *exec.Env, dst []uint32) []uint32 {
	for i, key := range l.keys {
		if env.StoppedAt(i) {
			break
		}
		if code, found := l.dictionary.Row(key); found {
			dst = append(dst, code)
		}
	}
	return dst
}

func (l *keyList) Has(_ *exec.Env, code uint32) bool {
	if len(l.slots) == 0 {
		l.fillTable()
	}
	return *l.slot(l.dictionary.Key(code)) != 0
}

func (l *keyList) Filter(env *exec.Env, dst, rows []uint32, column []uint64, want bool) []uint32 {
	// Each entry of the column is replaced with 1 for a match, or 0.
	for i, plusOne := range column {
		column[i] = 0
		if plusOne > 0 && l.Has(env, uint32(plusOne-1)) {
			column[i] = 1
		}
	}
	return index.SiftWithin(dst, rows, column, 1, 1, want)
}

func (l *keyList) fillTable() {
	size := 2 << bits.Len(uint(len(l.keys)))
	l.slots = append(l.slots, make([]uint32, size)...)
	l.seed = maphash.MakeSeed()
	for i, key := range l.keys {
		*l.slot(key) = uint32(i + 1)
	}
}

// slot returns the slot that holds a key, or else the empty one where it belongs.
func (l *keyList) slot(key sorted.Key) *uint32 {
	var hash uint64
	if key.S == "" {
		hash = maphash.Comparable(l.seed, key.N)
	} else {
		hash = maphash.String(l.seed, key.S)
	}
	for ; ; hash++ {
		slot := &l.slots[hash&uint64(len(l.slots)-1)]
		if *slot == 0 || l.keys[*slot-1] == key {
			return slot
		}
	}
}
