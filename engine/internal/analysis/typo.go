package analysis

import (
	"math/bits"
	"strings"
	"unicode"
)

// A word may have one typo from so many letters, and two from so many. A longer word than the last is taken
// for a code.
const (
	oneTypoFrom  = 5
	twoTyposFrom = 9
	maxTypoWord  = 64
)

// A Typos finds the words that one word may be a mistyping of.
type Typos struct {
	letters []rune
	allowed int
	outline Outline
}

// TyposOf returns the Typos for a folded word, or nil if the word is too short or too long, or has a digit.
func TyposOf(word string) *Typos {
	t := &Typos{letters: []rune(word), allowed: 1, outline: OutlineOf(word)}
	if len(t.letters) < oneTypoFrom || len(t.letters) > maxTypoWord || hasDigit(word) {
		return nil
	}
	if len(t.letters) >= twoTyposFrom {
		t.allowed = 2
	}
	return t
}

func hasDigit(word string) bool { return strings.ContainsFunc(word, unicode.IsDigit) }

// An Outline is a word's length, in the low byte, and a hashed set of its letters. Comparing outlines rules
// out nearly every word of a dictionary.
type Outline uint64

const lengthBits = 8

// OutlineOf returns the outline of a folded word.
func OutlineOf(word string) Outline {
	var outline Outline
	for _, r := range word {
		outline++ // A word has at most 255 bytes.
		outline |= 1 << (lengthBits + r%32)
	}
	return outline
}

// MayBe reports whether a word with an outline could be near enough. An edit adds or removes one letter at most.
func (t *Typos) MayBe(other Outline) bool {
	longer := int(uint8(other)) - len(t.letters)
	added := bits.OnesCount64(uint64(other&^t.outline) >> lengthBits)
	removed := bits.OnesCount64(uint64(t.outline&^other) >> lengthBits)
	return max(longer, -longer, added, removed) <= t.allowed
}

// Edits returns how many letters must be added, removed, changed or swapped with a neighbour to make
// another word. near is false if that is more than the word's length allows.
func (t *Typos) Edits(other string) (edits int, near bool) {
	if !t.MayBe(OutlineOf(other)) || hasDigit(other) {
		return 0, false
	}
	var space [maxTypoWord + 2]rune
	letters := space[:0]
	for _, r := range other {
		letters = append(letters, r)
	}
	for edits := range t.allowed + 1 {
		if within(t.letters, letters, edits) {
			return edits, true
		}
	}
	return 0, false
}

// within reports whether so many edits can make one word of another. With two at most, trying each edit at
// the first difference is quicker than a table of distances.
func within(a, b []rune, edits int) bool {
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	if len(a) == 0 || len(b) == 0 {
		return len(a)+len(b) <= edits
	}
	if edits == 0 {
		return false
	}
	swapped := len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0]
	return within(a[1:], b[1:], edits-1) || within(a[1:], b, edits-1) || within(a, b[1:], edits-1) ||
		swapped && within(a[2:], b[2:], edits-1)
}
