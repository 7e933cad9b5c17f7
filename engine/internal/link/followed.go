package link

import (
	"slices"

	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/match"
	"github.com/shortlist/shortlist/engine/internal/tuning"
	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

// Followed returns the node for the posts of the authors whom a reader follows, or nil if that is nobody.
// The set must be bound to those authors.
func (s *Set) Followed(env *exec.Env, authors field.Tagged, reader sorted.Key) *match.Node {
	node, found := s.node(reader)
	if !found || s.Out(node).Len() == 0 {
		return nil
	}
	f := exec.Alloc[followed](env)
	f.authors = &s.authors
	f.nodes = s.Out(node)
	return authors.AnyIn(env, f)
}

// followed is the [field.ValueSet] for the authors whom one reader follows.
type followed struct {
	authors *authorMap
	nodes   index.Set
	bitmap  *index.Dense // the same nodes, from the first test of rows
}

func (f *followed) Reset() { *f = followed{} }

func (f *followed) Len() int { return f.nodes.Len() }

// Costs counts nothing for a look-up, which is only a read of an array.
func (f *followed) Costs() (lookUp, probe tuning.Cost) { return 0, tuning.ProbeColumn }

func (f *followed) AppendCodes(_ *exec.Env, dst []uint32) []uint32 {
	// The nodes are listed at the end of dst, and overwritten there with their codes.
	start := len(dst)
	nodes := f.nodes.AppendRows(dst)
	dst = nodes[:start]
	for _, node := range nodes[start:] {
		if code, found := f.authors.code(node); found {
			dst = append(dst, code)
		}
	}
	return dst
}

func (f *followed) Filter(env *exec.Env, dst, rows []uint32, column []uint64, want bool) []uint32 {
	// "No author" wraps around to the largest code, which maps to no node.
	env.Codes = slices.Grow(env.Codes[:0], len(rows))[:len(rows)]
	nodes := env.Codes
	for i, plusOne := range column {
		nodes[i] = f.authors.node(uint32(plusOne - 1))
	}
	return f.asBitmap(env).SiftBy(dst, rows, nodes, want)
}

func (f *followed) Has(env *exec.Env, code uint32) bool {
	return f.asBitmap(env).Contains(f.authors.node(code))
}

func (f *followed) asBitmap(env *exec.Env) *index.Dense {
	if f.bitmap == nil {
		f.bitmap = f.nodes.Dense()
	}
	if f.bitmap == nil {
		f.bitmap = env.KeepBitmap(func(nodes *index.Scratch) { nodes.Add(f.nodes) })
	}
	return f.bitmap
}
