// Package cursor turns a position in an order into text, and back.
//
// A cursor is URL-safe base64 of the position's values, of any statistics that they depend on, and then of a
// checksum. The checksum also covers
// a description of the order, which the cursor does not carry. So one check finds both damage and a
// cursor that was made for another order or collection.
//
// A long value is abridged, so that a cursor fits in an address. See abridged.go.
//
// Cursors outlive processes and releases. This package must go on reading every byte that it ever wrote.
package cursor

import (
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math/bits"

	"github.com/shortlist/shortlist/engine/internal/expr"
	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/match"
	"github.com/shortlist/shortlist/engine/internal/order"
	"github.com/shortlist/shortlist/engine/internal/value"
)

// maxLength allows for a cursor of format 1 in which every key is a text of the greatest length.
const maxLength = 2 * expr.MaxKeys * value.MaxText

var errInvalid = fmt.Errorf("%w: it is damaged, or comes from another order or collection, or from another search", fault.ErrCursor)

// A Codec makes and reads cursors, and keeps its working space between them. The zero Codec is ready to use.
type Codec struct {
	bytes []byte
	// These hold the position that was last encoded, and the one last decoded.
	encoded, decoded []order.Value
}

// Reset drops the references that the Codec has to a version's values.
func (c *Codec) Reset() {
	clear(c.encoded)
	clear(c.decoded)
	if cap(c.bytes) > maxKeptBytes {
		c.bytes = nil
	}
}

// maxKeptBytes bounds the working space of an idle Codec.
const maxKeptBytes = 1 << 20

// Encode returns the cursor for whatever comes after a row.
func (c *Codec) Encode(s *Scope, row uint32) string {
	b := s.AppendDescription(c.bytes[:0])
	described := len(b)
	c.encoded = s.Ordering.AppendPosition(c.encoded[:0], row)
	for i, v := range c.encoded {
		isID := i == len(s.Ordering.Keys)
		if len(v.S) > prefixBytes && !isID {
			b = appendAbridged(b, v)
		} else {
			b = appendValue(b, v)
		}
	}
	for i := range s.Ordering.Keys {
		if statistical, ok := s.Ordering.Keys[i].Comparator.(order.Statistical); ok {
			b = statistical.AppendStatistics(b)
		}
	}
	b = binary.BigEndian.AppendUint32(b, checksum(b))

	c.bytes = base64.RawURLEncoding.AppendEncode(b, b[described:])
	return string(c.bytes[len(b):])
}

// Decode returns a cursor's position among some matches: a value for each key, and then an id. It is valid
// until the next call.
func (c *Codec) Decode(s *Scope, cursor string, matches *match.Node) ([]order.Value, error) {
	abridged, ok := c.read(s, cursor)
	if !ok {
		return nil, errInvalid
	}
	for i := range s.Ordering.Keys {
		if digest := abridged[i]; digest != nil {
			if err := complete(&s.Ordering, c.decoded, i, digest, matches); err != nil {
				return nil, err
			}
		} else if refolder, ok := s.Ordering.Keys[i].Comparator.(order.Refolder); ok && !c.decoded[i].Missing {
			c.decoded[i] = refolder.Refold(c.decoded[i]) // the cursor may be of format 1
		}
	}
	return c.decoded, nil
}

// read puts a cursor's values in c.decoded, and returns the digest of each that is abridged.
func (c *Codec) read(s *Scope, cursor string) (abridged [expr.MaxKeys + 1][]byte, ok bool) {
	b, ok := c.verify(s, cursor)
	if !ok {
		return abridged, false
	}
	c.decoded = c.decoded[:0]
	keys := len(s.Ordering.Keys)
	for i := range keys + 1 {
		var v order.Value
		abridged[i], b = cutDigest(b)
		v, b, ok = readValue(b)
		if !ok {
			return abridged, false
		}
		c.decoded = append(c.decoded, v)
	}
	for i := range keys {
		if statistical, is := s.Ordering.Keys[i].Comparator.(order.Statistical); is {
			if b, ok = statistical.UseStatistics(b); !ok {
				return abridged, false
			}
		}
	}
	hasID := !c.decoded[keys].Missing && abridged[keys] == nil
	return abridged, hasID && len(b) == 0
}

// verify returns the bytes of a cursor's values, if its checksum is right.
func (c *Codec) verify(s *Scope, cursor string) (values []byte, ok bool) {
	if len(cursor) > maxLength {
		return nil, false
	}
	description := s.AppendDescription(c.bytes[:0])
	b, err := base64.RawURLEncoding.Strict().AppendDecode(description, []byte(cursor))
	c.bytes = b
	end := len(b) - crc32.Size
	if err != nil || end < len(description) || checksum(b[:end]) != binary.BigEndian.Uint32(b[end:]) {
		return nil, false
	}
	return b[len(description):end], true
}

func checksum(b []byte) uint32 { return crc32.Checksum(b, crc32.MakeTable(crc32.Castagnoli)) }

// appendValue writes 0 for a missing value. Any other is the length of its S plus one, its N, and its S.
//
// Most Ns are near 0, or near that of the integer 0, which has only its top bit set. Rotating that bit to
// the bottom makes both short.
func appendValue(b []byte, v order.Value) []byte {
	if v.Missing {
		return append(b, 0)
	}
	b = binary.AppendUvarint(b, uint64(len(v.S))+1)
	b = binary.AppendUvarint(b, bits.RotateLeft64(v.N, 1))
	return append(b, v.S...)
}

// readValue is the inverse of appendValue.
func readValue(b []byte) (v order.Value, rest []byte, ok bool) {
	lengthPlusOne, size := binary.Uvarint(b)
	if size <= 0 {
		return v, nil, false
	}
	b = b[size:]
	if lengthPlusOne == 0 {
		return order.Value{Missing: true}, b, true
	}

	rotated, size := binary.Uvarint(b)
	length := lengthPlusOne - 1
	if size <= 0 || length > uint64(len(b)-size) {
		return v, nil, false
	}
	b = b[size:]
	v.N = bits.RotateLeft64(rotated, -1)
	v.S = string(b[:length])
	return v, b[length:], true
}
