package index

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
)

const (
	frameRows  = 512
	frameWords = frameRows / 64
)

// A Column maps rows to numbers. It does not know which rows have one: a row that was never set
// reads as an arbitrary number. The zero Column is ready to use.
//
// Each run of 512 rows is stored as offsets from a base, in as few bits as its spread needs. Dense
// ids take 9 bits a row and a flag takes 2, which keeps whole columns in the processor's cache.
type Column struct {
	frames Array[frame]
}

type frame struct {
	packed []byte // padded, so that any offset can be read with one 8-byte load
	base   uint64
	width  uint8 // bits an offset: 0 to 56, or 64
	used   bool
	owner  *Edit
}

// unused stands for every frame that was never written. It is never written itself.
var unused frame

// ColumnOf returns the column in which row i has values[i].
func ColumnOf(values []uint64) Column {
	var c Column
	e := new(Edit)
	for start := 0; start < len(values); start += frameRows {
		part := values[start:min(start+frameRows, len(values))]
		*c.frames.Edit(e, uint32(start/frameRows)) = pack(part, slices.Min(part))
	}
	return c
}

// Get returns the number of a row.
func (c *Column) Get(row uint32) uint64 {
	if f := c.frames.at(row / frameRows); f != nil {
		return f.get(row % frameRows)
	}
	return 0
}

// Gather returns the numbers of the rows, reusing the space of buf.
func (c *Column) Gather(buf []uint64, rows []uint32) []uint64 {
	buf = slices.Grow(buf[:0], len(rows))[:len(rows)]
	gather(buf, &c.frames, rows)
	return buf
}

// Set gives a row a number.
func (c *Column) Set(e *Edit, row uint32, value uint64) {
	f, slot := c.frames.Edit(e, row/frameRows), row%frameRows
	switch {
	case !f.used:
		*f = frame{base: value, used: true}
	case f.get(slot) == value:
	case f.width == 0 || value < f.base || value-f.base > f.mask():
		f.widen(slot, value)
		f.owner = e
	default:
		if f.owner != e {
			f.packed, f.owner = slices.Clone(f.packed), e
		}
		bit := uint(slot) * uint(f.width)
		window := f.packed[bit/8:]
		others := binary.LittleEndian.Uint64(window) &^ (f.mask() << (bit % 8))
		binary.LittleEndian.PutUint64(window, others|(value-f.base)<<(bit%8))
	}
}

// Bytes estimates the heap held by the column.
func (c *Column) Bytes() int {
	return c.frames.Bytes(func(f *frame) int { return cap(f.packed) })
}

// mask is not for a width of 0.
func (f *frame) mask() uint64 { return math.MaxUint64 >> (-f.width % 64) }

func (f *frame) get(slot uint32) uint64 {
	if f.width == 0 {
		return f.base
	}
	bit := uint(slot) * uint(f.width)
	return f.base + binary.LittleEndian.Uint64(f.packed[bit/8:])>>(bit%8)&f.mask()
}

// widen repacks the frame so that it can hold value.
func (f *frame) widen(slot uint32, value uint64) {
	var values [frameRows]uint64
	for i := range values {
		values[i] = f.get(uint32(i))
	}
	values[slot] = value
	base := slices.Min(values[:])
	if value < f.base {
		// Leave room below, or a falling series would repack on every write.
		base -= min(base, slices.Max(values[:])-base)
	}
	*f = pack(values[:], base)
}

func pack(values []uint64, base uint64) frame {
	highest := slices.Max(values)
	width := uint(bits.Len64(highest - base))
	if width == 0 {
		return frame{base: base, used: true}
	}
	if highest>>width == 0 {
		base = 0 // costs no bits, and lets frames share a table in Tally
	}
	size := frameRows*width/8 + 8
	if width > 56 {
		width, size = 64, frameRows*8
	}
	packed := make([]byte, size)
	var pending uint64 // bits not yet part of a whole byte
	var filled, at uint
	for _, value := range values {
		pending |= (value - base) << filled
		binary.LittleEndian.PutUint64(packed[at:], pending)
		filled += width
		at += filled / 8
		pending >>= filled &^ 7
		filled %= 8
	}
	return frame{packed: packed, base: base, width: uint8(width), used: true}
}
