package index

import (
	"slices"
	"unsafe"

	"github.com/RoaringBitmap/roaring/v2"
)

// Where a set changes form. Each threshold for going back is at most half the one for going
// forward, so a set that hovers around one is not converted on every write.
const (
	// A slice is copied on every write, which bounds its length.
	maxSliceRows = 512
	// A Roaring container costs about 64 bytes and then saves 2 a row.
	rowsPerContainer = 32
	// From one row in 32, words cost at most twice a Roaring array and intersect 90 times faster.
	denseFrom = 32
)

// A Set is a persistent set of rows. The zero Set is empty.
type Set struct {
	few   []uint32 // ascending; never changed in place
	large *large   // when set, few is nil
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
		if rows[i]>>16 != rows[i-1]>>16 {
			containers++
		}
	}
	whole := extent{count: len(rows), first: rows[0], last: rows[len(rows)-1]}
	switch {
	case whole.fills(denseFrom):
		return Set{large: newDense(rows, whole)}
	case len(rows) > maxSliceRows || len(rows) > rowsPerContainer*(containers+2):
		return Set{large: newSparse(rows, whole)}
	}
	return Set{few: slices.Clone(rows)}
}

// fills reports whether the set has one row in n of the pages that it spans.
func (x extent) fills(n int64) bool {
	pages := int64(x.last/pageRows-x.first/pageRows) + 1
	return int64(x.count)*n >= pages*pageRows
}

// Len returns the number of rows.
func (s Set) Len() int {
	if s.large != nil {
		return s.large.count
	}
	return len(s.few)
}

// Bounds returns a range outside which the set has no rows.
func (s Set) Bounds() (first, last uint32) {
	switch {
	case s.large != nil:
		return s.large.Bounds()
	case len(s.few) > 0:
		return s.few[0], s.few[len(s.few)-1]
	}
	return 0, 0
}

// Dense returns the set's words, or nil if it is held in a sparse form.
func (s Set) Dense() *Dense {
	if s.large == nil || s.large.bitmap != nil {
		return nil
	}
	return &s.large.Dense
}

// Contains reports whether the set holds the row.
func (s Set) Contains(row uint32) bool {
	switch {
	case s.large == nil:
		_, found := slices.BinarySearch(s.few, row)
		return found
	case s.large.bitmap != nil:
		return s.large.bitmap.Contains(row)
	}
	return s.large.Contains(row)
}

// Sift is [Dense.Sift] for a set of any form.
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
	case s.large == nil:
		return append(dst, s.few...)
	case s.large.bitmap == nil:
		return s.large.AppendRows(dst)
	}
	start := len(dst)
	dst = slices.Grow(dst, s.Len())[:start+s.Len()]
	tail := dst[start:]
	s.large.bitmap.ToExistingArray(&tail)
	return dst
}

// AppendBetween appends the rows that lie in [first, last], in ascending order.
func (s Set) AppendBetween(dst []uint32, first, last uint32) []uint32 {
	switch {
	case s.large == nil:
		rows := s.few
		if len(rows) == 0 || rows[len(rows)-1] < first || rows[0] > last {
			return dst
		}
		start, _ := slices.BinarySearch(rows, first)
		for ; start < len(rows) && rows[start] <= last; start++ {
			dst = append(dst, rows[start])
		}
	case s.large.bitmap != nil:
		var rows roaring.IntIterator
		rows.Initialize(s.large.bitmap)
		for rows.AdvanceIfNeeded(first); rows.HasNext() && rows.PeekNext() <= last; {
			dst = append(dst, rows.Next())
		}
	default:
		dst = s.large.AppendBetween(dst, first, last)
	}
	return dst
}

// Add puts a row in the set.
func (s *Set) Add(e *Edit, row uint32) {
	if s.large == nil {
		if i, found := slices.BinarySearch(s.few, row); !found {
			s.few = slices.Concat(s.few[:i], []uint32{row}, s.few[i:])
		}
	} else if !s.Contains(row) {
		s.large = s.large.draft(e)
		s.large.add(row)
	}
	s.reshape()
}

// Remove takes a row out of the set.
func (s *Set) Remove(e *Edit, row uint32) {
	if s.large == nil {
		if i, found := slices.BinarySearch(s.few, row); found {
			s.few = slices.Concat(s.few[:i], s.few[i+1:])
		}
	} else if s.Contains(row) {
		s.large = s.large.draft(e)
		s.large.remove(row)
	}
	s.reshape()
}

// reshape converts a set that has outgrown its form.
func (s *Set) reshape() {
	var fits bool
	switch l := s.large; {
	case l == nil:
		fits = len(s.few) <= maxSliceRows
	case l.bitmap != nil:
		fits = l.count > rowsPerContainer && !l.fills(denseFrom)
	default:
		fits = l.fills(2 * denseFrom)
	}
	if !fits {
		*s = Of(s.AppendRows(nil))
	}
}

// Bytes estimates the heap held by the set.
func (s Set) Bytes() int {
	l := s.large
	if l == nil {
		return 4 * cap(s.few)
	}
	bytes := int(unsafe.Sizeof(*l)) + 8*cap(l.pages)
	if l.bitmap != nil {
		const containerOverhead = 64 // GetSizeInBytes leaves out Go's headers
		return bytes + int(unsafe.Sizeof(roaring.Bitmap{})) +
			int(l.bitmap.GetSizeInBytes()+containerOverhead*l.bitmap.Stats().Containers)
	}
	for _, p := range l.pages {
		if p != blank {
			bytes += int(unsafe.Sizeof(*p))
		}
	}
	return bytes
}
