package plan

import (
	"hash/maphash"
	"math/bits"

	"github.com/shortlist/shortlist/sorted"
)

// A keySet is an open-addressed index of a slice of keys. A query fills it once and probes it a few
// hundred times, so what counts is the filling. Unlike a map it holds no pointers, and costs only
// what the present query needs to clear.
type keySet struct {
	slots []uint32 // a place in the slice plus one, or 0; a power of two of them, at most half in use
	seed  maphash.Seed
}

func (s *keySet) fill(keys []sorted.Key) {
	size := 2 << bits.Len(uint(len(keys)))
	s.slots, s.seed = append(s.slots[:0], make([]uint32, size)...), maphash.MakeSeed()
	for i, key := range keys {
		*s.slot(keys, key) = uint32(i + 1)
	}
}

func (s *keySet) contains(keys []sorted.Key, key sorted.Key) bool { return *s.slot(keys, key) != 0 }

// slot returns the slot that holds a key, or else the empty one where it belongs.
func (s *keySet) slot(keys []sorted.Key, key sorted.Key) *uint32 {
	var hash uint64
	if key.S == "" {
		hash = maphash.Comparable(s.seed, key.N)
	} else {
		hash = maphash.String(s.seed, key.S)
	}
	for ; ; hash++ {
		if slot := &s.slots[hash&uint64(len(s.slots)-1)]; *slot == 0 || keys[*slot-1] == key {
			return slot
		}
	}
}
