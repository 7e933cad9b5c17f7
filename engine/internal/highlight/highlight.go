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
		if elided, found := analysis.Elided(t.Words[0]); found {
			h.byStem[elided] = append(h.byStem[elided], len(h.terms))
		}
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

// maxComparisons bounds the words of one text that are compared with those of terms. Only long phrases in a
// repetitive text reach it, and the rest of that text then has no hits.
const maxComparisons = 1 << 20

// hitsIn returns the hits in order of their first word.
func (h *Highlighter) hitsIn(words []word) (hits []hit) {
	comparisons := 0
	for i, w := range words {
		if comparisons > maxComparisons {
			break
		}
		for _, t := range h.byStem[w.stem] {
			matched := h.terms[t].wordsMatched(words[i:])
			comparisons += matched
			if matched == len(h.terms[t].Words) {
				hits = append(hits, hit{first: i, last: i + matched - 1, term: t})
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

// wordsMatched returns how many of the term's words some words start with.
func (t *term) wordsMatched(words []word) int {
	most := min(len(words), len(t.stems))
	for i, w := range words[:most] {
		if w.stem == t.stems[i] {
			continue
		}
		unfinished := t.Prefix && i == len(t.stems)-1 && strings.HasPrefix(w.spelling, t.Words[i])
		if elided, _ := analysis.Elided(t.Words[i]); w.spelling != elided && !unfinished {
			return i
		}
	}
	return most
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
