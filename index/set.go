package index

import (
	"iter"
	"slices"
	"unsafe"

	"github.com/RoaringBitmap/roaring/v2"
)

// These thresholds decide when a set changes form. Each threshold for going back is at most half the
// one for going forward, so a set that hovers around one is not converted on every write.
const (
	// A slice is copied on every write, which bounds its length.
	maxSliceRows = 512
	// A Roaring container costs about 64 bytes and then saves 2 a row.
	rowsPerContainer = 32
	// From one row in 32, words cost at most twice a Roaring array and intersect 90 times faster.
	denseFrom = 32
	// From one row in 64, they cost at most four times. That is worth it for the few large sets of a tag.
	denseIfAskedFrom = 64
)

// containerBits is how many low bits of a row select it within one Roaring container.
const containerBits = 16

// A Set is a persistent set of rows. The zero Set is empty.
type Set struct {
	slice  []uint32   // the rows of a small set, ascending; never changed in place
	bitmap *bitmapSet // the rows of any other set, in which slice is nil
}

// Of returns the set of the given rows. It is fastest when they ascend, and does not keep the slice.
func Of(rows []uint32) Set {
	if len(rows) == 0 {
		return Set{}
	}
	containers := 1
	for i := 1; i < len(rows); i++ {
		if rows[i] <= rows[i-1] {
			return Of(slices.Compact(slices.Sorted(slices.Values(rows))))
		}
		if rows[i]>>containerBits != rows[i-1]>>containerBits {
			containers++
		}
	}
	whole := summary{count: len(rows), first: rows[0], last: rows[len(rows)-1]}
	switch {
	case whole.hasDensity(denseFrom):
		return Set{bitmap: newDense(rows, whole)}
	case len(rows) > maxSliceRows || len(rows) > rowsPerContainer*(containers+2):
		return Set{bitmap: newSparse(rows, whole)}
	}
	return Set{slice: slices.Clone(rows)}
}

// hasDensity reports whether the set holds at least one in n of the rows of the pages that it spans.
func (x summary) hasDensity(n int64) bool {
	pages := int64(x.last/pageRows-x.first/pageRows) + 1
	return int64(x.count)*n >= pages*pageRows
}

// Len returns the number of rows.
func (s Set) Len() int {
	if s.bitmap != nil {
		return s.bitmap.count
	}
	return len(s.slice)
}

// Bounds returns a range outside which the set has no rows.
func (s Set) Bounds() (first, last uint32) {
	switch {
	case s.bitmap != nil:
		return s.bitmap.Bounds()
	case len(s.slice) > 0:
		return s.slice[0], s.slice[len(s.slice)-1]
	}
	return 0, 0
}

// Last returns the upper of the [Set.Bounds], which reads less memory than both do.
func (s Set) Last() uint32 {
	switch {
	case s.bitmap != nil:
		return s.bitmap.last
	case len(s.slice) > 0:
		return s.slice[len(s.slice)-1]
	}
	return 0
}

// Dense returns the set's words, or nil if it is held in a sparse form. The result shares the set's memory.
func (s Set) Dense() *Dense {
	if s.bitmap == nil || s.bitmap.sparse != nil {
		return nil
	}
	return &s.bitmap.Dense
}

// Contains reports whether the set holds the row.
func (s Set) Contains(row uint32) bool {
	switch {
	case s.bitmap == nil:
		_, found := slices.BinarySearch(s.slice, row)
		return found
	case s.bitmap.sparse != nil:
		return s.bitmap.sparse.Contains(row)
	}
	return s.bitmap.Contains(row)
}

// Sift filters rows by membership as [Dense.Sift] does, for a set of any form.
func (s Set) Sift(dst, rows []uint32, want bool) []uint32 {
	if d := s.Dense(); d != nil {
		return d.Sift(dst, rows, want)
	}
	dst = dst[:0]
	for _, row := range rows {
		if s.Contains(row) == want {
			dst = append(dst, row)
		}
	}
	return dst
}

// AppendRows appends the rows in ascending order.
func (s Set) AppendRows(dst []uint32) []uint32 {
	switch {
	case s.bitmap == nil:
		return append(dst, s.slice...)
	case s.bitmap.sparse == nil:
		return s.bitmap.AppendRows(dst)
	}
	start := len(dst)
	dst = slices.Grow(dst, s.Len())[:start+s.Len()]
	tail := dst[start:]
	s.bitmap.sparse.ToExistingArray(&tail)
	return dst
}

// Batches yields the rows in ascending order, some at a time. A batch is valid until the next, and may be
// changed. A large set is read in far less memory than AppendRows needs.
func (s Set) Batches(space *[]uint32) iter.Seq[[]uint32] {
	return func(yield func([]uint32) bool) {
		d := s.Dense()
		if d == nil {
			*space = s.AppendRows((*space)[:0])
			yield(*space)
			return
		}
		*space = slices.Grow((*space)[:0], pageRows+expandSlack)
		rows := (*space)[:cap(*space)]
		for i, p := range d.pages {
			if p != emptyPage && !yield(rows[:listPage(rows, p, uint32(i)*pageRows, pageRows)]) {
				return
			}
		}
	}
}

// AppendBetween appends the rows that lie in [first, last], in ascending order.
func (s Set) AppendBetween(dst []uint32, first, last uint32) []uint32 {
	switch {
	case s.bitmap == nil:
		if s.Last() < first {
			return dst
		}
		for _, row := range s.slice[searchFromEnd(s.slice, first):] {
			if row > last {
				break
			}
			dst = append(dst, row)
		}
	case s.bitmap.sparse != nil:
		var rows roaring.IntIterator
		rows.Initialize(s.bitmap.sparse)
		rows.AdvanceIfNeeded(first)
		for rows.HasNext() && rows.PeekNext() <= last {
			dst = append(dst, rows.Next())
		}
	default:
		dst = s.bitmap.AppendBetween(dst, first, last)
	}
	return dst
}

// searchFromEnd returns how many of some ascending rows are below one. It looks at the last few first,
// because the newest rows are the ones most asked for, and they share a line of the cache.
func searchFromEnd(rows []uint32, row uint32) int {
	const newest = 8
	for end := len(rows); end > max(0, len(rows)-newest); end-- {
		if rows[end-1] < row {
			return end
		}
	}
	i, _ := slices.BinarySearch(rows, row)
	return i
}

// Add puts a row in the set.
func (s *Set) Add(e *Edit, row uint32) {
	if e == nil {
		e = new(Edit)
		defer e.Done()
	}
	if s.bitmap == nil {
		if i, found := slices.BinarySearch(s.slice, row); !found {
			s.slice = slices.Concat(s.slice[:i], []uint32{row}, s.slice[i:])
		}
	} else if !s.Contains(row) {
		s.bitmap = s.bitmap.mutable(e)
		s.bitmap.add(row)
	}
	s.convertIfNeeded()
}

// Remove takes a row out of the set.
func (s *Set) Remove(e *Edit, row uint32) {
	if e == nil {
		e = new(Edit)
		defer e.Done()
	}
	if s.bitmap == nil {
		if i, found := slices.BinarySearch(s.slice, row); found {
			s.slice = slices.Concat(s.slice[:i], s.slice[i+1:])
		}
	} else if s.Contains(row) {
		s.bitmap = s.bitmap.mutable(e)
		s.bitmap.remove(row)
	}
	s.convertIfNeeded()
}

// PreferDense holds the set as words from half the density at which it otherwise would.
func (s *Set) PreferDense() {
	if b := s.bitmap; b != nil && b.sparse != nil && b.hasDensity(denseIfAskedFrom) {
		s.bitmap = newDense(s.AppendRows(nil), b.summary)
	}
}

// convertIfNeeded rebuilds a set whose size or density no longer suits its form.
func (s *Set) convertIfNeeded() {
	var fits bool
	switch b := s.bitmap; {
	case b == nil:
		fits = len(s.slice) <= maxSliceRows
	case b.sparse != nil:
		fits = b.count > rowsPerContainer && !b.hasDensity(denseFrom)
	default:
		fits = b.hasDensity(2 * denseIfAskedFrom)
	}
	if !fits {
		*s = Of(s.AppendRows(nil))
	}
}

// Bytes estimates the heap held by the set.
func (s Set) Bytes() int {
	const rowBytes, pointerBytes = 4, 8
	b := s.bitmap
	if b == nil {
		return rowBytes * cap(s.slice)
	}
	bytes := int(unsafe.Sizeof(*b)) + pointerBytes*cap(b.pages)
	if b.sparse != nil {
		const containerOverhead = 64 // GetSizeInBytes leaves out Go's headers
		return bytes + int(unsafe.Sizeof(roaring.Bitmap{})) +
			int(b.sparse.GetSizeInBytes()+containerOverhead*b.sparse.Stats().Containers)
	}
	for _, p := range b.pages {
		if p != emptyPage {
			bytes += int(unsafe.Sizeof(*p))
		}
	}
	return bytes
}
