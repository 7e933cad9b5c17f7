package analysis

import (
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/words"

	"github.com/shortlist/shortlist/engine/internal/fold"
)

// MaxWordBytes is how much of a word counts. The rest of a longer one is ignored.
const MaxWordBytes = 255

// pause is the word that stands for punctuation in a script without spaces. It keeps a sequence of
// characters from matching across the end of a clause.
const pause = "。"

// A Token is one word of a folded text.
type Token struct {
	Word string
	// Start and End are its range in the folded text. A pause has an empty one.
	Start, End int
	// Unspaced is set for a character of a script without spaces, each of which is a token.
	Unspaced bool
}

// IsPause reports whether the token stands for punctuation.
func (t Token) IsPause() bool { return IsPause(t.Word) }

// Tokens yields the words of a folded text, by the rules of Unicode's UAX 29.
func Tokens(folded string) iter.Seq[Token] {
	return func(yield func(Token) bool) {
		var previous Token
		segments := words.FromString(folded)
		for segments.Next() {
			segment := segments.Value()
			if !isWord(segment) {
				continue
			}
			token := Token{Start: segments.Start(), End: segments.End(), Unspaced: isUnspaced(segment)}
			if previous.Unspaced && token.Unspaced && strings.TrimSpace(folded[previous.End:token.Start]) != "" {
				if !yield(Token{Word: pause, Start: token.Start, End: token.Start}) {
					return
				}
			}
			if article, rest, elided := cutElision(segment); elided {
				if !yield(Token{Word: article + apostrophe, Start: token.Start, End: token.Start + len(article)}) {
					return
				}
				token.Start = token.End - len(rest)
				segment = rest
			}
			token.Word = spelling(segment)
			if !yield(token) {
				return
			}
			previous = token
		}
	}
}

// isWord reports whether a segment has a letter or a digit. A character that is newer than the format's
// Unicode counts as one, so that the answer does not depend on the version of Go.
func isWord(segment string) bool {
	return strings.ContainsFunc(segment, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) || fold.IsRecent(r) })
}

// unspacedScripts are the blocks of the scripts that are written without spaces between words.
var unspacedScripts = &unicode.RangeTable{
	R16: []unicode.Range16{
		{Lo: 0x0E00, Hi: 0x0EFF, Stride: 1}, // Thai and Lao
		{Lo: 0x1000, Hi: 0x109F, Stride: 1}, // Myanmar
		{Lo: 0x1780, Hi: 0x17FF, Stride: 1}, // Khmer
		{Lo: 0x1950, Hi: 0x19DF, Stride: 1}, // Tai Le and New Tai Lue
		{Lo: 0x1A20, Hi: 0x1AAF, Stride: 1}, // Tai Tham
		{Lo: 0x3005, Hi: 0x30FF, Stride: 1}, // ideographic marks, and kana
		{Lo: 0x31F0, Hi: 0x31FF, Stride: 1},
		{Lo: 0x3400, Hi: 0x9FFF, Stride: 1}, // Han
		{Lo: 0xF900, Hi: 0xFAFF, Stride: 1},
	},
	R32: []unicode.Range32{{Lo: 0x20000, Hi: 0x3FFFF, Stride: 1}}, // more Han
}

func isUnspaced(segment string) bool {
	first, _ := utf8.DecodeRuneInString(segment)
	return first >= utf8.RuneSelf && unicode.Is(unspacedScripts, first)
}

// elisions are the words that French and Italian join to the next by an apostrophe, before a vowel.
var elisions = []string{
	"c", "d", "j", "l", "m", "n", "qu", "s", "t", "jusqu", "lorsqu", "puisqu",
	"all", "dall", "dell", "nell", "sull", "un", "quest", "quell",
}

const apostrophe = "'"

// cutElision splits a word such as "l'ete", so that a search for its second part finds it.
func cutElision(segment string) (article, rest string, elided bool) {
	article, rest, found := strings.Cut(segment, apostrophe)
	return article, rest, found && startsWithVowel(rest) && slices.Contains(elisions, article)
}

func startsWithVowel(word string) bool {
	return word != "" && strings.IndexByte("aeiouyh", word[0]) >= 0
}

// IsElided reports whether a word is the first part of one such as "l'ete". Only those keep their apostrophe.
func IsElided(word string) bool { return strings.HasSuffix(word, apostrophe) }

// Elided returns what a word is before an apostrophe, if it is one of those that have such a form.
func Elided(word string) (form string, found bool) {
	if !slices.Contains(elisions, word) {
		return "", false
	}
	return word + apostrophe, true
}

// spelling returns the word for a segment. Apostrophes are left out, since people often leave them out.
func spelling(segment string) string {
	if strings.HasSuffix(segment, "s's") { // No stemmer would take "jamess" for a form of "james".
		segment = strings.TrimSuffix(segment, "'s")
	}
	word := strings.ReplaceAll(segment, apostrophe, "")
	word = strings.ReplaceAll(word, `"`, "") // Hebrew abbreviations have one.
	if len(word) > MaxWordBytes {
		word = strings.ToValidUTF8(word[:MaxWordBytes], "")
	}
	return word
}

// Join returns a text whose tokens have some words.
func Join(words []string) string {
	var text strings.Builder
	joins := func(word string) bool { return word == pause || isUnspaced(word) }
	for i, word := range words {
		if i > 0 && !IsElided(words[i-1]) && (!joins(words[i-1]) || !joins(word)) {
			text.WriteByte(' ')
		}
		text.WriteString(word)
	}
	return text.String()
}

// IsPause reports whether a word stands for punctuation.
func IsPause(word string) bool { return word == pause }
