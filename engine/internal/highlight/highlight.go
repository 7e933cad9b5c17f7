// Package highlight finds the words of a search in an item's own text. It needs no index.
package highlight

import (
	"strings"

	"github.com/shortlist/shortlist/engine/internal/analysis"
)

// A Range is the bytes of a text from Start up to End.
type Range struct {
	Start, End int
}

// A Highlighter is one search in one language. It is immutable.
type Highlighter struct {
	language *analysis.Language
	terms    []term
	byStem   map[string][]int // the terms that start with a word of each stem
	inexact  []int            // the single words that also match by a prefix or a typo
}

type term struct {
	analysis.Term
	stems []string
}

// New returns the highlighter for some terms. It ignores those that are excluded.
func New(terms []analysis.Term, language *analysis.Language) *Highlighter {
	h := &Highlighter{language: language, byStem: map[string][]int{}}
	for _, given := range terms {
		if given.Excluded {
			continue
		}
		t := term{Term: given}
		for _, word := range t.Words {
			t.stems = append(t.stems, language.Stem(word))
		}
		h.byStem[t.stems[0]] = append(h.byStem[t.stems[0]], len(h.terms))
		if len(t.Words) == 1 && (t.Prefix || t.Typos != nil) {
			h.inexact = append(h.inexact, len(h.terms))
		}
		h.terms = append(h.terms, t)
	}
	return h
}

// A word is a token of the text, with its range in the original.
type word struct {
	Range
	spelling, stem string
}

// A hit is one occurrence of a term, over the words from first to last.
type hit struct {
	first, last int
	term        int
	tier        analysis.Tier
}

func (h *Highlighter) wordsOf(text string) (words []word) {
	folded := analysis.FoldMapped(text)
	stems := map[string]string{}
	for token := range analysis.Tokens(folded.Text) {
		w := word{spelling: token.Word}
		var known bool
		if w.stem, known = stems[w.spelling]; !known {
			w.stem = h.language.Stem(w.spelling)
			stems[w.spelling] = w.stem
		}
		if token.IsPause() { // A word comes before it.
			w.Start = words[len(words)-1].End
			w.End = w.Start
		} else {
			w.Start, w.End = folded.Original(token.Start, token.End)
		}
		words = append(words, w)
	}
	return words
}

// hitsIn returns the hits in order of their first word.
func (h *Highlighter) hitsIn(words []word) (hits []hit) {
	for i, w := range words {
		for _, t := range h.byStem[w.stem] {
			if h.terms[t].startsAt(words[i:]) {
				hits = append(hits, hit{first: i, last: i + len(h.terms[t].Words) - 1, term: t})
			}
		}
		for _, t := range h.inexact {
			if tier, near := h.terms[t].tierOf(w); near {
				hits = append(hits, hit{first: i, last: i, term: t, tier: tier})
			}
		}
	}
	return hits
}

// startsAt reports whether some words start with the term.
func (t *term) startsAt(words []word) bool {
	if len(words) < len(t.stems) {
		return false
	}
	for i, stem := range t.stems {
		unfinished := t.Prefix && i == len(t.stems)-1 && strings.HasPrefix(words[i].spelling, t.Words[i])
		if words[i].stem != stem && !unfinished {
			return false
		}
	}
	return true
}

// tierOf says whether a word matches a term of one word other than exactly.
func (t *term) tierOf(w word) (tier analysis.Tier, near bool) {
	switch {
	case w.stem == t.stems[0]:
		return analysis.Exact, false
	case t.Prefix && strings.HasPrefix(w.spelling, t.Words[0]):
		return analysis.Prefixed, true
	case t.Typos == nil:
		return analysis.Exact, false
	}
	edits, near := t.Typos.Edits(w.spelling)
	return analysis.TierOfEdits(edits), near
}

// Ranges returns the matches in a text. They ascend, and neither overlap nor touch.
func (h *Highlighter) Ranges(text string) []Range {
	words := h.wordsOf(text)
	return rangesOf(words, h.hitsIn(words), Range{End: len(text)})
}

// rangesOf returns the parts of the hits that lie within a range.
func rangesOf(words []word, hits []hit, within Range) (ranges []Range) {
	for _, found := range hits {
		r := Range{Start: max(words[found.first].Start, within.Start), End: min(words[found.last].End, within.End)}
		if r.Start >= r.End {
			continue
		}
		if last := len(ranges) - 1; last >= 0 && r.Start <= ranges[last].End {
			ranges[last].End = max(ranges[last].End, r.End)
		} else {
			ranges = append(ranges, r)
		}
	}
	return ranges
}
