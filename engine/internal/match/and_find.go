package match

import (
	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/index"
)

// Filter implements [Condition].
func (a *And) Filter(env *exec.Env, dst, rows []uint32, want bool) []uint32 {
	if !want {
		return filterInverse(env, dst, rows, a.keepMatches)
	}
	return a.keepMatches(dst, rows)
}

// keepMatches gives each child the rows that passed the earlier ones, and returns what is left.
func (a *And) keepMatches(dst, rows []uint32) []uint32 {
	for child, want := range a.children {
		if want && child.everything {
			continue // it is only there for the excluded children to be subtracted from
		}
		rows = child.FilterBatch(dst, rows, want)
		if len(rows) == 0 {
			break
		}
	}
	return append(dst[:0], rows...) // they are there already, unless every child matches everything
}

// AppendRows implements [Condition].
func (a *And) AppendRows(env *exec.Env, dst []uint32) []uint32 {
	rows := a.find()
	return rows.moveToList(env, dst)
}

// AddTo implements [Condition].
func (a *And) AddTo(env *exec.Env, dst *index.Scratch) {
	rows := a.find()
	rows.moveTo(env, dst)
}

// find returns all the matches, in the way that Estimate chose. The caller releases them.
func (a *And) find() Rows {
	if a.fused {
		return a.findFromBitmaps()
	}
	// The sought child may have become a bitmap since the estimate. ListBetween reads either form.
	if a.sought != nil {
		b := a.env.Borrow()
		b.Rows = a.sought.ListBetween(b.Rows, a.first, a.last)
		return a.applyOthers(a.sought, Rows{List: b.Rows, buffer: b})
	}
	return a.applyOthers(a.required[0], a.required[0].find())
}

// applyOthers applies to the candidates from one required child all the other children.
func (a *And) applyOthers(source *Node, candidates Rows) Rows {
	for child, want := range a.children {
		if child != source || !want {
			a.apply(&candidates, child, want)
		}
	}
	return candidates
}

func (a *And) findFromBitmaps() Rows {
	// Testing rows against a list turns it into a bitmap. If that happened after the pass, the child
	// would be mistaken for one that the pass had covered.
	for child := range a.children {
		if child.IsList() {
			child.MaterializeBitmap()
		}
	}
	var candidates Rows
	if a.listed {
		candidates = a.listBitmaps()
	} else {
		candidates = a.intersectBitmaps()
	}
	for child, want := range a.children {
		if !child.isBitmap() {
			a.apply(&candidates, child, want)
		}
	}
	return candidates
}

// intersectBitmaps combines all the children that are bitmaps in one fused pass.
func (a *And) intersectBitmaps() Rows {
	b := a.env.Borrow()
	b.Bitmap.Intersect(a.bitmaps())
	return Rows{Bitmap: b.Bitmap.Dense(), buffer: b}
}

// listBitmaps is intersectBitmaps for a result that is wanted as a list.
func (a *And) listBitmaps() Rows {
	b := a.env.Borrow()
	required, excluded := a.bitmaps()
	b.Rows = b.Bitmap.AppendIntersection(b.Rows, required, excluded)
	a.env.Work.RowsListed += len(b.Rows)
	return Rows{List: b.Rows, buffer: b}
}

// bitmaps returns the operands of a fused pass, and counts the work of reading them.
func (a *And) bitmaps() (required, excluded []*index.Dense) {
	a.operands = a.operands[:0]
	split := 0
	for child, want := range a.children {
		if !child.isBitmap() {
			continue
		}
		a.operands = append(a.operands, child.Bitmap())
		if want {
			split++
		}
	}
	a.env.Work.WordsRead += len(a.operands) * a.words
	return a.operands[:split], a.operands[split:]
}

// allBitmaps reports whether one fused pass gives the matches, with no child left to apply.
func (a *And) allBitmaps() bool {
	for child := range a.children {
		if !child.isBitmap() {
			return false
		}
	}
	return a.fused
}

// apply keeps the candidates whose membership of a child equals want. Their number is known by now, so
// it chooses afresh between testing each of them and finding all of the child's rows.
func (a *And) apply(candidates *Rows, child *Node, want bool) {
	env := a.env
	if candidates.Len() == 0 {
		return
	}
	probing, finding := waysToApply(child, candidates.Len(), candidates.Bitmap != nil)
	if probing <= finding {
		candidates.toList(env)
		space := candidates.Space(env)
		candidates.List = child.Filter(space, candidates.List, want)
		return
	}

	env.ReserveBuffer(candidates.buffer) // each level of a deep filter holds its own
	other := child.find()
	other.toBitmap(env)
	defer other.Release(env)
	if candidates.Bitmap == nil {
		env.Work.RowsProbed += len(candidates.List)
		space := candidates.Space(env)
		candidates.List = other.Bitmap.Sift(space, candidates.List, want)
		return
	}

	result := &candidates.ownBuffer(env).Bitmap
	pair := []*index.Dense{candidates.Bitmap, other.Bitmap}
	env.Work.WordsRead += len(pair) * wordsBetween(candidates.Bitmap.Bounds())
	if want {
		result.Intersect(pair, nil)
	} else {
		result.Intersect(pair[:1], pair[1:])
	}
	candidates.Bitmap = result.Dense()
}
