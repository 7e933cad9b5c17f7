package persist

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/fnv"
	"io"
	"os"
	"slices"
)

// This file checks bbolt's page structure (its format 2) with plain reads. bbolt trusts that
// structure: a bad pointer makes it crash or loop, a bad free list makes it overwrite live pages, and
// its own checker does the same on a goroutine that cannot be guarded. The reads also warm the
// system's cache, which bbolt's memory map does twenty times slower.

const (
	boltMagic   = 0xED0CDAED
	boltVersion = 2

	pageHeaderBytes   = 16 // id uint64, flags uint16, count uint16, overflow uint32
	elementBytes      = 16
	bucketHeaderBytes = 16 // root uint64, sequence uint64

	branchPage    = 0x01
	leafPage      = 0x02
	freelistPage  = 0x10
	bucketElement = 0x01

	noFreelist = 1<<64 - 1
	maxDepth   = 64
)

var native = binary.NativeEndian

// A header is the content of one of bbolt's two meta pages.
type header struct {
	Magic, Version, PageSize, Flags                   uint32
	Root, Sequence, Freelist, Pages, Commit, Checksum uint64
}

// readHeader returns the newer header. bbolt would pass over a damaged one, which silently undoes
// the last commit. A header lies within one sector, so no crash leaves it half written.
func readHeader(file *os.File) (header, error) {
	first, err := readHeaderAt(file, 0)
	if err != nil {
		return header{}, err
	}
	second, err := readHeaderAt(file, int64(first.PageSize))
	if err != nil || second.Commit > first.Commit {
		return second, err
	}
	return first, nil
}

func readHeaderAt(file *os.File, offset int64) (h header, err error) {
	raw := make([]byte, binary.Size(h))
	if _, err := file.ReadAt(raw, offset+pageHeaderBytes); err != nil && !errors.Is(err, io.EOF) {
		return h, err
	}
	_, _ = binary.Decode(raw, native, &h) // raw has h's size
	sum := fnv.New64a()
	sum.Write(raw[:len(raw)-8])
	switch {
	case h.Magic != boltMagic && offset == 0:
		return h, corrupt("it does not start as a Shortlist database does, so it may be some other file")
	case h.Magic != boltMagic || h.Version != boltVersion || h.Checksum != sum.Sum64() || h.PageSize < 512:
		return h, corrupt("its header at byte %d is broken", offset)
	}
	info, err := file.Stat()
	if err == nil && uint64(info.Size())/uint64(h.PageSize) < h.Pages {
		return h, corrupt("it is cut short, to %d of %d bytes", info.Size(), h.Pages*uint64(h.PageSize))
	}
	return h, err
}

// A verifier checks that every page is either free or reached exactly once, and that keys ascend.
type verifier struct {
	file     *os.File
	pageSize int64
	claimed  []bool
	buffers  [maxDepth][]byte // one for each level of the descent
}

func verifyPages(file *os.File) error {
	h, err := readHeader(file)
	if err != nil {
		return err
	}
	v := verifier{file: file, pageSize: int64(h.PageSize), claimed: make([]bool, h.Pages)}
	if err := v.claim(0, 2); err != nil {
		return err
	}
	if err := v.subtree(h.Root, 0, nil, nil); err != nil || h.Freelist == noFreelist {
		return err // we always store a free list, so the catalog will find that the file is not ours
	}
	if err := v.freelist(h.Freelist); err != nil {
		return err
	}
	if lost := slices.Index(v.claimed, false); lost >= 0 {
		return corrupt("page %d is neither used nor free", lost)
	}
	return nil
}

func (v *verifier) claim(first, count uint64) error {
	if first >= uint64(len(v.claimed)) || count > uint64(len(v.claimed))-first {
		return corrupt("page %d lies outside the file", first)
	}
	for id := first; id < first+count; id++ {
		if v.claimed[id] {
			return corrupt("page %d is used twice", id)
		}
		v.claimed[id] = true
	}
	return nil
}

// read claims and returns a page with its overflow.
func (v *verifier) read(id uint64, depth int) ([]byte, error) {
	if depth >= maxDepth {
		return nil, corrupt("page %d is nested too deep", id)
	}
	if err := v.claim(id, 1); err != nil {
		return nil, err
	}
	page := slices.Grow(v.buffers[depth][:0], int(v.pageSize))[:v.pageSize]
	if _, err := v.file.ReadAt(page, int64(id)*v.pageSize); err != nil {
		return nil, err
	}
	if native.Uint64(page) != id {
		return nil, corrupt("page %d is not where it should be", id)
	}
	if overflow := native.Uint32(page[12:]); overflow > 0 {
		if err := v.claim(id+1, uint64(overflow)); err != nil {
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

func (v *verifier) freelist(id uint64) error {
	page, err := v.read(id, 0)
	if err != nil {
		return err
	}
	ids, count := page[pageHeaderBytes:], uint64(native.Uint16(page[10:]))
	if count == 0xFFFF {
		ids, count = ids[8:], native.Uint64(ids)
	}
	if native.Uint16(page[8:]) != freelistPage || count > uint64(len(ids)/8) {
		return corrupt("its list of free pages is broken")
	}
	for i := range count {
		if err := v.claim(native.Uint64(ids[8*i:]), 1); err != nil {
			return err
		}
	}
	return nil
}

// subtree checks the pages under id, whose keys start with first and stay below limit. Either may be nil.
func (v *verifier) subtree(id uint64, depth int, first, limit []byte) error {
	page, err := v.read(id, depth)
	if err != nil {
		return err
	}
	elements, ok := parsePage(page)
	if !ok || first != nil && (len(elements) == 0 || !bytes.Equal(elements[0].key, first)) ||
		limit != nil && bytes.Compare(elements[len(elements)-1].key, limit) >= 0 {
		return corrupt("page %d is broken", id)
	}
	for i, e := range elements {
		switch {
		case e.child != 0 && i+1 < len(elements):
			err = v.subtree(e.child, depth+1, e.key, elements[i+1].key)
		case e.child != 0:
			err = v.subtree(e.child, depth+1, e.key, limit)
		case e.bucket != nil && native.Uint64(e.bucket) != 0:
			err = v.subtree(native.Uint64(e.bucket), depth+1, nil, nil)
		case e.bucket != nil:
			// A small bucket is held inline, as one leaf with no buckets in it.
			inline, ok := parsePage(e.bucket[bucketHeaderBytes:])
			if !ok || slices.ContainsFunc(inline, func(e element) bool { return e.child != 0 || e.bucket != nil }) {
				err = corrupt("a bucket in page %d is broken", id)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

type element struct {
	key    []byte
	child  uint64 // in a branch
	bucket []byte // in a leaf, if the value is a bucket
}

// parsePage returns the elements of a branch or leaf, if they lie within it and in order.
func parsePage(page []byte) (elements []element, ok bool) {
	if len(page) < pageHeaderBytes {
		return nil, false
	}
	kind, count := native.Uint16(page[8:]), int(native.Uint16(page[10:]))
	if kind != leafPage && (kind != branchPage || count == 0) || pageHeaderBytes+count*elementBytes > len(page) {
		return nil, false
	}
	elements = make([]element, count)
	for i := range elements {
		e, raw := &elements[i], page[pageHeaderBytes+i*elementBytes:]
		word := func(n int) uint64 { return uint64(native.Uint32(raw[4*n:])) }
		flags, offset, keySize, valueSize := word(0), word(1), word(2), word(3)
		if kind == branchPage {
			flags, offset, keySize, valueSize, e.child = 0, word(0), word(1), 0, native.Uint64(raw[8:])
		}
		if keySize == 0 || offset+keySize+valueSize > uint64(len(raw)) || flags > bucketElement ||
			flags == bucketElement && valueSize < bucketHeaderBytes || kind == branchPage && e.child == 0 {
			return nil, false
		}
		if e.key = raw[offset:][:keySize]; flags == bucketElement {
			e.bucket = raw[offset+keySize:][:valueSize]
		}
		if i > 0 && bytes.Compare(elements[i-1].key, e.key) >= 0 {
			return nil, false
		}
	}
	return elements, true
}
