// Package codec turns versions into snapshots and changes into log records, and back.
// docs/format.md describes the bytes.
//
// Decoders check all that they read: whatever they accept is a consistent version or a valid change.
package codec

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/shortlist/shortlist/engine/internal/schema"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/sorted"
)

// An encoder appends to itself.
type encoder []byte

func (e *encoder) uint(n uint64) { *e = binary.AppendUvarint(*e, n) }

func (e *encoder) int(n int64) { *e = binary.AppendVarint(*e, n) }

func (e *encoder) count(n int) { e.uint(uint64(n)) }

func (e *encoder) bool(b bool) {
	if b {
		e.uint(1)
	} else {
		e.uint(0)
	}
}

func (e *encoder) string(s string) {
	e.count(len(s))
	*e = append(*e, s...)
}

// signBit is the N of the integer 0. Numbers are written as their distance from it, or from a neighbour.
const signBit = 1 << 63

func (e *encoder) key(key sorted.Key, near uint64) {
	e.int(int64(key.N - near))
	e.string(key.S)
}

// A decoder keeps its first error and reads zeros from then on.
type decoder struct {
	rest []byte
	err  error
}

var errShort = errors.New("the data ends early")

func (d *decoder) fail(err error) {
	if d.err == nil && err != nil {
		d.err, d.rest = err, nil
	}
}

// end returns the first error, or one for bytes left over.
func (d *decoder) end() error {
	if len(d.rest) > 0 {
		d.fail(fmt.Errorf("%d bytes are left over", len(d.rest)))
	}
	return d.err
}

func (d *decoder) uint() uint64 {
	n, size := binary.Uvarint(d.rest)
	if size <= 0 {
		d.fail(errShort)
		return 0
	}
	d.rest = d.rest[size:]
	return n
}

func (d *decoder) int() int64 {
	zigzag := d.uint()
	return int64(zigzag>>1) ^ -int64(zigzag&1)
}

// below reads a number that must be less than limit.
func (d *decoder) below(limit int) int {
	n := d.uint()
	if n >= uint64(limit) {
		d.fail(fmt.Errorf("the number %d is out of range", n))
		return 0
	}
	return int(n)
}

// count reads the length of a list whose elements take at least a byte each, which bounds what a
// caller allocates by the size of the input.
func (d *decoder) count() int {
	n := d.uint()
	if n > uint64(len(d.rest)) {
		d.fail(errShort)
		return 0
	}
	return int(n)
}

func (d *decoder) bool() bool { return d.below(2) == 1 }

// bytes returns part of the input, not a copy.
func (d *decoder) bytes() (b []byte) {
	n := d.count()
	b, d.rest = d.rest[:n], d.rest[n:]
	return b
}

func (d *decoder) key(near uint64) sorted.Key {
	return sorted.Key{N: near + uint64(d.int()), S: string(d.bytes())}
}

const (
	foldBit = 1 << iota
	conditionalBit
	modifierLimit
)

func (e *encoder) schema(s *schema.Schema) {
	e.uint(uint64(s.ID))
	e.count(len(s.Fields))
	for _, f := range s.Fields {
		var modifiers uint64
		if f.Fold {
			modifiers |= foldBit
		}
		if f.Conditional {
			modifiers |= conditionalBit
		}
		e.string(f.Name)
		e.uint(uint64(f.Kind))
		e.uint(uint64(f.Type))
		e.uint(modifiers)
		e.int(int64(f.Version))
	}
}

// schema returns nil after an error.
func (d *decoder) schema() *schema.Schema {
	id := value.Type(d.below(math.MaxUint8))
	fields := make([]schema.Field, d.count())
	for i := range fields {
		f := &fields[i]
		f.Name, f.Kind, f.Type = string(d.bytes()), schema.Kind(d.below(math.MaxUint8)), value.Type(d.below(math.MaxUint8))
		modifiers := d.below(modifierLimit)
		f.Fold, f.Conditional, f.Version = modifiers&foldBit != 0, modifiers&conditionalBit != 0, int(d.int())
	}
	s, err := schema.New(id, fields)
	if d.fail(err); d.err != nil {
		return nil
	}
	return s
}
