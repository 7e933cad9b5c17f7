package index

import "encoding/binary"

// LabelRows is how many rows a [Labels] covers.
const LabelRows = 4096

// Labels has a byte for each row of a stretch that starts at a multiple of LabelRows.
type Labels [LabelRows]uint8

// spreadBits has, for each byte, the word whose eight bytes are that byte's bits.
var spreadBits = func() (words [256]uint64) {
	for b := range words {
		for bit := range 8 {
			words[b] |= uint64(b>>bit&1) << (8 * bit)
		}
	}
	return words
}()

// Label ORs a label into the byte of each member, in the stretch that holds a row. space is working space.
func (s Set) Label(labels *Labels, row uint32, label uint8, space *[]uint32) {
	if d := s.Dense(); d != nil {
		d.Label(labels, row, label)
		return
	}
	first := row - row%LabelRows
	*space = s.AppendBetween((*space)[:0], first, first+LabelRows-1)
	for _, member := range *space {
		labels[member%LabelRows] |= label
	}
}

// Label is [Set.Label].
func (d *Dense) Label(labels *Labels, row uint32, label uint8) {
	first := row - row%LabelRows
	words := (*[LabelRows / 64]uint64)(d.page(int(first / pageRows))[first/64%pageWords:])
	for w, word := range words {
		if word == 0 {
			continue
		}
		dst := (*[64]uint8)(labels[64*w:])
		labelEight(dst[0:], uint8(word), label)
		labelEight(dst[8:], uint8(word>>8), label)
		labelEight(dst[16:], uint8(word>>16), label)
		labelEight(dst[24:], uint8(word>>24), label)
		labelEight(dst[32:], uint8(word>>32), label)
		labelEight(dst[40:], uint8(word>>40), label)
		labelEight(dst[48:], uint8(word>>48), label)
		labelEight(dst[56:], uint8(word>>56), label)
	}
}

// labelEight labels those of eight rows whose bits are set in members.
func labelEight(dst []uint8, members, label uint8) {
	binary.LittleEndian.PutUint64(dst, binary.LittleEndian.Uint64(dst)|spreadBits[members]*uint64(label))
}
