package index

import (
	"encoding/binary"
	"runtime"
	"strings"
)

const (
	sheetRows   = 32
	sheetHeader = (sheetRows + 1) * 4
)

// Texts maps rows to strings of up to 64 MiB. In the zero Texts every row has the empty string.
//
// The strings of 32 rows share one allocation with no pointers in it, so a million of them add
// little to a garbage collection.
type Texts struct {
	sheets Array[sheet]
}

// A sheet is 33 little-endian offsets followed by the strings they delimit, or empty if they all are.
type sheet string

// TextsOf returns the Texts in which each row below n has text(row), which it asks for in order.
func TextsOf(n int, text func(row uint32) string) Texts {
	var t Texts
	e := new(Edit)
	for start := 0; start < n; start += sheetRows {
		var texts [sheetRows]string
		for i := range min(sheetRows, n-start) {
			texts[i] = text(uint32(start + i))
		}
		if s := joinSheet(&texts); s != "" {
			*t.sheets.Edit(e, uint32(start/sheetRows)) = s
		}
	}
	return t
}

// Get returns the string of a row.
func (t *Texts) Get(row uint32) string {
	if s := t.sheets.at(row / sheetRows); s != nil {
		return s.get(row % sheetRows)
	}
	return ""
}

// Sift is [Dense.Sift] for the condition that a row's string contains a needle, which is not empty.
func (t *Texts) Sift(dst, rows []uint32, needle string, want bool) []uint32 {
	dst, kept := dst[:len(rows)], 0
	for ; len(rows) > 0; rows = rows[min(64, len(rows)):] {
		// Texts are rarely in the cache. Finding a batch and reading both ends of each before
		// searching any lets the processor wait for them all at once.
		batch := rows[:min(64, len(rows))]
		var texts [64]string
		var ends byte
		for i, row := range batch {
			texts[i] = t.Get(row)
		}
		for _, text := range texts[:len(batch)] {
			if text != "" {
				ends += text[0] + text[len(text)-1]
			}
		}
		runtime.KeepAlive(ends) // or the reads would be dropped
		var hits uint64
		for i, text := range texts[:len(batch)] {
			if sheetContains(text, needle) == want {
				hits |= 1 << i
			}
		}
		kept += keep(dst[kept:], batch, hits)
	}
	return dst[:kept]
}

// Set gives a row a string.
func (t *Texts) Set(e *Edit, row uint32, text string) {
	if t.Get(row) == text {
		return
	}
	s := t.sheets.Edit(e, row/sheetRows)
	var texts [sheetRows]string
	for i := range texts {
		texts[i] = s.get(uint32(i))
	}
	texts[row%sheetRows] = text
	*s = joinSheet(&texts)
}

// Bytes estimates the heap held by the strings.
func (t *Texts) Bytes() int {
	return t.sheets.Bytes(func(s *sheet) int { return len(*s) })
}

func (s sheet) get(slot uint32) string {
	if s == "" {
		return ""
	}
	ends := binary.LittleEndian.Uint64([]byte(s[slot*4 : slot*4+8]))
	return string(s[uint32(ends) : ends>>32])
}

func joinSheet(texts *[sheetRows]string) sheet {
	var header [sheetHeader]byte
	size := sheetHeader
	binary.LittleEndian.PutUint32(header[:], sheetHeader)
	for i, text := range texts {
		size += len(text)
		binary.LittleEndian.PutUint32(header[4+4*i:], uint32(size))
	}
	if size == sheetHeader {
		return ""
	}
	var joined strings.Builder
	joined.Grow(size)
	joined.Write(header[:])
	for _, text := range texts {
		joined.WriteString(text)
	}
	return sheet(joined.String())
}
