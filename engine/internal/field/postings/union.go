package postings

import (
	"math"
	"slices"

	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/engine/internal/match"
	"github.com/shortlist/shortlist/engine/internal/tuning"
	"github.com/shortlist/shortlist/index"
)

// A Union stands for the rows that have any of some values. A condition embeds it, and adds Estimate
// and Filter, which depend on what else its field stores.
type Union struct {
	Index *Index
	Codes []uint32 // ascending and distinct, after Sort
	// MultiValued is set if a row can have several values, and so be in several of the sets.
	MultiValued bool

	codeSet *index.Dense // nil until CodeSet is called
}

// Reset implements [exec.Reusable].
func (u *Union) Reset() { *u = Union{Codes: u.Codes[:0]} }

// Sort orders the codes and drops repeats. No code may be added afterwards.
func (u *Union) Sort(env *exec.Env) {
	const codeBytes = 4
	if !env.Reserve(codeBytes * cap(u.Codes)) {
		u.Codes = nil
	}
	if len(u.Codes) < tuning.GuessListFrom {
		slices.Sort(u.Codes)
		u.Codes = slices.Compact(u.Codes)
		return
	}
	u.Codes = u.CodeSet(env).AppendRows(u.Codes[:0])
}

// CodeSet returns the codes as a bitmap.
func (u *Union) CodeSet(env *exec.Env) *index.Dense {
	if u.codeSet == nil {
		u.codeSet = env.KeepBitmap(func(codes *index.Scratch) { codes.AddRows(u.Codes) })
	}
	return u.codeSet
}

// Node sorts the codes and returns the simplest node for them. That is the node of the condition that
// embeds the Union, unless there is no set, or just one that is a bitmap.
func (u *Union) Node(env *exec.Env, condition match.Condition) *match.Node {
	u.Sort(env)
	if len(u.Codes) == 0 {
		return match.Nothing(env)
	}
	if len(u.Codes) == 1 {
		if set := u.Index.Set(u.Codes[0]); set.Dense() != nil {
			return match.OfSet(env, set)
		}
	}
	return match.New(env, condition)
}

// Repeats reports whether a row may be in several of the sets.
func (u *Union) Repeats() bool { return u.MultiValued && len(u.Codes) > 1 }

// Measure opens every set, and returns a true estimate with the given cost of testing a row.
func (u *Union) Measure(env *exec.Env, probeCost tuning.Cost) match.Estimate {
	e := match.Estimate{First: math.MaxUint32, Exact: !u.Repeats(), Repeats: u.Repeats(), ProbeCost: probeCost}
	for codes := range slices.Chunk(u.Codes, tuning.PrefetchSets) {
		// Each step misses the cache for each set. A short loop for each step lets the processor wait for
		// many of those misses at once.
		var space [tuning.PrefetchSets]index.Set
		sets := space[:len(codes)]
		for i, code := range codes {
			sets[i] = u.Index.Set(code)
		}
		for _, set := range sets {
			first, last := set.Bounds()
			e.First = min(e.First, first)
			e.Last = max(e.Last, last)
		}
		for _, set := range sets {
			e.Include(set)
		}
	}
	env.Work.SetsOpened += len(u.Codes)
	e.Size = min(e.Size, env.Live.Len())
	return e
}

// AppendRows implements [match.Condition].
func (u *Union) AppendRows(_ *exec.Env, dst []uint32) []uint32 {
	for _, code := range u.Codes {
		dst = u.Index.Set(code).AppendRows(dst)
	}
	return dst
}

// AddTo implements [match.Condition].
func (u *Union) AddTo(env *exec.Env, dst *index.Scratch) {
	for _, code := range u.Codes {
		match.AddSet(env, dst, u.Index.Set(code))
	}
}

// AppendBetween implements [match.Seeker].
func (u *Union) AppendBetween(_ *exec.Env, dst []uint32, first, last uint32) []uint32 {
	for _, code := range u.Codes {
		dst = u.Index.Set(code).AppendBetween(dst, first, last)
	}
	return dst
}

// OpenAndAppendBetween is AppendBetween for many sets that Measure has not brought into the cache.
func (u *Union) OpenAndAppendBetween(env *exec.Env, dst []uint32, first, last uint32) []uint32 {
	for codes := range slices.Chunk(u.Codes, tuning.PrefetchSets) {
		// As in Measure, a short loop for each step lets their misses of the cache overlap.
		var space [tuning.PrefetchSets]index.Set
		sets := space[:len(codes)]
		for i, code := range codes {
			sets[i] = u.Index.Set(code)
		}
		var lasts [tuning.PrefetchSets]uint32
		for i := range sets {
			lasts[i] = sets[i].Last()
		}
		for i := range sets {
			if lasts[i] >= first {
				dst = sets[i].AppendBetween(dst, first, last)
			}
		}
	}
	env.Work.SetsOpened += len(u.Codes)
	return dst
}

// Sets implements [match.Seeker].
func (u *Union) Sets() int { return len(u.Codes) }
