package index

import (
	"math"
	"slices"
)

// A Scratch is a dense set that is changed in place, for the intermediate results of a query.
// It keeps its memory between uses, and only touches the pages that hold rows.
// The zero Scratch is empty. A Scratch is for one goroutine at a time.
type Scratch struct {
	result Dense
	stale  bool    // result's extent needs working out
	own    []*page // result.pages[i] is blank or own[i]

	all, none []*page
	rows      []uint32
}

// Reset empties the set.
func (s *Scratch) Reset() {
	s.result, s.stale = Dense{pages: s.result.pages[:0]}, false
}

// Dense returns the set as it stands. The result is valid until the Scratch is next changed.
func (s *Scratch) Dense() *Dense {
	if s.stale {
		s.stale, s.result.count = false, 0
		for i, p := range s.result.pages {
			if p != blank {
				s.result.count += intersect(nil, s.result.pages[i:i+1], nil)
			}
		}
		s.result.tighten()
	}
	return &s.result
}

// Add adds the rows of a set.
func (s *Scratch) Add(set Set) {
	switch first, last := set.Bounds(); {
	case int(last-first) == set.Len()-1: // one run, as the respondents of a survey are
		s.AddBetween(first, last)
	case set.large == nil:
		s.AddRows(set.few)
	case set.large.bitmap != nil:
		s.rows = set.AppendRows(s.rows[:0])
		s.AddRows(s.rows)
	default:
		s.AddDense(&set.large.Dense)
	}
}

// AddDense adds the rows of a dense set.
func (s *Scratch) AddDense(d *Dense) {
	s.stale = true
	for i, p := range d.pages {
		switch {
		case p == blank:
		case s.result.page(i) == blank:
			*s.claim(i) = *p
		default:
			unite(s.own[i], p)
		}
	}
}

// AddRows adds rows given in any order.
func (s *Scratch) AddRows(rows []uint32) {
	s.stale = true
	for _, row := range rows {
		p := s.result.page(int(row / pageRows))
		if p == blank {
			p = s.claimEmpty(int(row / pageRows))
		}
		p[row/64%pageWords] |= 1 << (row % 64)
	}
}

// AddBetween adds every row in [first, last].
func (s *Scratch) AddBetween(first, last uint32) {
	s.stale = true
	for w := first / 64; w <= last/64; w++ {
		if w%pageWords == 0 && w*64 >= first && last-w*64 >= pageRows-1 {
			*s.claim(int(w / pageWords)) = *solid
			w += pageWords - 1
			continue
		}
		p := s.result.page(int(w / pageWords))
		if p == blank {
			p = s.claimEmpty(int(w / pageWords))
		}
		p[w%pageWords] |= wordBetween(w, first, last)
	}
}

// solid is a page with every row. It is never written.
var solid = (*page)(slices.Repeat([]uint64{math.MaxUint64}, pageWords))

// Intersect makes the set hold the rows that are in every set of all and in no set of none, in one
// pass over the words. The Scratch's own Dense may be among them. An empty all gives no rows.
func (s *Scratch) Intersect(all, none []*Dense) {
	pages, count := commonPages(all), 0
	for i := range pages {
		found := 0
		if s.operands(i, all, none) {
			found = intersect(s.claim(i), s.all, s.none)
		}
		if found == 0 && i < len(s.result.pages) {
			s.result.pages[i] = blank
		}
		count += found
	}
	s.result.pages = s.result.pages[:min(pages, len(s.result.pages))]
	s.result.count, s.stale = count, false
	s.result.tighten()
	s.forgetOperands()
}

// Count returns how many rows Intersect would find. It stores nothing and leaves the set as it is.
func (s *Scratch) Count(all, none []*Dense) int {
	count := 0
	for i := range commonPages(all) {
		if s.operands(i, all, none) {
			count += intersect(nil, s.all, s.none)
		}
	}
	s.forgetOperands()
	return count
}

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

// operands lines up page i of each set for the kernel, or reports that the result is empty there.
func (s *Scratch) operands(i int, all, none []*Dense) bool {
	s.all, s.none = s.all[:0], s.none[:0]
	for _, d := range all {
		if d.pages[i] == blank {
			return false
		}
		s.all = append(s.all, d.pages[i])
	}
	for _, d := range none {
		if p := d.page(i); p != blank {
			s.none = append(s.none, p)
		}
	}
	return true
}

// forgetOperands keeps an idle Scratch from holding other sets' pages alive.
func (s *Scratch) forgetOperands() {
	clear(s.all[:cap(s.all)])
	clear(s.none[:cap(s.none)])
}

// claim makes page i writable. If it was blank, its content is arbitrary.
func (s *Scratch) claim(i int) *page {
	for i >= len(s.result.pages) {
		s.result.pages = append(s.result.pages, blank)
	}
	for i >= len(s.own) {
		s.own = append(s.own, nil)
	}
	if s.own[i] == nil {
		s.own[i] = new(page)
	}
	s.result.pages[i] = s.own[i]
	return s.own[i]
}

func (s *Scratch) claimEmpty(i int) *page {
	p := s.claim(i)
	*p = page{}
	return p
}
