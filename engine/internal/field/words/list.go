package words

import (
	"encoding/binary"
	"iter"
	"slices"
)

// appendList appends the list of some codes.
func appendList(dst []byte, codes []uint32) []byte {
	for _, code := range codes {
		dst = binary.AppendUvarint(dst, uint64(code))
	}
	return dst
}

// appendCodes appends the codes in a list.
func appendCodes(dst []uint32, list string) []uint32 {
	var code, shift uint32
	start := len(dst)
	dst = slices.Grow(dst, len(list))[:start+len(list)]
	end := start
	// Every byte stores a code, and only a varint's last one keeps it. That needs no branch.
	for i := range len(list) {
		code |= uint32(list[i]&0x7f) << (shift % 32)
		dst[end] = code
		more := uint32(list[i] >> 7)
		end += int(1 - more)
		code *= more
		shift = (shift + 7) * more
	}
	return dst[:end]
}

// frequencies sorts some codes in place, and yields each with how often it occurs.
func frequencies(codes []uint32) iter.Seq2[uint32, int] {
	slices.Sort(codes)
	return func(yield func(code uint32, frequency int) bool) {
		start := 0
		for end := 1; end <= len(codes); end++ {
			if end < len(codes) && codes[end] == codes[start] {
				continue
			}
			if !yield(codes[start], end-start) {
				return
			}
			start = end
		}
	}
}
