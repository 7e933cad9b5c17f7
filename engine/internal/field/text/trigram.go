package text

import (
	"slices"

	"github.com/shortlist/shortlist/sorted"
)

// A trigram is three characters packed into a number, with the first one highest. One starts at every
// character of a text, and those near its end are padded. So the trigrams that begin with one or two
// given characters lie together, and their sets hold exactly the texts that contain those characters.
const (
	trigramChars = 3
	charBits     = 21 // holds a character plus one; 0 is padding
	trigramMask  = 1<<(trigramChars*charBits) - 1
)

// appendTrigrams appends the trigram that starts at each character of a text.
func appendTrigrams(dst []uint64, text string) []uint64 {
	var trigram uint64
	shifted := 0
	shiftIn := func(char uint64) {
		trigram = (trigram<<charBits | char) & trigramMask
		shifted++
		if shifted >= trigramChars {
			dst = append(dst, trigram)
		}
	}
	for _, char := range text {
		shiftIn(uint64(char) + 1)
	}
	shiftIn(0)
	shiftIn(0)
	return dst
}

// distinctTrigrams returns a text's trigrams in ascending order.
func distinctTrigrams(text string) []uint64 {
	trigrams := appendTrigrams(make([]uint64, 0, len(text)), text)
	slices.Sort(trigrams)
	return slices.Compact(trigrams)
}

// spanStartingWith returns the span of the trigrams that begin as a padded one of so many characters does.
func spanStartingWith(padded uint64, chars int) sorted.Span {
	end := padded + 1<<((trigramChars-chars)*charBits)
	return sorted.Span{}.From(sorted.Position{Key: sorted.Key{N: padded}}).Before(sorted.Position{Key: sorted.Key{N: end}})
}
