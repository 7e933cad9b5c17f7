package index

import (
	"encoding/binary"
	"runtime"
	"strings"
)

const (
	textBlockRows   = 32
	offsetBytes     = 4
	textHeaderBytes = (textBlockRows + 1) * offsetBytes

	// maxBlockedText is the longest string that is kept in a block. A write copies its row's whole block,
	// so this bounds what the neighbours can add to its cost.
	maxBlockedText = 1024
	// longPadding precedes a longer string, because a search may read 32 bytes before a text.
	longPadding = "                                "
)

// Texts maps rows to strings of up to 64 MiB. In the zero Texts every row has the empty string.
//
// The strings of 32 rows share one allocation with no pointers in it, so a million of them add
// little to a garbage collection. A long string has an allocation of its own.
type Texts struct {
	blocks Array[textBlock]
	long   Array[string] // by row, each after longPadding; such a row is empty in its block
}

// A textBlock holds the strings of textBlockRows rows: a header of 33 little-endian offsets, and then
// the strings that they delimit. If every string is empty, so is the block.
type textBlock string

// TextsOf returns the Texts in which each row below n has text(row), which it asks for in order.
func TextsOf(n int, text func(row uint32) string) Texts {
	var t Texts
	e := new(Edit)
	for start := 0; start < n; start += textBlockRows {
		var texts [textBlockRows]string
		for i := range min(textBlockRows, n-start) {
			row := uint32(start + i)
			texts[i] = t.storeIfLong(e, row, text(row))
		}
		if s := newTextBlock(&texts); s != "" {
			*t.blocks.Edit(e, uint32(start/textBlockRows)) = s
		}
	}
	return t
}

// Get returns the string of a row. Keeping the string keeps those of the neighbouring rows in memory too.
func (t *Texts) Get(row uint32) string {
	if s := t.blocks.at(row / textBlockRows); s != nil {
		if text := s.get(row % textBlockRows); text != "" {
			return text
		}
	}
	if padded := t.long.Get(row); padded != "" {
		return padded[len(longPadding):]
	}
	return ""
}

// Sift filters as [Dense.Sift] does, by whether a row's string contains a needle, which must not be empty.
func (t *Texts) Sift(dst, rows []uint32, needle string, want bool) []uint32 {
	dst = dst[:len(rows)]
	kept := 0
	for len(rows) > 0 {
		batch := rows[:min(batchRows, len(rows))]
		rows = rows[len(batch):]
		var texts [batchRows]string
		t.getBatch(texts[:len(batch)], batch)
		var hits uint64
		for i, text := range texts[:len(batch)] {
			if textContains(text, needle) == want {
				hits |= 1 << i
			}
		}
		kept += compress(dst[kept:], batch, hits)
	}
	return dst[:kept]
}

// getBatch sets texts[i] to the string of rows[i], and brings them into the cache. There are up to 64 rows.
//
// Each step misses the cache for each row. A short loop for each step lets the processor wait for many of
// those misses at once.
func (t *Texts) getBatch(texts []string, rows []uint32) {
	var blocks [batchRows]textBlock
	var touched byte
	for i, row := range rows {
		blocks[i] = t.blocks.Get(row / textBlockRows)
	}
	for i, row := range rows {
		if block := blocks[i]; block != "" {
			touched += block[row%textBlockRows*offsetBytes]
		}
	}
	for i, row := range rows {
		texts[i] = blocks[i].get(row % textBlockRows)
		if texts[i] == "" {
			texts[i] = t.Get(row)
		}
	}
	for _, text := range texts {
		if text != "" {
			touched += text[0] + text[len(text)-1]
		}
	}
	runtime.KeepAlive(touched) // keeps the compiler from dropping the reads
}

// Set gives a row a string.
func (t *Texts) Set(e *Edit, row uint32, text string) {
	old := t.Get(row)
	if old == text {
		return
	}
	if len(old) > maxBlockedText {
		*t.long.Edit(e, row) = ""
	}
	s := t.blocks.Edit(e, row/textBlockRows)
	var texts [textBlockRows]string
	for i := range texts {
		texts[i] = s.get(uint32(i))
	}
	texts[row%textBlockRows] = t.storeIfLong(e, row, text)
	*s = newTextBlock(&texts)
}

// storeIfLong stores a row's string if it is too long for a block. It returns what the block should hold.
func (t *Texts) storeIfLong(e *Edit, row uint32, text string) string {
	if len(text) <= maxBlockedText {
		return text
	}
	*t.long.Edit(e, row) = longPadding + text
	return ""
}

// Bytes estimates the heap held by the strings.
func (t *Texts) Bytes() int {
	blocked := t.blocks.Bytes(func(s *textBlock) int { return len(*s) })
	return blocked + t.long.Bytes(func(s *string) int { return len(*s) })
}

func (s textBlock) get(slot uint32) string {
	if s == "" {
		return ""
	}
	// One load reads both offsets: the start in its low half, and the end in its high half.
	offsets := binary.LittleEndian.Uint64([]byte(s[slot*offsetBytes : slot*offsetBytes+2*offsetBytes]))
	return string(s[uint32(offsets) : offsets>>32])
}

func newTextBlock(texts *[textBlockRows]string) textBlock {
	var header [textHeaderBytes]byte
	size := textHeaderBytes
	binary.LittleEndian.PutUint32(header[:], textHeaderBytes)
	for i, text := range texts {
		size += len(text)
		binary.LittleEndian.PutUint32(header[(i+1)*offsetBytes:], uint32(size))
	}
	if size == textHeaderBytes {
		return ""
	}
	var joined strings.Builder
	joined.Grow(size)
	joined.Write(header[:])
	for _, text := range texts {
		joined.WriteString(text)
	}
	return textBlock(joined.String())
}
