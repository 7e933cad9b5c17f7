// Package analysis turns text into words, the same way for an item and for a search.
//
// A text is first folded, and then cut into tokens. Stems and stop words come from a [Language].
// What this package makes of a text is stored in files. Any change to that needs a new rulesVersion.
package analysis

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/shortlist/shortlist/engine/internal/fold"
)

// Fold returns a text without the differences that people do not mean when they type. Folding it again
// changes nothing.
func Fold(text string) string {
	if isPlain(text) {
		return strings.ToLower(text)
	}
	text = fold.Text(strings.Map(beforeFolding, text))
	var folded strings.Builder
	folded.Grow(len(text))
	for _, r := range text {
		const kanaDistance = 'ア' - 'あ'
		if plain, found := plainLetters[r]; found {
			folded.WriteString(plain)
		} else if 'ァ' <= r && r <= 'ヶ' || r == 'ヽ' || r == 'ヾ' {
			folded.WriteRune(r - kanaDistance)
		} else {
			folded.WriteRune(r)
		}
	}
	return folded.String()
}

func isPlain(text string) bool {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf || text[i] == '`' {
			return false
		}
	}
	return true
}

// beforeFolding replaces the characters that [fold.Text] would spell out wrongly for a word.
func beforeFolding(r rune) rune {
	switch r {
	case '´':
		return '\''
	case '™', '℠': // Their letters would join the word before them.
		return ' '
	}
	return r
}

// plainLetters are what people type for the letters that Unicode does not decompose.
var plainLetters = map[rune]string{
	'`': "'",
	// Strokes, and the dotless letters.
	'ł': "l", 'ƚ': "l", 'ø': "o", 'đ': "d", 'ð': "d", 'ħ': "h", 'ŧ': "t", 'ƀ': "b", 'ǥ': "g", 'ɨ': "i", 'ʉ': "u", 'ƶ': "z",
	'ȼ': "c", 'ɇ': "e", 'ɉ': "j", 'ɍ': "r", 'ɏ': "y", 'ⱥ': "a", 'ⱦ': "t", 'ᵽ': "p", 'ı': "i", 'ȷ': "j",
	// Ligatures, and the thorn.
	'æ': "ae", 'œ': "oe", 'þ': "th",
	// The characters that only stretch a word, in Arabic and in N'Ko.
	'\u0640': "", '\u07FA': "",
	// The letters that Arabic and Persian keyboards type differently.
	'\u0671': "\u0627", '\u0649': "\u064A", '\u06CC': "\u064A", '\u06A9': "\u0643",
}

// A Folded is a folded text that knows where each of its bytes came from.
type Folded struct {
	Text string
	// starts and ends are the range of the original for each byte of Text. They are nil if it is the same byte.
	starts, ends []int
}

// FoldMapped is [Fold] for a text in which ranges are wanted. It folds one character with its marks at a time.
func FoldMapped(text string) Folded {
	if isPlain(text) {
		return Folded{Text: strings.ToLower(text)}
	}
	var f Folded
	var folded strings.Builder
	seen := map[string]string{} // Folding a character costs far more than finding it here.
	for start := 0; start < len(text); {
		end := start + characterLength(text[start:])
		piece, known := seen[text[start:end]]
		if !known {
			piece = Fold(text[start:end])
			seen[text[start:end]] = piece
		}
		folded.WriteString(piece)
		for range len(piece) {
			f.starts = append(f.starts, start)
			f.ends = append(f.ends, end)
		}
		start = end
	}
	f.Text = folded.String()
	return f
}

// characterLength returns the bytes in a text's first character, with all that may combine with it.
func characterLength(text string) int {
	_, length := utf8.DecodeRuneInString(text)
	for length < len(text) {
		r, size := utf8.DecodeRuneInString(text[length:])
		if r < utf8.RuneSelf || norm.NFKC.PropertiesString(text[length:]).BoundaryBefore() && !unicode.IsMark(r) {
			break
		}
		length += size
	}
	return length
}

// Original returns the range of the original text for a range of Text that is not empty.
func (f *Folded) Original(start, end int) (int, int) {
	if f.starts == nil {
		return start, end
	}
	return f.starts[start], f.ends[end-1]
}
