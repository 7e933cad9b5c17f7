package match

import (
	"math"

	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/engine/internal/tuning"
	"github.com/shortlist/shortlist/index"
)

// OfSet returns the node for a stored set of live rows.
func OfSet(env *exec.Env, set index.Set) *Node {
	if set.Len() == 0 {
		return Nothing(env)
	}
	n := New(env, nil)
	n.everything = env.Covers(set)
	if dense := set.Dense(); dense != nil {
		n.rows.Bitmap = dense
		n.materialized = true
		return n
	}
	sparse := exec.Alloc[sparseSet](env)
	sparse.set = set
	n.condition = sparse
	return n
}

// OfBitmap returns the prepared node for a bitmap of live rows, which must not change while the node is in use.
func OfBitmap(env *exec.Env, rows *index.Dense) *Node {
	n := New(env, nil)
	n.rows.Bitmap = rows
	n.materialized = true
	return n.Prepare()
}

// AddSet adds a stored set to a bitmap, and counts the work.
func AddSet(env *exec.Env, dst *index.Scratch, set index.Set) {
	dst.Add(set)
	if set.Dense() != nil {
		env.Work.WordsRead += wordsBetween(set.Bounds())
	} else {
		env.Work.RowsListed += set.Len()
	}
}

// A sparseSet is the condition for a stored set that is not a bitmap.
type sparseSet struct {
	set index.Set
}

func (s *sparseSet) Reset() { *s = sparseSet{} }

func (s *sparseSet) Estimate(*exec.Env) Estimate {
	e := Estimate{Exact: true, First: math.MaxUint32, Form: AsList, ProbeCost: tuning.ProbeSparse}
	e.Include(s.set)
	return e
}

func (s *sparseSet) Filter(_ *exec.Env, dst, rows []uint32, want bool) []uint32 {
	return s.set.Sift(dst, rows, want)
}

func (s *sparseSet) AppendRows(_ *exec.Env, dst []uint32) []uint32 { return s.set.AppendRows(dst) }

func (s *sparseSet) AddTo(env *exec.Env, dst *index.Scratch) { AddSet(env, dst, s.set) }

func (s *sparseSet) AppendBetween(_ *exec.Env, dst []uint32, first, last uint32) []uint32 {
	return s.set.AppendBetween(dst, first, last)
}

func (s *sparseSet) Sets() int { return 0 }
