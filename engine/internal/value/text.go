package value

import (
	"encoding/binary"
)

// MaxText is the most bytes in the value of a text field.
const MaxText = 256 << 10

// TextScore returns the first 8 bytes of a text as a score. Texts with different scores are in the
// order of their scores.
func TextScore(text string) uint64 {
	var first [8]byte
	copy(first[:], text)
	return binary.BigEndian.Uint64(first[:])
}
