package fold

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/rangetable"
)

// The tables of golang.org/x/text follow the Go version: Unicode 15 up to Go 1.26, and 17 from Go 1.27.
// Unicode promises never to change the case folding or the normal forms of a character once it is assigned.
// So those tables only ever see characters of Unicode 15, on which all versions agree. The characters that
// Unicode 16 and 17 added are folded by the tables below, and any later ones are left as they are.

var unicode15 = rangetable.Assigned("15.0.0")

// onStableRuns transforms each run of Unicode 15's characters in a text, and keeps what lies between them.
func onStableRuns(text string, transform func(run string) string) string {
	end := strings.IndexFunc(text, IsRecent)
	if end < 0 {
		return transform(text)
	}
	var result strings.Builder
	for end >= 0 {
		_, size := utf8.DecodeRuneInString(text[end:])
		result.WriteString(transform(text[:end]))
		result.WriteString(text[end : end+size])
		text = text[end+size:]
		end = strings.IndexFunc(text, IsRecent)
	}
	result.WriteString(transform(text))
	return result.String()
}

// IsRecent reports whether a character is newer than Unicode 15, or not assigned at all.
func IsRecent(r rune) bool {
	const firstUnassigned = 0x378
	return r >= firstUnassigned && !unicode.Is(unicode15, r)
}

// foldRecent decomposes the characters that Unicode 16 and 17 added, and folds their case.
func foldRecent(text string) string {
	return replaceRunes(text, func(r rune) string {
		if !IsRecent(r) {
			return ""
		}
		for _, alphabet := range recentAlphabets {
			if alphabet.first <= r && r <= alphabet.last {
				return string(r - alphabet.first + alphabet.foldedFirst)
			}
		}
		return recentCharacters[r]
	})
}

// recentAlphabets are ranges of characters that fold, in order, to another range.
var recentAlphabets = [...]struct{ first, last, foldedFirst rune }{
	{0x10D50, 0x10D65, 0x10D70}, // Garay capitals
	{0x16EA0, 0x16EB8, 0x16EBB}, // Beria Erfe capitals
	{0x1CCD6, 0x1CCEF, 'a'},     // outlined Latin capitals
	{0x1CCF0, 0x1CCF9, '0'},     // outlined digits
}

var recentCharacters = map[rune]string{
	// Cyrillic and Latin capitals.
	0x1C89: "\u1C8A",
	0xA7CB: "\u0264",
	0xA7CC: "\uA7CD",
	0xA7CE: "\uA7CF",
	0xA7D2: "\uA7D3",
	0xA7D4: "\uA7D5",
	0xA7DA: "\uA7DB",
	0xA7DC: "\u019B",
	0xA7F1: "s",
	// Todhri letters with a dot.
	0x105C9: "\U000105D2\u0307",
	0x105E4: "\U000105DA\u0307",
	// Tulu-Tigalari vowels in two parts.
	0x11383: "\U00011382\U000113C9",
	0x11385: "\U00011384\U000113BB",
	0x1138E: "\U0001138B\U000113C2",
	0x11391: "\U00011390\U000113C9",
	0x113C5: "\U000113C2\U000113C2",
	0x113C7: "\U000113C2\U000113B8",
	0x113C8: "\U000113C2\U000113C9",
	// Gurung Khema vowels in several parts.
	0x16121: "\U0001611E\U0001611E",
	0x16122: "\U0001611E\U00016129",
	0x16123: "\U0001611E\U0001611F",
	0x16124: "\U00016129\U0001611F",
	0x16125: "\U0001611E\U00016120",
	0x16126: "\U0001611E\U0001611E\U0001611F",
	0x16127: "\U0001611E\U00016129\U0001611F",
	0x16128: "\U0001611E\U0001611E\U00016120",
	// Kirat Rai vowels in several parts.
	0x16D68: "\U00016D67\U00016D67",
	0x16D69: "\U00016D63\U00016D67",
	0x16D6A: "\U00016D63\U00016D67\U00016D67",
}
