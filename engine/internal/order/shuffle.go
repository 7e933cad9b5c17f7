package order

import (
	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/sorted"
)

// OfShuffle returns the key for an order that looks random, and depends only on a seed and the ids.
func OfShuffle(env *exec.Env, seed uint64) Key {
	s := exec.Alloc[shuffle](env)
	s.ids = env.IDs
	s.seed = seed
	return Key{Comparator: s, Identity: Identity{Kind: ByShuffle, Seed: seed}}
}

type shuffle struct {
	ids  *sorted.Keys
	seed uint64
}

func (s *shuffle) Reset() { *s = shuffle{} }

func (s *shuffle) Value(row uint32) Value {
	return Value{Key: sorted.Key{N: hash(s.seed, s.ids.Key(row))}}
}

func (s *shuffle) Abbreviation(row uint32, descending bool) uint64 {
	return Abbreviate(hash(s.seed, s.ids.Key(row)), true, descending)
}

func (s *shuffle) Abbreviations(_ *exec.Env, dst []uint64, rows []uint32, descending bool) {
	for i, row := range rows {
		dst[i] = s.Abbreviation(row, descending)
	}
}

func (*shuffle) Exact() bool { return true }

func (*shuffle) Stable() bool { return true }

// hash gives an id its place in a shuffle. Cursors and users' pages depend on it, so it must never change.
func hash(seed uint64, id sorted.Key) uint64 {
	const goldenRatio = 0x9e3779b97f4a7c15
	h := mix(mix(seed+goldenRatio) ^ id.N)
	for rest := id.S; rest != ""; rest = rest[min(8, len(rest)):] {
		h = mix(h+uint64(len(rest))) ^ value.TextScore(rest)
	}
	return mix(h)
}

// mix is the finalizer of SplitMix64.
func mix(h uint64) uint64 {
	h = (h ^ h>>30) * 0xbf58476d1ce4e5b9
	h = (h ^ h>>27) * 0x94d049bb133111eb
	return h ^ h>>31
}
