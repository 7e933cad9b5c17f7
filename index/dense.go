package index

import (
	"math/bits"
	"slices"
)

// emptyPage stands in for every page with no rows, so that a probe need not test for nil. It must
// not be changed.
var emptyPage = new(page)

// A Dense is a read-only set of rows held as one bit a row.
type Dense struct {
	pages []*page
	summary
}

// A summary is the size and bounds of a set. No row lies outside [first, last], but removals may
// leave the bounds wider than they need be.
type summary struct {
	count       int
	first, last uint32
}

// Len returns the number of rows.
func (d *Dense) Len() int { return d.count }

// Bounds returns a range outside which the set has no rows.
func (d *Dense) Bounds() (first, last uint32) { return d.first, d.last }

// Contains reports whether the set holds the row.
func (d *Dense) Contains(row uint32) bool { return bitAt(d.pages, row) != 0 }

// bitAt returns 1 if the pages hold the row, and otherwise 0.
func bitAt(pages []*page, row uint32) int {
	if p := int(row / pageRows); p < len(pages) {
		return int(pages[p][row/64%pageWords] >> (row % 64) & 1)
	}
	return 0
}

// CountEach sets counts[i] to the number of the set's rows that are in others[i]. It reads each
// of its own pages once for all the others, while that page is in the nearest cache.
func (d *Dense) CountEach(counts []int, others []*Dense) {
	clear(counts)
	for i, p := range d.pages {
		if p == emptyPage {
			continue
		}
		for k := range others {
			if other := others[k].page(i); other != emptyPage {
				counts[k] += intersect(nil, []*page{p, other}, nil)
			}
		}
	}
}

// page returns page i for reading. Every page past the end of the set is emptyPage.
func (d *Dense) page(i int) *page {
	if i < len(d.pages) {
		return d.pages[i]
	}
	return emptyPage
}

// CountAmong returns how many of the rows are in the set.
func (d *Dense) CountAmong(rows []uint32) int {
	count := 0
	// probe reads a batch backwards, so the batches are taken backwards too. One steady direction
	// lets the processor prefetch.
	for end := len(rows); end > 0; end -= batchRows {
		batch := rows[max(0, end-batchRows):end]
		count += bits.OnesCount64(probe(d.pages, batch))
	}
	return count
}

// CountAscending is CountAmong for rows that ascend. It is faster if many of them share each page.
func (d *Dense) CountAscending(rows []uint32) int {
	const minRowsPerPage = 32 // A change of page costs a branch that cannot be predicted.
	if len(rows) < minRowsPerPage*len(d.pages) {
		return d.CountAmong(rows)
	}
	return countAscending(d.pages, rows)
}

// CountBetween returns how many rows of the set lie in [first, last], which must not be empty.
func (d *Dense) CountBetween(first, last uint32) int {
	word := func(w uint32) uint64 { return d.page(int(w / pageWords))[w%pageWords] }
	// The loop counts whole words, so the rows that they hold outside the range are subtracted.
	beforeFirst := word(first/64) & (1<<(first%64) - 1)
	afterLast := word(last/64) >> (last % 64) >> 1
	count := -bits.OnesCount64(beforeFirst) - bits.OnesCount64(afterLast)
	end := last/64 + 1
	for w := first / 64; w < end; {
		words := d.page(int(w / pageWords))[w%pageWords:]
		words = words[:min(uint32(len(words)), end-w)]
		for _, word := range words {
			count += bits.OnesCount64(word)
		}
		w += uint32(len(words))
	}
	return count
}

// MayHold reports whether the set could have a row in [first, last]. It only checks whether whole
// pages are empty, and answers true for a range of more than a few pages.
func (d *Dense) MayHold(first, last uint32) bool {
	const maxPages = 8
	for i := first / pageRows; i <= last/pageRows; i++ {
		if d.page(int(i)) != emptyPage || i-first/pageRows == maxPages {
			return true
		}
	}
	return false
}

// wordBetween returns the bits of word w that stand for rows in [first, last].
func wordBetween(w, first, last uint32) uint64 {
	mask := ^uint64(0)
	if w == first/64 {
		mask <<= first % 64
	}
	if w == last/64 {
		mask &= ^uint64(0) >> (63 - last%64)
	}
	return mask
}

// AppendRows appends the rows in ascending order.
func (d *Dense) AppendRows(dst []uint32) []uint32 {
	end := len(dst)
	dst = slices.Grow(dst, d.count+expandSlack)
	rowsPerPage := d.count / int(d.last/pageRows-d.first/pageRows+1)
	for i, p := range d.pages {
		if p != emptyPage {
			end += listPage(dst[end:cap(dst)], p, uint32(i)*pageRows, rowsPerPage)
		}
	}
	return dst[:end]
}

// listPage writes to dst the rows of a page that starts at row base, and returns how many. dst must have
// room for them and for expandSlack more. expected is about how many there are.
func listPage(dst []uint32, p *page, base uint32, expected int) int {
	// With fewer rows than this, nearly every word has one at most, and a plain loop is well predicted.
	const fewRows = 32
	var mask wordMask
	nonzeroWords(&mask, p)
	if expected < fewRows {
		return expandGo(dst, p, &mask, base)
	}
	return expand(dst, p, &mask, base)
}

// AppendBetween appends the rows that lie in [first, last], in ascending order.
func (d *Dense) AppendBetween(dst []uint32, first, last uint32) []uint32 {
	first, last = max(first, d.first), min(last, d.last)
	if d.count == 0 || first > last {
		return dst
	}
	start := len(dst)
	for i := first / pageRows; i <= last/pageRows; i++ {
		var mask wordMask
		hasRows := d.findNonzeroWords(&mask, int(i))
		if !hasRows {
			continue
		}
		// Narrow the mask to the words from low to high, which are those that overlap the range.
		pageStart := i * pageRows
		low := max(first, pageStart) / 64 % pageWords
		high := min(last, pageStart+pageRows-1) / 64 % pageWords
		for m := range uint32(len(mask)) {
			if m < low/64 || m > high/64 {
				mask[m] = 0
			}
			mask[m] &= wordBetween(m, low, high)
		}
		dst = slices.Grow(dst, int(high-low+1)*64+expandSlack)
		added := expand(dst[len(dst):cap(dst)], d.pages[i], &mask, pageStart)
		dst = dst[:len(dst)+added]
	}

	// Whole words were expanded, so a few rows at either end may lie outside the range.
	for len(dst) > start && dst[len(dst)-1] > last {
		dst = dst[:len(dst)-1]
	}
	early, _ := slices.BinarySearch(dst[start:], first)
	return slices.Delete(dst, start, start+early)
}

// tighten narrows the bounds to the start of the first nonzero word and the end of the last.
func (d *Dense) tighten() {
	d.first, d.last = 0, 0
	if d.count == 0 {
		return
	}
	var mask wordMask
	for i := range d.pages {
		hasRows := d.findNonzeroWords(&mask, i)
		if hasRows {
			m := slices.IndexFunc(mask[:], func(marks uint64) bool { return marks != 0 })
			firstWord := m*64 + bits.TrailingZeros64(mask[m])
			d.first = uint32(i)*pageRows + uint32(firstWord)*64
			break
		}
	}
	for i := len(d.pages) - 1; i >= 0; i-- {
		hasRows := d.findNonzeroWords(&mask, i)
		if hasRows {
			m := len(mask) - 1
			for mask[m] == 0 {
				m--
			}
			endWord := m*64 + bits.Len64(mask[m])
			d.last = uint32(i)*pageRows + uint32(endWord)*64 - 1
			break
		}
	}
}

// findNonzeroWords reports whether page i has any rows. If it has, mask is set to its nonzero words.
func (d *Dense) findNonzeroWords(mask *wordMask, i int) bool {
	if d.page(i) == emptyPage {
		return false
	}
	nonzeroWords(mask, d.pages[i])
	return *mask != wordMask{}
}
