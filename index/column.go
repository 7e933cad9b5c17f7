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

	// loadBytes is the size of the load that reads one offset.
	loadBytes = 8
	// maxPackedWidth is the widest packed offset. An offset may start at any bit of a byte, and must
	// still lie within one load. Wider offsets take a whole aligned word each.
	maxPackedWidth = 56
)

// A Column maps rows to numbers. It does not know which rows have one: a row that was never set
// reads as an arbitrary number. The zero Column is ready to use.
//
// The encoding is frame of reference: each frame of 512 rows is stored as offsets from a base, in as
// few bits as the largest offset needs. Dense ids take 9 bits a row and a flag takes 2, which keeps
// whole columns in the processor's cache.
type Column struct {
	frames Array[frame]
}

// A frame holds the numbers of frameRows consecutive rows. A slot is a row's index in its frame.
type frame struct {
	packed []byte // the offsets, padded so that any of them can be read with one load
	base   uint64
	width  uint8 // the bits in each offset: 0 to maxPackedWidth, or 64
	used   bool  // whether any slot was ever set
	owner  *Edit // the Edit that may change packed in place
}

// emptyFrame stands in for every frame that was never written. It must not be changed.
var emptyFrame frame

// ColumnOf returns the column in which row i has values[i].
func ColumnOf(values []uint64) Column {
	return ColumnFrom(len(values), func(dst []uint64, first uint32) { copy(dst, values[first:]) })
}

// ColumnFrom returns a column of so many rows. It calls fill for one stretch of them after another, to set
// dst[i] to the number of row first+i.
func ColumnFrom(rows int, fill func(dst []uint64, first uint32)) Column {
	var c Column
	e := new(Edit)
	space := make([]uint64, min(rows, frameRows))
	for start := 0; start < rows; start += frameRows {
		part := space[:min(frameRows, rows-start)]
		fill(part, uint32(start))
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

// GatherAscending is Gather for rows that ascend. It is faster where many of them are consecutive.
func (c *Column) GatherAscending(buf []uint64, rows []uint32) []uint64 {
	buf = slices.Grow(buf[:0], len(rows))[:len(rows)]
	scattered := 0 // where the rows start that are left to gather one by one
	for i := 0; i < len(rows); {
		length := runLength(rows[i:])
		f := c.frames.at(rows[i] / frameRows)
		if length < minRun || f == nil || f.width == 0 {
			i += max(length, minRun)
			continue
		}
		gather(buf[scattered:i], &c.frames, rows[scattered:i])
		f.unpack(buf[i:i+length], rows[i]%frameRows)
		i += length
		scattered = i
	}
	gather(buf[scattered:], &c.frames, rows[scattered:])
	return buf
}

// minRun is how many consecutive rows are worth unpacking together.
const minRun = 16

// runLength returns how many of some ascending rows are consecutive from the first, and in its frame.
// It counts them in steps of minRun.
func runLength(rows []uint32) int {
	limit := min(len(rows), int(frameRows-rows[0]%frameRows))
	if rows[limit-1]-rows[0] == uint32(limit-1) {
		return limit
	}
	length := 0
	for length+minRun <= limit && rows[length+minRun-1]-rows[0] == uint32(length+minRun-1) {
		length += minRun
	}
	return length
}

// unpack fills dst with the numbers from a slot on. The frame's width must not be 0.
func (f *frame) unpack(dst []uint64, slot uint32) {
	width, mask, base, packed := uint(f.width), f.mask(), f.base, f.packed
	bit := uint(slot) * width
	if width <= maxPackedWidth/4 { // One load then has four numbers.
		for ; len(dst) >= 4; dst = dst[4:] {
			window := binary.LittleEndian.Uint64(packed[bit/8:]) >> (bit % 8)
			dst[0] = base + window&mask
			window >>= width % 64
			dst[1] = base + window&mask
			window >>= width % 64
			dst[2] = base + window&mask
			window >>= width % 64
			dst[3] = base + window&mask
			bit += 4 * width
		}
	}
	for i := range dst {
		dst[i] = base + binary.LittleEndian.Uint64(packed[bit/8:bit/8+loadBytes])>>(bit%8)&mask
		bit += width
	}
}

// Set gives a row a number.
func (c *Column) Set(e *Edit, row uint32, value uint64) {
	if e == nil {
		e = new(Edit)
	}
	f := c.frames.Edit(e, row/frameRows)
	slot := row % frameRows
	switch {
	case !f.used:
		*f = frame{base: value, used: true}
	case f.get(slot) == value:
		// The row has this number already.
	case f.width == 0 || value < f.base || value-f.base > f.mask():
		f.widen(slot, value)
		f.owner = e
	default:
		if f.owner != e {
			f.packed = slices.Clone(f.packed)
			f.owner = e
		}
		bit := uint(slot) * uint(f.width)
		window := f.packed[bit/8:]
		shift := bit % 8
		otherSlots := binary.LittleEndian.Uint64(window) &^ (f.mask() << shift)
		binary.LittleEndian.PutUint64(window, otherSlots|(value-f.base)<<shift)
	}
}

// Bytes estimates the heap held by the column.
func (c *Column) Bytes() int {
	return c.frames.Bytes(func(f *frame) int { return cap(f.packed) })
}

// mask returns a word whose low f.width bits are set. The width must not be 0. The shift equals
// 64-f.width, in a form that the compiler knows to be below 64.
func (f *frame) mask() uint64 { return math.MaxUint64 >> (-f.width % 64) }

func (f *frame) get(slot uint32) uint64 {
	if f.width == 0 {
		return f.base
	}
	bit := uint(slot) * uint(f.width)
	window := binary.LittleEndian.Uint64(f.packed[bit/8:])
	return f.base + (window>>(bit%8))&f.mask()
}

// widen repacks the frame, into new memory, with a value that its base and width cannot express.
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

// pack returns a frame of the values, none of which may be below base.
func pack(values []uint64, base uint64) frame {
	highest := slices.Max(values)
	width := uint(bits.Len64(highest - base))
	if width == 0 {
		return frame{base: base, used: true}
	}
	if highest>>width == 0 {
		// A base of 0 needs no more bits here, and lets Tally count many frames in one table.
		base = 0
	}
	size := frameRows*width/8 + loadBytes
	if width > maxPackedWidth {
		width = 64
		size = frameRows * loadBytes
	}
	packed := make([]byte, size)
	var (
		pending uint64 // the bits that do not yet make a whole word
		filled  uint   // how many bits are pending
	)
	rest := packed
	for _, value := range values {
		offset := value - base
		pending |= offset << (filled % 64)
		filled += width
		if filled >= 64 {
			binary.LittleEndian.PutUint64(rest, pending)
			rest = rest[8:]
			filled -= 64
			pending = offset >> (width - filled)
		}
	}
	if filled > 0 {
		binary.LittleEndian.PutUint64(rest, pending)
	}
	return frame{packed: packed, base: base, width: uint8(width), used: true}
}
