// Package wire reads and writes the elements that snapshots and log records are made of: numbers,
// strings, keys and sets. docs/format.md describes the bytes.
package wire

import (
	"encoding/binary"

	"github.com/shortlist/shortlist/sorted"
)

// IntegerZero is the N of the key of the integer 0. A key's N is written as its distance from this, or
// from a neighbour, which keeps common keys short. It is part of the format, and must never change.
const IntegerZero = 1 << 63

// An Encoder is a list of bytes that its methods append to.
type Encoder []byte

// Uint writes an unsigned varint.
func (e *Encoder) Uint(n uint64) { *e = binary.AppendUvarint(*e, n) }

// Int writes a signed varint.
func (e *Encoder) Int(n int64) { *e = binary.AppendVarint(*e, n) }

// Count writes a length or an index.
func (e *Encoder) Count(n int) { e.Uint(uint64(n)) }

// Bool writes 1 or 0.
func (e *Encoder) Bool(b bool) {
	if b {
		e.Uint(1)
	} else {
		e.Uint(0)
	}
}

// Text writes a string after its length.
func (e *Encoder) Text(s string) {
	e.Count(len(s))
	*e = append(*e, s...)
}

// Bytes writes some bytes as Text would.
func (e *Encoder) Bytes(b []byte) {
	e.Count(len(b))
	*e = append(*e, b...)
}

// Key writes a key, with its N relative to near.
func (e *Encoder) Key(key sorted.Key, near uint64) {
	e.Int(int64(key.N - near))
	e.Text(key.S)
}
