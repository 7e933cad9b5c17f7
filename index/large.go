package index

import (
	"slices"

	"github.com/RoaringBitmap/roaring/v2"
)

// A large is the body of a Set that is too big for a slice: a Roaring bitmap, or else dense pages.
//
// A shared bitmap is always sealed: its copy-on-write switch is off and every container is marked
// as shared. Only then does no Roaring read write to it, while a draft can still borrow its
// containers. With the switch on, even Clone writes to its source and races with readers.
type large struct {
	Dense  // with a bitmap, only the extent is used
	bitmap *roaring.Bitmap

	owner  *Edit
	copied []bool // the pages that owner may change in place
}

func newDense(rows []uint32, whole extent) *large {
	pages := slices.Repeat([]*page{blank}, int(whole.last/pageRows)+1)
	for _, row := range rows {
		p := &pages[row/pageRows]
		if *p == blank {
			*p = new(page)
		}
		(*p)[row/64%pageWords] |= 1 << (row % 64)
	}
	return &large{Dense: Dense{pages: pages, extent: whole}}
}

func newSparse(rows []uint32, whole extent) *large {
	bitmap := roaring.BitmapOf(rows...)
	bitmap.RunOptimize()
	// A full clone sheds the spare capacity that appending left in each container.
	l := &large{Dense: Dense{extent: whole}, bitmap: bitmap.Clone()}
	l.seal()
	return l
}

// draft returns a version of l that e may change. It only reads l.
func (l *large) draft(e *Edit) *large {
	if l.owner == e {
		return l
	}
	d := &large{Dense: Dense{extent: l.extent}, owner: e}
	if l.bitmap != nil {
		d.bitmap = roaring.New()
		d.bitmap.Or(l.bitmap)
	} else {
		d.pages, d.copied = slices.Clone(l.pages), make([]bool, len(l.pages))
	}
	e.drafts = append(e.drafts, d)
	return d
}

func (l *large) seal() {
	l.owner, l.copied = nil, nil
	if l.bitmap != nil {
		l.bitmap.SetCopyOnWrite(true)
		l.bitmap = l.bitmap.Clone()
		l.bitmap.SetCopyOnWrite(false)
	}
}

// add puts an absent row in a draft.
func (l *large) add(row uint32) {
	l.extent = extent{count: l.count + 1, first: min(l.first, row), last: max(l.last, row)}
	if l.bitmap != nil {
		l.bitmap.Add(row)
		return
	}
	*l.word(row) |= 1 << (row % 64)
}

// remove takes a present row out of a draft.
func (l *large) remove(row uint32) {
	l.count--
	if l.bitmap != nil {
		l.bitmap.Remove(row)
		return
	}
	*l.word(row) &^= 1 << (row % 64)
}

// word returns a draft's own copy of the word that holds a row.
func (l *large) word(row uint32) *uint64 {
	i := int(row / pageRows)
	for i >= len(l.pages) {
		l.pages, l.copied = append(l.pages, blank), append(l.copied, false)
	}
	if !l.copied[i] {
		l.pages[i], l.copied[i] = new(*l.pages[i]), true
	}
	return &l.pages[i][row/64%pageWords]
}
