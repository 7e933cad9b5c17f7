package index

import (
	"slices"

	"github.com/RoaringBitmap/roaring/v2"
)

// A bitmapSet is the body of a Set that is too big for a slice. It is either sparse, as a Roaring
// bitmap, or dense, as pages of words.
//
// A Roaring bitmap is frozen before it is shared: its copy-on-write switch is off and every container
// is marked as shared. That is the only state in which Roaring's reads never write to the bitmap and a
// mutable copy can still borrow its containers. With the switch on, even Clone writes to its source
// and races with readers.
type bitmapSet struct {
	Dense                  // a sparse set uses only its summary
	sparse *roaring.Bitmap // nil in a dense set

	owner  *Edit  // the Edit that may change the set in place, or nil once it is frozen
	copied []bool // the pages that owner has copied, and so may change in place
}

func newDense(rows []uint32, whole summary) *bitmapSet {
	pages := slices.Repeat([]*page{emptyPage}, int(whole.last/pageRows)+1)
	for _, row := range rows {
		p := &pages[row/pageRows]
		if *p == emptyPage {
			*p = new(page)
		}
		(*p)[row/64%pageWords] |= 1 << (row % 64)
	}
	return &bitmapSet{Dense: Dense{pages: pages, summary: whole}}
}

func newSparse(rows []uint32, whole summary) *bitmapSet {
	bitmap := roaring.BitmapOf(rows...)
	bitmap.RunOptimize()
	// A full clone sheds the spare capacity that appending left in each container.
	b := &bitmapSet{Dense: Dense{summary: whole}, sparse: bitmap.Clone()}
	b.freeze()
	return b
}

// mutable returns a version of b that e may change: b itself if e owns it, and otherwise a copy.
// It never writes to b.
func (b *bitmapSet) mutable(e *Edit) *bitmapSet {
	if b.owner == e {
		return b
	}
	d := &bitmapSet{Dense: Dense{summary: b.summary}, owner: e}
	if b.sparse != nil {
		d.sparse = roaring.New()
		d.sparse.Or(b.sparse)
	} else {
		d.pages = slices.Clone(b.pages)
		d.copied = make([]bool, len(b.pages))
	}
	e.owned = append(e.owned, d)
	return d
}

// freeze makes the set safe to share.
func (b *bitmapSet) freeze() {
	b.owner = nil
	b.copied = nil
	if b.sparse != nil {
		// Cloning with the switch on is what marks every container as shared.
		b.sparse.SetCopyOnWrite(true)
		b.sparse = b.sparse.Clone()
		b.sparse.SetCopyOnWrite(false)
	}
}

// add adds a row that the set lacks. The set must be mutable.
func (b *bitmapSet) add(row uint32) {
	b.summary = summary{count: b.count + 1, first: min(b.first, row), last: max(b.last, row)}
	if b.sparse != nil {
		b.sparse.Add(row)
		return
	}
	*b.word(row) |= 1 << (row % 64)
}

// remove removes a row that the set holds. The set must be mutable.
func (b *bitmapSet) remove(row uint32) {
	b.count--
	if b.sparse != nil {
		b.sparse.Remove(row)
		return
	}
	*b.word(row) &^= 1 << (row % 64)
}

// word returns the word that holds a row, for writing. It copies the word's page on first use.
func (b *bitmapSet) word(row uint32) *uint64 {
	i := int(row / pageRows)
	for i >= len(b.pages) {
		b.pages = append(b.pages, emptyPage)
		b.copied = append(b.copied, false)
	}
	if !b.copied[i] {
		b.pages[i] = new(*b.pages[i])
		b.copied[i] = true
	}
	return &b.pages[i][row/64%pageWords]
}
