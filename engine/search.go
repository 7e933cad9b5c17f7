package engine

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/shortlist/shortlist/engine/internal/analysis"
	"github.com/shortlist/shortlist/engine/internal/expr"
	"github.com/shortlist/shortlist/engine/internal/field/words"
	"github.com/shortlist/shortlist/engine/internal/highlight"
)

// Words indexes up to 256 KiB of text for [Match] and [Relevance]. It ignores case, accents, strokes,
// ligatures, apostrophes, the difference between hiragana and katakana, and invisible characters. A text
// with no words is no value.
func Words[T any](name string, get func(T) string) Field[T] {
	f := single(name, words.Kind, get)
	f.def.Params = words.Params("")
	f.getText = get
	return f
}

// Language makes a [Words] field match a word's other forms, and makes searches ignore the language's stop
// words. The code is one of ar, da, de, en, es, fi, fr, hu, it, nl, no, pt, ro, ru, sv and tr. A region, as
// in "en-GB", is ignored, and "" is no language.
func (f Field[T]) Language(code string) Field[T] {
	if f.def.Kind.Unwrap() != words.Kind {
		f.misuse = errors.New("only a Words field takes Language")
		return f
	}
	base, _, _ := strings.Cut(strings.ReplaceAll(code, "_", "-"), "-")
	f.def.Params = words.Params(strings.ToLower(base))
	return f
}

// A Search is what a visitor has typed, and how to read it.
type Search struct {
	// Text has words, "quoted phrases", and -words or -"phrases" to exclude. With no words it matches every
	// item. Any text is valid, up to 4,096 words and 1 MiB.
	Text string
	// Fields names [Words] fields, each with a weight from 0 to 1,000,000. Each word may be in any of them.
	// With none, it is every such field, with a weight of 1.
	Fields map[string]float64
	// Prefix lets the last word be unfinished, unless a space or a closing quote follows it.
	Prefix bool
	// Typos allows one edit in a word of 5 letters or more, and two from 9. Swapping neighbours is one edit.
	// It applies to the first 64 different words, but not to those that are quoted, excluded or have a digit.
	Typos bool
	// Any makes one word or phrase enough.
	Any bool
}

func (s Search) expr() expr.Search {
	e := expr.Search{Text: s.Text, Prefix: s.Prefix, Typos: s.Typos, Any: s.Any}
	for _, field := range slices.Sorted(maps.Keys(s.Fields)) {
		e.Fields = append(e.Fields, expr.Term{Field: field, Weight: s.Fields[field]})
	}
	return e
}

// Match matches the items that have the words of a search.
func Match(s Search) Filter { return filterOf(expr.Match(s.expr())) }

// Relevance orders by how well items match the query's [Match] filters, best first, leaving out those under
// a [Not], and those that an item fails. Items with the very words, or other forms of them, come first, by their BM25 score. Those that
// need a prefix follow, and then those that need a typo. Items with none of the words have no value.
//
// A score depends on how common each word is, so a write to any item may change it. A cursor carries those
// statistics, and the pages after it are scored as the first was. It works only with the same searches.
func Relevance() Order { return orderOf(expr.Key{Kind: expr.ByRelevance}) }

// A TextRange is the bytes of a text from Start up to, but not including, End.
type TextRange struct {
	Start, End int
}

// A Highlighter finds a search's words in texts, as [Match] does in one field. It is safe for concurrent
// use, and does not keep its view in memory. The zero Highlighter finds nothing.
type Highlighter struct {
	inner *highlight.Highlighter
}

// Highlighter returns the highlighter of a search for the texts of a [Words] field, which need not be one that
// is searched.
func (v View[K]) Highlighter(ctx context.Context, s Search, field string) (Highlighter, error) {
	runner, err := v.start(ctx)
	if err != nil {
		return Highlighter{}, err
	}
	defer runner.Close()
	own, err := runner.SearchedFields(&expr.Search{Fields: []expr.Term{{Field: field}}})
	if err != nil {
		return Highlighter{}, err
	}
	search := s.expr()
	searched, err := runner.SearchedFields(&search)
	if err != nil {
		return Highlighter{}, err
	}
	var languages []*analysis.Language
	for _, f := range searched {
		languages = append(languages, words.LanguageOf(f.Def))
	}
	terms, err := analysis.Terms(&search, languages)
	if err != nil {
		return Highlighter{}, err
	}
	return Highlighter{inner: highlight.New(terms, words.LanguageOf(own[0].Def))}, nil
}

func (h Highlighter) orEmpty() *highlight.Highlighter {
	if h.inner == nil {
		return highlight.New(nil, nil)
	}
	return h.inner
}

// Matches returns the ranges of a text's words and phrases that match. They ascend, and do not touch.
func (h Highlighter) Matches(text string) []TextRange { return rangesOf(h.orEmpty().Ranges(text), 0) }

// An Excerpt is a part of a text.
type Excerpt struct {
	// Text is the part itself, and TextRange is where it lies in the whole.
	Text string
	TextRange
	// Matches are ranges of the part.
	Matches []TextRange
}

// Excerpt returns the part of a text, of at most so many characters, that has the most of the search's words.
// With no match it is the start of the text. It cuts between words where it can.
func (h Highlighter) Excerpt(text string, characters int) Excerpt {
	part, matches := h.orEmpty().Excerpt(text, characters)
	return Excerpt{Text: text[part.Start:part.End], TextRange: TextRange(part), Matches: rangesOf(matches, part.Start)}
}

// rangesOf returns some ranges as from an offset.
func rangesOf(found []highlight.Range, offset int) (ranges []TextRange) {
	for _, r := range found {
		ranges = append(ranges, TextRange{Start: r.Start - offset, End: r.End - offset})
	}
	return ranges
}
