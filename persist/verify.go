package persist

import (
	"bytes"
	"os"
	"slices"
)

// This file checks bbolt's page structure with plain reads. bbolt trusts that structure: a bad pointer
// makes it crash or loop, and a bad free list makes it overwrite live pages. Its own checker trusts it
// too, and runs on a goroutine whose panic cannot be recovered. The reads also warm the system's cache,
// which bbolt's memory map does twenty times slower.

// maxDepth is the most levels of pages that a sound file is taken to have.
const maxDepth = 64

// A verifier checks that every page is either free or reached exactly once, and that keys ascend.
type verifier struct {
	file     *os.File
	pageSize int64
	seen     []bool           // by page id, whether the page was reached or listed as free
	buffers  [maxDepth][]byte // one for each level of the descent
}

func verifyPages(file *os.File) error {
	h, err := readHeader(file)
	if err != nil {
		return err
	}
	v := verifier{file: file, pageSize: int64(h.PageSize), seen: make([]bool, h.Pages)}
	if err := v.markSeen(0, metaPages); err != nil {
		return err
	}
	if err := v.checkSubtree(h.Root, 0, nil, nil); err != nil {
		return err
	}
	if h.Freelist == noFreelist {
		// Shortlist always stores a free list, so this is another program's file. checkFormat will say so.
		return nil
	}
	if err := v.checkFreelist(h.Freelist); err != nil {
		return err
	}
	if lost := slices.Index(v.seen, false); lost >= 0 {
		return corrupt("page %d is neither used nor free", lost)
	}
	return nil
}

// markSeen marks count pages from first, which must lie in the file and not have been seen before.
func (v *verifier) markSeen(first, count uint64) error {
	pages := uint64(len(v.seen))
	if first >= pages || count > pages-first {
		return corrupt("page %d lies outside the file", first)
	}
	for id := first; id < first+count; id++ {
		if v.seen[id] {
			return corrupt("page %d is used twice", id)
		}
		v.seen[id] = true
	}
	return nil
}

// read returns a page with its overflow pages, and marks them as seen. The result is valid until the
// next read at the same depth.
func (v *verifier) read(id uint64, depth int) ([]byte, error) {
	if depth >= maxDepth {
		return nil, corrupt("page %d is nested too deep", id)
	}
	if err := v.markSeen(id, 1); err != nil {
		return nil, err
	}
	page := slices.Grow(v.buffers[depth][:0], int(v.pageSize))[:v.pageSize]
	if _, err := v.file.ReadAt(page, int64(id)*v.pageSize); err != nil {
		return nil, err
	}
	if native.Uint64(page) != id {
		return nil, corrupt("page %d is not where it should be", id)
	}
	if overflow := native.Uint32(page[pageOverflowOffset:]); overflow > 0 {
		if err := v.markSeen(id+1, uint64(overflow)); err != nil {
			return nil, err
		}
		more := int(int64(overflow) * v.pageSize)
		page = slices.Grow(page, more)[:len(page)+more]
		if _, err := v.file.ReadAt(page[v.pageSize:], int64(id+1)*v.pageSize); err != nil {
			return nil, err
		}
	}
	v.buffers[depth] = page
	return page, nil
}

// checkFreelist reads the free list at page id, and marks the pages in it as seen.
func (v *verifier) checkFreelist(id uint64) error {
	page, err := v.read(id, 0)
	if err != nil {
		return err
	}
	kind := native.Uint16(page[pageKindOffset:])
	count := uint64(native.Uint16(page[pageCountOffset:]))
	ids := page[pageHeaderBytes:]
	if count == longFreelist {
		count = native.Uint64(ids)
		ids = ids[pageIDBytes:]
	}
	if kind != freelistPage || count > uint64(len(ids)/pageIDBytes) {
		return corrupt("its list of free pages is broken")
	}
	for i := range count {
		if err := v.markSeen(native.Uint64(ids[i*pageIDBytes:]), 1); err != nil {
			return err
		}
	}
	return nil
}

// checkSubtree checks page id and the pages under it. Their keys must not be below first, and must
// be below limit. Either may be nil, for no constraint.
func (v *verifier) checkSubtree(id uint64, depth int, first, limit []byte) error {
	page, err := v.read(id, depth)
	if err != nil {
		return err
	}
	elements, ok := parsePage(page)
	if !ok || !keysFit(elements, first, limit) {
		return corrupt("page %d is broken", id)
	}
	for i, e := range elements {
		switch {
		case e.child != 0 && i+1 < len(elements):
			err = v.checkSubtree(e.child, depth+1, e.key, elements[i+1].key)
		case e.child != 0:
			err = v.checkSubtree(e.child, depth+1, e.key, limit)
		case e.bucket != nil:
			err = v.checkBucket(id, depth, e.bucket)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// keysFit reports whether a page's keys lie from first up to limit. Either may be nil, but there is no
// limit without a first. A parent's key is usually its child's first, but bbolt promises only this much.
func keysFit(elements []element, first, limit []byte) bool {
	if first != nil && (len(elements) == 0 || bytes.Compare(elements[0].key, first) < 0) {
		return false
	}
	return limit == nil || bytes.Compare(elements[len(elements)-1].key, limit) < 0
}

// checkBucket checks a bucket that is a value in page id.
func (v *verifier) checkBucket(id uint64, depth int, value []byte) error {
	if root := native.Uint64(value); root != 0 {
		return v.checkSubtree(root, depth+1, nil, nil)
	}
	// A small bucket is held inline, as one leaf with no buckets in it.
	inline, ok := parsePage(value[bucketHeaderBytes:])
	nests := slices.ContainsFunc(inline, func(e element) bool { return e.child != 0 || e.bucket != nil })
	if !ok || nests {
		return corrupt("a bucket in page %d is broken", id)
	}
	return nil
}
