package index

import "slices"

// Intersect makes the set hold the rows that are in every set of all and in no set of none, in one
// pass over the words. The Scratch's own Dense may be among them. An empty all gives no rows.
func (s *Scratch) Intersect(all, none []*Dense) {
	pages := commonPages(all)
	count := 0
	o := operands{pages: make([]*page, 0, usualOperands)}
	for i := range pages {
		found := 0
		o = o.load(i, all, none)
		if len(o.pages) > 0 {
			found = o.intersect(s.writablePage(i))
		}
		if found == 0 {
			s.dropPage(i)
		}
		count += found
	}
	s.finish(pages, count)
}

// Count returns how many rows Intersect would find. It stores nothing and leaves the set as it is.
func (s *Scratch) Count(all, none []*Dense) int {
	count := 0
	o := operands{pages: make([]*page, 0, usualOperands)}
	for i := range commonPages(all) {
		o = o.load(i, all, none)
		if len(o.pages) > 0 {
			count += o.intersect(nil)
		}
	}
	return count
}

// AppendIntersection appends the rows that Intersect would find, in ascending order. It leaves the set empty.
// Each page is listed while it is in the nearest cache, which beats storing them all if the rows are few.
func (s *Scratch) AppendIntersection(dst []uint32, all, none []*Dense) []uint32 {
	space := s.writablePage(0)
	o := operands{pages: make([]*page, 0, usualOperands)}
	for i := range commonPages(all) {
		o = o.load(i, all, none)
		if len(o.pages) == 0 {
			continue
		}
		if found := o.intersect(space); found > 0 {
			end := len(dst)
			dst = slices.Grow(dst, found+expandSlack)
			dst = dst[:end+listPage(dst[end:cap(dst)], space, uint32(i)*pageRows, found)]
		}
	}
	s.Reset()
	return dst
}

// commonPages returns the number of pages in the shortest of the sets, or 0 if there are no sets.
func commonPages(all []*Dense) int {
	if len(all) == 0 {
		return 0
	}
	pages := len(all[0].pages)
	for _, d := range all[1:] {
		pages = min(pages, len(d.pages))
	}
	return pages
}

// An operands holds one page of each set of an intersection.
type operands struct {
	pages []*page
	all   int // how many of them must hold a row; the rest must not
}

// usualOperands is room for the pages of most intersections, which then stay on the stack.
const usualOperands = 8

// load returns the operands for page i, in the same space. If a set of all has no rows in that page, the
// intersection has none either, and the result has no pages.
func (o operands) load(i int, all, none []*Dense) operands {
	pages := o.pages[:0]
	for _, d := range all {
		if d.pages[i] == emptyPage {
			return operands{pages: pages[:0]}
		}
		pages = append(pages, d.pages[i])
	}
	for _, d := range none {
		if p := d.page(i); p != emptyPage {
			pages = append(pages, p)
		}
	}
	return operands{pages: pages, all: len(all)}
}

func (o operands) intersect(dst *page) int { return intersect(dst, o.pages[:o.all], o.pages[o.all:]) }
