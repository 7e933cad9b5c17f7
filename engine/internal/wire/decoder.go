package wire

import (
	"encoding/binary"
	"errors"
	"fmt"
	"unsafe"

	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

var errShort = errors.New("the data ends early")

// A Decoder reads what an [Encoder] wrote. It keeps its first error and reads zeros from then on, so a
// caller need only check the error before it trusts what it has read.
type Decoder struct {
	// Format is that of the data being read. Reading a schema sets it for what follows.
	Format Format

	rest []byte
	err  error

	// Working space for sets.
	rows     []uint32
	portable index.Portable
}

// NewDecoder returns a decoder for some data.
func NewDecoder(data []byte) *Decoder { return &Decoder{Format: Current, rest: data} }

// Err returns the first error.
func (d *Decoder) Err() error { return d.err }

// Fail records an error, unless it is nil or there was an earlier one.
func (d *Decoder) Fail(err error) {
	if d.err == nil && err != nil {
		d.err = err
		d.rest = nil
	}
}

// More reports whether there is anything left to read. After an error there is not.
func (d *Decoder) More() bool { return len(d.rest) > 0 }

// Len returns how many bytes are left to read.
func (d *Decoder) Len() int { return len(d.rest) }

// Peek returns the bytes that are left to read.
func (d *Decoder) Peek() []byte { return d.rest }

// End returns the first error, or one for bytes that are left over.
func (d *Decoder) End() error {
	if d.More() {
		d.Fail(fmt.Errorf("%d bytes are left over", len(d.rest)))
	}
	return d.err
}

// Uint reads an unsigned varint.
func (d *Decoder) Uint() uint64 {
	if len(d.rest) > 0 && d.rest[0] < 0x80 { // most numbers take one byte
		n := d.rest[0]
		d.rest = d.rest[1:]
		return uint64(n)
	}
	n, size := binary.Uvarint(d.rest)
	if size <= 0 {
		d.Fail(errShort)
		return 0
	}
	d.rest = d.rest[size:]
	return n
}

// Int reads a signed varint.
func (d *Decoder) Int() int64 {
	zigzag := d.Uint()
	return int64(zigzag>>1) ^ -int64(zigzag&1)
}

// Below reads a number that must be less than limit.
func (d *Decoder) Below(limit int) int {
	n := d.Uint()
	if n >= uint64(limit) {
		d.Fail(fmt.Errorf("the number %d is out of range", n))
		return 0
	}
	return int(n)
}

// Count reads the length of a list whose elements take at least a byte each. So what a caller allocates
// for the list is bounded by the size of the input.
func (d *Decoder) Count() int {
	n := d.Uint()
	if n > uint64(len(d.rest)) {
		d.Fail(errShort)
		return 0
	}
	return int(n)
}

// Elements reads the length of a list, and yields once for each element, until there is an error.
func (d *Decoder) Elements(yield func() bool) {
	for range d.Count() {
		if d.err != nil || !yield() {
			return
		}
	}
}

// Bool reads 1 or 0.
func (d *Decoder) Bool() bool { return d.Below(2) == 1 }

// Bytes reads a string. The result is part of the input, not a copy.
func (d *Decoder) Bytes() []byte {
	n := d.Count()
	b := d.rest[:n]
	d.rest = d.rest[n:]
	return b
}

// Text reads a string.
func (d *Decoder) Text() string { return string(d.Bytes()) }

// BorrowText is Text with no copy. The result must not be kept, since it is part of the input.
func (d *Decoder) BorrowText() string {
	b := d.Bytes()
	return unsafe.String(unsafe.SliceData(b), len(b))
}

// Rest reads all that is left. The result is part of the input, not a copy.
func (d *Decoder) Rest() []byte {
	rest := d.rest
	d.rest = nil
	return rest
}

// Key reads a key whose N is relative to near.
func (d *Decoder) Key(near uint64) sorted.Key {
	n := near + uint64(d.Int())
	return sorted.Key{N: n, S: d.Text()}
}

// Keys reads what [Writer.Keys] wrote. Unless it is nil, after reads what follows each key.
func (d *Decoder) Keys(after func()) []sorted.Key {
	keys := make([]sorted.Key, d.Count())
	previous := uint64(IntegerZero)
	for i := 0; i < len(keys) && d.err == nil; i++ {
		keys[i] = d.Key(previous)
		previous = keys[i].N
		if after != nil {
			after()
		}
	}
	return keys
}

// Renumbered reads what [Writer.Renumber] wrote.
func (d *Decoder) Renumbered() sorted.Keys {
	numbers := make([]uint64, d.Count())
	var texts []string // nil until a key has one
	previous := uint64(IntegerZero)
	for i := range numbers {
		previous += uint64(d.Int())
		numbers[i] = previous
		if text := d.BorrowText(); text != "" { // KeysFrom copies it.
			if texts == nil {
				texts = make([]string, len(numbers))
			}
			texts[i] = text
		}
	}
	keys, err := sorted.KeysFrom(len(numbers), func(row uint32) sorted.Key {
		if texts == nil {
			return sorted.Key{N: numbers[row]}
		}
		return sorted.Key{N: numbers[row], S: texts[row]}
	})
	d.Fail(err)
	return keys
}

// Section returns a decoder for the next so many bytes, which another goroutine may use.
func (d *Decoder) Section(size int) *Decoder {
	if size > len(d.rest) {
		d.Fail(errShort)
		return &Decoder{err: d.err}
	}
	section := &Decoder{Format: d.Format, rest: d.rest[:size]}
	d.rest = d.rest[size:]
	return section
}

// Trailer takes what [Writer.Trailer] wrote off the end of the data, and returns a decoder for it.
func (d *Decoder) Trailer() *Decoder {
	end := len(d.rest) - trailerSizeBytes
	if end < 0 || uint64(binary.BigEndian.Uint32(d.rest[end:])) > uint64(end) {
		d.Fail(errShort)
		return &Decoder{err: d.err}
	}
	start := end - int(binary.BigEndian.Uint32(d.rest[end:]))
	trailer := &Decoder{Format: d.Format, rest: d.rest[start:end]}
	d.rest = d.rest[:start]
	return trailer
}
