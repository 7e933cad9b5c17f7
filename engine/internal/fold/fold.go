// Package fold gives text the forms in which tags and texts are stored and compared.
//
// Those forms are in files, logs and cursors, so they must never change, whatever Go builds the program.
// unicode.go sees to that. Both functions also keep two rules, which let stored forms be converted and
// handed back as values:
//
//   - Folding a folded form changes nothing.
//   - Folding a form from format 1 gives the same as folding the original text.
package fold

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// MaxGrowth is the most by which folding multiplies the length of a text. U+FDFA takes 3 bytes, and
// stands for a phrase of 33.
const MaxGrowth = 11

// Tag returns the form of a text that ignores case, Unicode form and outer spaces.
func Tag(text string) string {
	if isASCII(text) {
		return strings.ToLower(strings.TrimSpace(text))
	}
	text = foldCase(text)
	text = onStableRuns(text, norm.NFKC.String)
	return strings.TrimSpace(text)
}

// Text returns the form of a text that ignores case, Unicode form, accents, invisible characters, and the
// style of apostrophes and quotes. It is valid UTF-8, so a match of its bytes is a match of its characters.
func Text(text string) string {
	if isASCII(text) {
		return strings.ToLower(text)
	}
	text = strings.ToValidUTF8(text, "\uFFFD")
	text = foldCase(text)
	text = onStableRuns(text, norm.NFKD.String) // folding may undo the normal form
	text = strings.Map(asTyped, text)
	return onStableRuns(text, norm.NFC.String)
}

// foldCase decomposes a text and folds its case.
func foldCase(text string) string {
	text = foldRecent(text)
	text = onStableRuns(text, func(run string) string {
		return cases.Fold().String(norm.NFKD.String(run))
	})
	return replaceRunes(text, capitalCherokee)
}

// capitalCherokee returns the capital of a small Cherokee letter, and "" for any other character. Unicode
// folds that script to its capitals. Package cases swaps the two cases instead, so they would never meet.
func capitalCherokee(r rune) string {
	switch {
	case 0xAB70 <= r && r <= 0xABBF:
		return string(r - 0xAB70 + 0x13A0)
	case 0x13F8 <= r && r <= 0x13FD:
		return string(r - 0x13F8 + 0x13F0)
	}
	return ""
}

// asTyped is a mapping for [strings.Map] that gives what people type for a character, which may be nothing.
func asTyped(r rune) rune {
	switch {
	case r < utf8.RuneSelf:
		return r
	case unicode.In(r, accents, invisibles):
		return -1
	case strings.ContainsRune(apostrophes, r):
		return '\''
	case strings.ContainsRune(quotes, r):
		return '"'
	}
	return r
}

// replaceRunes replaces each character for which a function returns some text. Unlike [strings.Map], it
// leaves invalid bytes as they are.
func replaceRunes(text string, replacement func(rune) string) string {
	var replaced strings.Builder
	copied := 0
	for i, r := range text {
		if with := replacement(r); with != "" {
			replaced.WriteString(text[copied:i])
			replaced.WriteString(with)
			copied = i + utf8.RuneLen(r)
		}
	}
	if copied == 0 {
		return text
	}
	return replaced.String() + text[copied:]
}

func isASCII(text string) bool {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}
