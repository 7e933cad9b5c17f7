package index

import (
	"math/bits"
	"slices"
)

// blank stands for every page with no rows, so that a probe need not test for nil. It is never written.
var blank = new(page)

// A Dense is a read-only set of rows held as one bit a row.
type Dense struct {
	pages []*page
	extent
}

// An extent sums up a set. No row lies outside [first, last]; removals may leave the bounds loose.
type extent struct {
	count       int
	first, last uint32
}

// Len returns the number of rows.
func (d *Dense) Len() int { return d.count }

// Bounds returns a range outside which the set has no rows.
func (d *Dense) Bounds() (first, last uint32) { return d.first, d.last }

// Contains reports whether the set holds the row.
func (d *Dense) Contains(row uint32) bool { return bit(d.pages, row) != 0 }

func bit(pages []*page, row uint32) int {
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
		for k := 0; k < len(others) && p != blank; k++ {
			if other := others[k].page(i); other != blank {
				counts[k] += intersect(nil, []*page{p, other}, nil)
			}
		}
	}
}

func (d *Dense) page(i int) *page {
	if i < len(d.pages) {
		return d.pages[i]
	}
	return blank
}

// Sift copies to dst, in order, the rows whose membership equals want, and returns them.
// dst must have room for all the rows, and may be rows itself.
func (d *Dense) Sift(dst, rows []uint32, want bool) []uint32 { return d.SiftBy(dst, rows, rows, want) }

// SiftBy is Sift, but rows[i] is judged by the membership of proxies[i].
func (d *Dense) SiftBy(dst, rows, proxies []uint32, want bool) []uint32 {
	dst, kept := dst[:len(rows)], 0
	for len(rows) > 0 {
		// Gathering the answers in a word first avoids both a branch that could not be predicted and
		// stores whose address waits on a load, which stall processors that guard against Spectre.
		batch := rows[:min(64, len(rows))]
		hits := mark(d.pages, proxies[:len(batch)])
		if !want {
			hits ^= 1<<len(batch) - 1
		}
		kept += keep(dst[kept:], batch, hits)
		rows, proxies = rows[len(batch):], proxies[len(batch):]
	}
	return dst[:kept]
}

// SiftWithin is [Dense.Sift] for the condition that values[i], which goes with rows[i], lies in [low, high].
func SiftWithin(dst, rows []uint32, values []uint64, low, high uint64, want bool) []uint32 {
	dst, kept := dst[:len(rows)], 0
	for start := 0; start < len(rows); start += 64 {
		batch := rows[start:min(start+64, len(rows))]
		var hits uint64
		for _, value := range slices.Backward(values[start:][:len(batch)]) {
			_, outside := bits.Sub64(high-low, value-low, 0)
			hits = 2*hits + outside
		}
		if want {
			hits ^= 1<<len(batch) - 1
		}
		kept += keep(dst[kept:], batch, hits)
	}
	return dst[:kept]
}

// CountAmong returns how many of the rows are in the set.
func (d *Dense) CountAmong(rows []uint32) int {
	count := 0
	// From the end, as mark reads them: one steady direction lets the processor fetch ahead.
	for end := len(rows); end > 0; end -= 64 {
		count += bits.OnesCount64(mark(d.pages, rows[max(0, end-64):end]))
	}
	return count
}

// CountBetween returns how many rows of the set lie in [first, last], which must not be empty.
func (d *Dense) CountBetween(first, last uint32) int {
	word := func(w uint32) uint64 { return d.page(int(w / pageWords))[w%pageWords] }
	count := -bits.OnesCount64(word(first/64)&(1<<(first%64)-1)) - bits.OnesCount64(word(last/64)>>(last%64)>>1)
	for w, end := first/64, last/64+1; w < end; {
		words := d.page(int(w / pageWords))[w%pageWords:]
		words = words[:min(uint32(len(words)), end-w)]
		for _, word := range words {
			count += bits.OnesCount64(word)
		}
		w += uint32(len(words))
	}
	return count
}

// MayHold reports whether the set could have a row in [first, last]. It looks only at a few whole pages.
func (d *Dense) MayHold(first, last uint32) bool {
	const mostPages = 8
	for i := first / pageRows; i <= last/pageRows; i++ {
		if d.page(int(i)) != blank || i-first/pageRows == mostPages {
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
	var mask wordMask
	for i, p := range d.pages {
		if p != blank {
			occupied(&mask, p)
			end += expand(dst[end:cap(dst)], p, &mask, uint32(i)*pageRows)
		}
	}
	return dst[:end]
}

// AppendBetween appends the rows that lie in [first, last], in ascending order.
func (d *Dense) AppendBetween(dst []uint32, first, last uint32) []uint32 {
	if first, last = max(first, d.first), min(last, d.last); d.count == 0 || first > last {
		return dst
	}
	start := len(dst)
	for i := first / pageRows; i <= last/pageRows; i++ {
		var mask wordMask
		if !d.markWords(&mask, int(i)) {
			continue
		}
		// Whole words are listed, and the few rows beyond either end dropped afterwards.
		low, high := max(first, i*pageRows)/64%pageWords, min(last, i*pageRows+pageRows-1)/64%pageWords
		for m := range uint32(len(mask)) {
			if m < low/64 || m > high/64 {
				mask[m] = 0
			}
			mask[m] &= wordBetween(m, low, high)
		}
		dst = slices.Grow(dst, int(high-low+1)*64+expandSlack)
		dst = dst[:len(dst)+expand(dst[len(dst):cap(dst)], d.pages[i], &mask, i*pageRows)]
	}
	for len(dst) > start && dst[len(dst)-1] > last {
		dst = dst[:len(dst)-1]
	}
	early, _ := slices.BinarySearch(dst[start:], first)
	return slices.Delete(dst, start, start+early)
}

// tighten makes the bounds exact to a word.
func (d *Dense) tighten() {
	d.first, d.last = 0, 0
	if d.count == 0 {
		return
	}
	var mask wordMask
	for i := 0; !d.markWords(&mask, i); i++ {
		d.first += pageRows
	}
	m := slices.IndexFunc(mask[:], func(marks uint64) bool { return marks != 0 })
	d.first += uint32(m*64+bits.TrailingZeros64(mask[m])) * 64

	i := len(d.pages) - 1
	for !d.markWords(&mask, i) {
		i--
	}
	for m = len(mask) - 1; mask[m] == 0; {
		m--
	}
	d.last = uint32(i)*pageRows + uint32(m*64+bits.Len64(mask[m]))*64 - 1
}

// markWords marks the occupied words of page i and reports whether there are any.
func (d *Dense) markWords(mask *wordMask, i int) bool {
	if d.page(i) == blank {
		return false
	}
	occupied(mask, d.pages[i])
	return *mask != wordMask{}
}
