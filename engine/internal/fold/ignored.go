package fold

import "unicode"

// These are the characters that a search ignores or takes for others. They are part of the format.

const (
	// apostrophes are the single quotes, the modifier letters that look like them, the prime, and the geresh.
	apostrophes = "\u2018\u2019\u201A\u201B\u2039\u203A" + "\u02B9\u02BB\u02BC\u02BD" + "\u2032" + "\u05F3"
	// quotes are the double quotes, the modifier letters that look like them, and the gershayim.
	quotes = "\u201C\u201D\u201E\u201F\u00AB\u00BB" + "\u02BA\u02EE" + "\u05F4"
)

// accents are the marks that people leave out when they type. Other marks, such as the voicing of
// kana and the vowels of Indic scripts, make a different letter and stay.
var accents = &unicode.RangeTable{R16: []unicode.Range16{
	{Lo: 0x0300, Hi: 0x036F, Stride: 1}, // Latin, Greek and Cyrillic
	{Lo: 0x0591, Hi: 0x05BD, Stride: 1}, // Hebrew, without the punctuation among its marks
	{Lo: 0x05BF, Hi: 0x05BF, Stride: 1},
	{Lo: 0x05C1, Hi: 0x05C2, Stride: 1},
	{Lo: 0x05C4, Hi: 0x05C5, Stride: 1},
	{Lo: 0x05C7, Hi: 0x05C7, Stride: 1},
	{Lo: 0x064B, Hi: 0x065F, Stride: 1}, // Arabic
	{Lo: 0x1AB0, Hi: 0x1ABD, Stride: 1}, // phonetic marks, without the one that encloses its letter
	{Lo: 0x1ABF, Hi: 0x1AFF, Stride: 1},
	{Lo: 0x1DC0, Hi: 0x1DFF, Stride: 1},
	{Lo: 0xFE20, Hi: 0xFE2F, Stride: 1}, // half marks
}}

// invisibles are Unicode's default ignorable code points. The tag characters are left out, because they
// are all that tells the flag of Wales from that of Scotland.
var invisibles = &unicode.RangeTable{
	LatinOffset: 1,
	R16: []unicode.Range16{
		{Lo: 0x00AD, Hi: 0x00AD, Stride: 1}, // soft hyphen
		{Lo: 0x061C, Hi: 0x061C, Stride: 1}, // Arabic letter mark
		{Lo: 0x115F, Hi: 0x1160, Stride: 1}, // Hangul fillers, which the other two decompose to
		{Lo: 0x17B4, Hi: 0x17B5, Stride: 1}, // Khmer inherent vowels
		{Lo: 0x180B, Hi: 0x180F, Stride: 1}, // Mongolian selectors
		{Lo: 0x200B, Hi: 0x200F, Stride: 1}, // zero-width space, joiners, and marks of direction
		{Lo: 0x202A, Hi: 0x202E, Stride: 1}, // embeddings and overrides of direction
		{Lo: 0x2060, Hi: 0x206F, Stride: 1}, // word joiner, invisible operators, and isolates
		{Lo: 0xFE00, Hi: 0xFE0F, Stride: 1}, // variation selectors
		{Lo: 0xFEFF, Hi: 0xFEFF, Stride: 1}, // byte order mark
	},
	R32: []unicode.Range32{
		{Lo: 0x1BCA0, Hi: 0x1BCA3, Stride: 1}, // shorthand controls
		{Lo: 0x1D173, Hi: 0x1D17A, Stride: 1}, // musical controls
		{Lo: 0xE0100, Hi: 0xE01EF, Stride: 1}, // more variation selectors
	},
}
