package highlight

import (
	"unicode/utf8"

	"github.com/shortlist/shortlist/engine/internal/analysis"
)

// Excerpt returns the part of a text, of at most so many characters, that shows the search best, and the
// matches within it. It starts and ends with whole words, unless one word is too long for it.
func (h *Highlighter) Excerpt(text string, characters int) (excerpt Range, matches []Range) {
	words := h.wordsOf(text)
	hits := h.hitsIn(words)
	excerpt = Range{End: len(text)}
	if utf8.RuneCountInString(text) > characters {
		excerpt = bestPart(newLayout(text, words), hits, len(h.terms), characters)
	}
	return excerpt, rangesOf(words, hits, excerpt)
}

// A layout measures stretches of a text's words in characters.
type layout struct {
	text         string
	words        []word
	starts, ends []int // by word: the characters before its start and its end
}

func newLayout(text string, words []word) *layout {
	l := &layout{text: text, words: words}
	at, characters := 0, 0
	// One character may fold to several words, so a word may start before the last one ended.
	countTo := func(offset int) int {
		if offset < at {
			return characters - utf8.RuneCountInString(text[offset:at])
		}
		characters += utf8.RuneCountInString(text[at:offset])
		at = offset
		return characters
	}
	for _, w := range words {
		l.starts = append(l.starts, countTo(w.Start))
		l.ends = append(l.ends, countTo(w.End))
	}
	return l
}

func (l *layout) width(first, last int) int { return l.ends[last] - l.starts[first] }

// cut returns the range of at most so many characters from an offset.
func (l *layout) cut(start, characters int) Range {
	end := start
	for ; characters > 0 && end < len(l.text); characters-- {
		_, size := utf8.DecodeRuneInString(l.text[end:])
		end += size
	}
	return Range{Start: start, End: end}
}

// bestPart is Excerpt for a text that is too long.
func bestPart(l *layout, hits []hit, terms, characters int) Range {
	if len(l.words) == 0 {
		return l.cut(0, characters)
	}
	first, last := bestWindow(l, hits, terms, characters)
	if l.width(first, last) > characters {
		return l.cut(l.words[first].Start, characters)
	}
	// The room that is left goes to the words on either side in turn.
	for grown := true; grown; {
		grown = false
		if last+1 < len(l.words) && l.width(first, last+1) <= characters {
			last++
			grown = true
		}
		if first > 0 && l.width(first-1, last) <= characters {
			first--
			grown = true
		}
	}
	part := Range{Start: l.words[first].Start, End: l.words[last].End}
	if first == 0 && l.ends[last] <= characters { // The punctuation before the first word fits too.
		part.Start = 0
	}
	return part
}

// bestWindow returns the earliest stretch of words with hits of the most different terms, of which exact ones
// count most. With no hits it is the first word.
func bestWindow(l *layout, hits []hit, terms, characters int) (first, last int) {
	w := window{counts: make([][analysis.Tiers]int, terms)}
	bestWorth, start := 0, 0
	for end, found := range hits {
		w.change(found, 1)
		for start < end && l.width(hits[start].first, found.last) > characters {
			w.change(hits[start], -1)
			start++
		}
		if w.worth > bestWorth {
			bestWorth = w.worth
			first, last = hits[start].first, found.last
		}
	}
	return first, last
}

// A window counts the hits in a stretch of a text.
type window struct {
	counts [][analysis.Tiers]int // by term
	worth  int
}

func (w *window) change(found hit, by int) {
	w.worth -= w.worthOf(found.term)
	w.counts[found.term][found.tier] += by
	w.worth += w.worthOf(found.term)
}

func (w *window) worthOf(term int) int {
	for tier, count := range w.counts[term] {
		if count > 0 {
			return 2*int(analysis.Tiers) - tier
		}
	}
	return 0
}
