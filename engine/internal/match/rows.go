package match

import (
	"math"
	"slices"

	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/engine/internal/tuning"
	"github.com/shortlist/shortlist/index"
)

// Rows are all the matches of a node: a bitmap, or else a list in any order.
type Rows struct {
	Bitmap *index.Dense
	List   []uint32
	// buffer holds them. If it is nil, they belong to a node or a version and must not be changed.
	buffer *exec.Buffer
}

// Len returns the number of rows.
func (r *Rows) Len() int {
	if r.Bitmap != nil {
		return r.Bitmap.Len()
	}
	return len(r.List)
}

// Release gives back the memory of the rows, which must not be used again.
func (r *Rows) Release(env *exec.Env) { env.Release(r.buffer) }

// Space returns where to write a subset of List. That is List itself, if it may be changed.
func (r *Rows) Space(env *exec.Env) []uint32 {
	if r.buffer != nil {
		return r.List
	}
	r.buffer = env.Borrow()
	r.buffer.Rows = slices.Grow(r.buffer.Rows, len(r.List))
	return r.buffer.Rows
}

// ownBuffer returns the rows' buffer, and borrows one if they have none.
func (r *Rows) ownBuffer(env *exec.Env) *exec.Buffer {
	if r.buffer == nil {
		r.buffer = env.Borrow()
	}
	return r.buffer
}

func (r *Rows) toList(env *exec.Env) {
	if r.Bitmap == nil {
		return
	}
	b := r.ownBuffer(env)
	b.Rows = r.Bitmap.AppendRows(b.Rows[:0])
	env.Work.RowsListed += len(b.Rows)
	*r = Rows{List: b.Rows, buffer: b}
}

func (r *Rows) toBitmap(env *exec.Env) {
	if r.Bitmap != nil {
		return
	}
	b := r.ownBuffer(env)
	b.Bitmap.Reset()
	b.Bitmap.AddRows(r.List)
	*r = Rows{Bitmap: b.Bitmap.Dense(), buffer: b}
}

// moveTo adds the rows to a bitmap, and releases them.
func (r *Rows) moveTo(env *exec.Env, dst *index.Scratch) {
	if r.Bitmap != nil {
		dst.AddDense(r.Bitmap)
		env.Work.WordsRead += wordsBetween(r.Bitmap.Bounds())
	} else {
		dst.AddRows(r.List)
	}
	r.Release(env)
}

// moveToList appends the rows to a list, and releases them.
func (r *Rows) moveToList(env *exec.Env, dst []uint32) []uint32 {
	r.toList(env)
	dst = append(dst, r.List...)
	r.Release(env)
	return dst
}

func (r *Rows) estimate() Estimate {
	e := Estimate{Size: r.Len(), Exact: true, Form: AsList, ProbeCost: tuning.ProbeDense}
	switch {
	case r.Bitmap != nil:
		e.Form = AsBitmap
		e.First, e.Last = r.Bitmap.Bounds()
	case len(r.List) > 0:
		e.First, e.Last = boundsOf(r.List)
	}
	return e
}

func boundsOf(rows []uint32) (first, last uint32) {
	first = math.MaxUint32
	for _, row := range rows {
		first, last = min(first, row), max(last, row)
	}
	return first, last
}

// deduplicate drops the repeats from rows that lie in [first, last], in place.
func deduplicate(env *exec.Env, rows []uint32, first, last uint32) []uint32 {
	if sortingIsCheaper(len(rows), first, last) {
		slices.Sort(rows)
		return slices.Compact(rows)
	}
	b := env.Borrow()
	defer env.Release(b)
	b.Bitmap.AddRows(rows)
	// AppendRows needs spare room, and would move to a new slice if rows had none.
	b.Rows = b.Bitmap.Dense().AppendRows(b.Rows)
	return append(rows[:0], b.Rows...)
}
