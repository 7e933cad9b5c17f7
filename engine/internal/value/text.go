package value

import (
	"encoding/binary"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// MaxText is the most bytes in the value of a text field.
const MaxText = 256 << 10

// accents are the marks that people leave out when they type. Other marks, such as the voicing of
// kana and the vowels of Indic scripts, make a different letter and stay.
var accents = &unicode.RangeTable{R16: []unicode.Range16{
	{Lo: 0x0300, Hi: 0x036F, Stride: 1}, // Latin, Greek and Cyrillic
	{Lo: 0x0591, Hi: 0x05C7, Stride: 1}, // Hebrew
	{Lo: 0x064B, Hi: 0x065F, Stride: 1}, // Arabic
	{Lo: 0x1AB0, Hi: 0x1AFF, Stride: 1},
	{Lo: 0x1DC0, Hi: 0x1DFF, Stride: 1},
	{Lo: 0xFE00, Hi: 0xFE2F, Stride: 1}, // variation selectors and half marks
}}

// Searchable returns the form of a text that ignores case, accents and Unicode form. It is valid
// UTF-8, so a match of its bytes is a match of its characters.
func Searchable(text string) string {
	if isASCII(text) {
		return strings.ToLower(text)
	}
	text = strings.ToValidUTF8(text, "\uFFFD")
	text = norm.NFKD.String(text)
	text = cases.Fold().String(text)
	text = norm.NFKD.String(text) // folding may undo the normal form
	text = strings.Map(dropAccent, text)
	return norm.NFC.String(text)
}

// dropAccent is a mapping for [strings.Map] that removes accents.
func dropAccent(r rune) rune {
	if unicode.Is(accents, r) && unicode.Is(unicode.Mn, r) {
		return -1
	}
	return r
}

// TextScore returns the first 8 bytes of a text as a score. Texts with different scores are in the
// order of their scores.
func TextScore(text string) uint64 {
	var first [8]byte
	copy(first[:], text)
	return binary.BigEndian.Uint64(first[:])
}
