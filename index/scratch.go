package index

import (
	"math"
	"slices"
	"unsafe"
)

// A Scratch is a dense set that is changed in place, for the intermediate results of a query.
// It keeps its memory between uses, and only touches the pages that hold rows.
// The zero Scratch is empty. A Scratch is for one goroutine at a time.
type Scratch struct {
	result  Dense
	stale   bool    // whether the summary of result is out of date
	buffers []*page // result.pages[i] is either emptyPage or buffers[i]
	owned   int     // how many of the buffers are not nil

	rows []uint32 // space to list the rows of a Roaring bitmap
}

// Reset empties the set.
func (s *Scratch) Reset() {
	s.result = Dense{pages: s.result.pages[:0]}
	s.stale = false
}

// Dense returns the set as it stands. The result is valid until the Scratch is next changed.
func (s *Scratch) Dense() *Dense {
	if s.stale {
		s.stale = false
		s.result.count = 0
		for i, p := range s.result.pages {
			if p != emptyPage {
				s.result.count += intersect(nil, s.result.pages[i:i+1], nil)
			}
		}
		s.result.tighten()
	}
	return &s.result
}

// Take returns the rows as a persistent set, and leaves the Scratch empty.
func (s *Scratch) Take() Set {
	d := s.Dense()
	defer s.Reset()
	if !d.hasDensity(denseFrom) {
		s.rows = d.AppendRows(s.rows[:0])
		return Of(s.rows)
	}
	pages := slices.Clone(d.pages[:d.last/pageRows+1])
	for i, p := range pages {
		if p != emptyPage {
			pages[i] = new(*p) // Pages that are allocated in turn lie together, and a pass reads them faster.
		}
	}
	return Set{bitmap: &bitmapSet{Dense: Dense{pages: pages, summary: d.summary}}}
}

// Bytes estimates the heap held by the Scratch, including what it keeps for later uses.
func (s *Scratch) Bytes() int {
	const rowBytes, pointerBytes = 4, 8
	pointers := cap(s.result.pages) + cap(s.buffers)
	return s.owned*int(unsafe.Sizeof(page{})) + pointers*pointerBytes + cap(s.rows)*rowBytes
}

// Add adds the rows of a set.
func (s *Scratch) Add(set Set) {
	first, last := set.Bounds()
	switch {
	case int(last-first) == set.Len()-1: // the rows are consecutive, as the respondents of a survey are
		s.AddBetween(first, last)
	case set.bitmap == nil:
		s.AddRows(set.slice)
	case set.bitmap.sparse != nil:
		s.rows = set.AppendRows(s.rows[:0])
		s.AddRows(s.rows)
	default:
		s.AddDense(&set.bitmap.Dense)
	}
}

// AddDense adds the rows of a dense set.
func (s *Scratch) AddDense(d *Dense) {
	s.stale = true
	for i, p := range d.pages {
		switch {
		case p == emptyPage:
		case s.result.page(i) == emptyPage:
			*s.writablePage(i) = *p
		default:
			unite(s.buffers[i], p)
		}
	}
}

// AddRows adds rows given in any order.
func (s *Scratch) AddRows(rows []uint32) {
	s.stale = true
	for _, row := range rows {
		p := s.result.page(int(row / pageRows))
		if p == emptyPage {
			p = s.clearedPage(int(row / pageRows))
		}
		p[row/64%pageWords] |= 1 << (row % 64)
	}
}

// RemoveRows removes rows given in any order.
func (s *Scratch) RemoveRows(rows []uint32) {
	s.stale = true
	for _, row := range rows {
		if p := s.result.page(int(row / pageRows)); p != emptyPage {
			p[row/64%pageWords] &^= 1 << (row % 64)
		}
	}
}

// AddBetween adds every row in [first, last].
func (s *Scratch) AddBetween(first, last uint32) {
	s.stale = true
	for w := first / 64; w <= last/64; w++ {
		coversPage := w%pageWords == 0 && w*64 >= first && last-w*64 >= pageRows-1
		if coversPage {
			*s.writablePage(int(w / pageWords)) = *fullPage
			w += pageWords - 1
			continue
		}
		p := s.result.page(int(w / pageWords))
		if p == emptyPage {
			p = s.clearedPage(int(w / pageWords))
		}
		p[w%pageWords] |= wordBetween(w, first, last)
	}
}

// fullPage is a page with every row. It must not be changed.
var fullPage = (*page)(slices.Repeat([]uint64{math.MaxUint64}, pageWords))

// finish ends a pass that has written or dropped so many pages, and found so many rows in them.
func (s *Scratch) finish(pages, count int) {
	s.result.pages = s.result.pages[:min(pages, len(s.result.pages))]
	s.result.count = count
	s.stale = false
	s.result.tighten()
}

// dropPage empties page i.
func (s *Scratch) dropPage(i int) {
	if i < len(s.result.pages) {
		s.result.pages[i] = emptyPage
	}
}

// writablePage returns page i of the set for writing. If that was emptyPage, the page returned holds
// leftovers of an earlier use, which the caller must overwrite.
func (s *Scratch) writablePage(i int) *page {
	for i >= len(s.result.pages) {
		s.result.pages = append(s.result.pages, emptyPage)
	}
	for i >= len(s.buffers) {
		s.buffers = append(s.buffers, nil)
	}
	if s.buffers[i] == nil {
		s.buffers[i] = new(page)
		s.owned++
	}
	s.result.pages[i] = s.buffers[i]
	return s.buffers[i]
}

// clearedPage returns page i of the set for writing, with no rows in it.
func (s *Scratch) clearedPage(i int) *page {
	p := s.writablePage(i)
	*p = page{}
	return p
}
