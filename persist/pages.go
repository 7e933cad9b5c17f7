package persist

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/fnv"
	"io"
	"os"
)

// This file parses bbolt's pages, in its format 2. verify.go checks how they fit together.

// bbolt defines these values and stores them in files, so they must never change.
const (
	boltMagic   = 0xED0CDAED
	boltVersion = 2
	metaPages   = 2 // the pages at the start of the file, which hold a header each
	minPageSize = 512

	// A page starts with its id (uint64), kind (uint16), count of elements (uint16), and count of the
	// overflow pages that follow it (uint32).
	pageKindOffset     = 8
	pageCountOffset    = 10
	pageOverflowOffset = 12
	pageHeaderBytes    = 16

	pageIDBytes       = 8
	checksumBytes     = 8 // at the end of a header
	elementBytes      = 16
	bucketHeaderBytes = 16 // root uint64, sequence uint64

	// The kinds of page.
	branchPage   = 0x01
	leafPage     = 0x02
	freelistPage = 0x10

	// bucketElement is the flag of a leaf element whose value is a bucket.
	bucketElement = 0x01

	// noFreelist is the id in a header that says that the free list is not stored.
	noFreelist = 1<<64 - 1
	// longFreelist is the count in a free list's page that says that the real count precedes the ids.
	longFreelist = 0xFFFF
)

var native = binary.NativeEndian

// A header is the content of one of bbolt's two meta pages.
type header struct {
	Magic, Version, PageSize, Flags                   uint32
	Root, Sequence, Freelist, Pages, Commit, Checksum uint64
}

// readHeader returns the newer header, and fails if either is damaged. bbolt would ignore a damaged
// one, which silently undoes the last commit. A header lies within one sector, so no crash leaves it
// half written.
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
	if h.Magic != boltMagic && offset == 0 {
		return h, corrupt("it does not start as a Shortlist database does, so it may be some other file")
	}
	sum := fnv.New64a()
	sum.Write(raw[:len(raw)-checksumBytes])
	knownFormat := h.Magic == boltMagic && h.Version == boltVersion
	if !knownFormat || h.Checksum != sum.Sum64() || h.PageSize < minPageSize {
		return h, corrupt("its header at byte %d is broken", offset)
	}
	info, err := file.Stat()
	if err != nil {
		return h, err
	}
	if uint64(info.Size())/uint64(h.PageSize) < h.Pages {
		return h, corrupt("it is cut short, to %d of %d bytes", info.Size(), h.Pages*uint64(h.PageSize))
	}
	return h, nil
}

// firstValueAt returns where in a file the first value of a leaf lies, given the leaf's offset.
func firstValueAt(file *os.File, leaf int64) (start, size int64, err error) {
	var raw [pageHeaderBytes + elementBytes]byte
	if _, err := file.ReadAt(raw[:], leaf); err != nil {
		return 0, 0, err
	}
	if native.Uint16(raw[pageKindOffset:]) != leafPage || native.Uint16(raw[pageCountOffset:]) != 1 {
		return 0, 0, corrupt("the page at byte %d should be a leaf with one value", leaf)
	}
	first := raw[pageHeaderBytes:]
	keyOffset, keySize, valueSize := native.Uint32(first[4:]), native.Uint32(first[8:]), native.Uint32(first[12:])
	return leaf + pageHeaderBytes + int64(keyOffset) + int64(keySize), int64(valueSize), nil
}

// An element is one key of a branch or leaf page. Its slices point into the page.
type element struct {
	key    []byte
	child  uint64 // in a branch, the id of the page below
	bucket []byte // in a leaf, the value if that is a bucket
}

// parsePage returns the elements of a branch or leaf. It fails unless they lie within the page and
// their keys ascend.
func parsePage(page []byte) (elements []element, ok bool) {
	if len(page) < pageHeaderBytes {
		return nil, false
	}
	kind := native.Uint16(page[pageKindOffset:])
	count := int(native.Uint16(page[pageCountOffset:]))
	if pageHeaderBytes+count*elementBytes > len(page) {
		return nil, false
	}
	var parse func(raw []byte) (element, bool)
	switch {
	case kind == leafPage:
		parse = parseLeafElement
	case kind == branchPage && count > 0:
		parse = parseBranchElement
	default:
		return nil, false
	}
	elements = make([]element, count)
	for i := range elements {
		e, ok := parse(page[pageHeaderBytes+i*elementBytes:])
		if !ok {
			return nil, false
		}
		if i > 0 && bytes.Compare(elements[i-1].key, e.key) >= 0 {
			return nil, false
		}
		elements[i] = e
	}
	return elements, true
}

// parseBranchElement parses the element at the start of raw, which extends to the end of the page.
func parseBranchElement(raw []byte) (element, bool) {
	offset := uint64(native.Uint32(raw))
	keySize := uint64(native.Uint32(raw[4:]))
	child := native.Uint64(raw[8:])
	if keySize == 0 || offset+keySize > uint64(len(raw)) || child == 0 {
		return element{}, false
	}
	return element{key: raw[offset:][:keySize], child: child}, true
}

// parseLeafElement parses the element at the start of raw, which extends to the end of the page.
func parseLeafElement(raw []byte) (element, bool) {
	flags := native.Uint32(raw)
	offset := uint64(native.Uint32(raw[4:]))
	keySize := uint64(native.Uint32(raw[8:]))
	valueSize := uint64(native.Uint32(raw[12:]))
	if keySize == 0 || offset+keySize+valueSize > uint64(len(raw)) || flags > bucketElement {
		return element{}, false
	}
	e := element{key: raw[offset:][:keySize]}
	if flags == bucketElement {
		if valueSize < bucketHeaderBytes {
			return element{}, false
		}
		e.bucket = raw[offset+keySize:][:valueSize]
	}
	return e, true
}
