package analysis

import (
	"slices"
	"strings"
	"unicode"

	"github.com/shortlist/shortlist/engine/internal/expr"
	"github.com/shortlist/shortlist/engine/internal/fault"
)

// These are the limits on one search.
const (
	// MaxWords counts each character of a script without spaces as a word.
	MaxWords = 4096
	// MaxTypoWords is how many different words, from the start, may have typos. Each reads the whole dictionary.
	MaxTypoWords = 64
)

// A Term is one word or phrase of a search.
type Term struct {
	Words    []string
	Excluded bool
	// Prefix is set if the last word may be unfinished.
	Prefix bool
	// Typos is nil unless the term is one word that may be mistyped.
	Typos *Typos
	// Times is how often the search has the term.
	Times int

	// StopWord is set for a word that only some of the languages stop. An item in one of those need not have it.
	StopWord bool
	// Alternative is set if the term is another spelling of the last one that is not, and will do instead of it.
	Alternative bool

	quoted bool
	// joined is the whole of a word such as "l'ete", without its apostrophe, in the terms for both its parts.
	joined string
}

// isBare reports whether the term is one word, with neither quotes nor a minus.
func (t *Term) isBare() bool { return len(t.Words) == 1 && !t.quoted && !t.Excluded }

// Terms returns the distinct terms of a search over fields in some languages, in order.
func Terms(s *expr.Search, languages []*Language) ([]Term, error) {
	terms, err := parse(Fold(s.Text), s.Prefix)
	if err != nil {
		return nil, err
	}
	terms = distinct(withoutStopWords(terms, languages))
	allowed := MaxTypoWords
	for i := range terms {
		if t := &terms[i]; s.Typos && allowed > 0 && t.isBare() {
			t.Typos = TyposOf(t.Words[0])
			allowed--
		}
	}
	return withAlternatives(terms), nil
}

// withAlternatives lets "loreal" and "l'oreal" find each other, although the second is two words.
func withAlternatives(terms []Term) []Term {
	all := make([]Term, 0, 2*len(terms))
	for _, t := range terms {
		all = append(all, t)
		if !t.isBare() {
			continue
		}
		add := func(words ...string) {
			all = append(all, Term{Words: words, Prefix: t.Prefix, Times: t.Times, Alternative: true})
		}
		if t.joined != "" {
			add(t.joined)
			continue
		}
		for _, article := range elisions {
			if rest, found := strings.CutPrefix(t.Words[0], article); found && startsWithVowel(rest) {
				add(article+apostrophe, rest)
			}
		}
	}
	return all
}

// A parser gathers tokens into terms, by the spaces, quotes and minus signs between them.
type parser struct {
	terms []Term

	spaced   bool // nothing has come since the last space, or the start
	minus    bool // the last character is a minus after a space
	quoted   bool // a quote is open
	excluded bool // the open quote, or the text since the last space, follows a minus
	joining  bool // the next word belongs to the last term
}

func parse(folded string, prefix bool) ([]Term, error) {
	p := parser{spaced: true}
	var previous Token
	words := 0
	for token := range Tokens(folded) {
		between := folded[previous.End:token.Start]
		p.readBetween(between)
		if !token.IsPause() {
			words++
			p.joining = p.joining || previous.Unspaced && token.Unspaced && between == ""
		}
		if words > MaxWords {
			return nil, fault.Query("the search has more than the limit of %d words", MaxWords)
		}
		if !token.IsPause() || p.joining {
			p.add(strings.TrimSuffix(token.Word, apostrophe))
		}
		if IsElided(previous.Word) && !p.joining {
			joined := spelling(previous.Word + token.Word)
			p.terms[len(p.terms)-2].joined = joined
			p.terms[len(p.terms)-1].joined = joined
		}
		previous = token
	}

	finished := strings.ContainsFunc(folded[previous.End:], func(r rune) bool { return r == '"' || unicode.IsSpace(r) })
	if last := len(p.terms) - 1; prefix && last >= 0 && !finished && !p.terms[last].Excluded {
		p.terms[last].Prefix = true
	}
	return p.terms, nil
}

// readBetween takes the characters between two tokens. A quote opens a phrase only after a space or a minus,
// so that the one in 5" is no more than punctuation.
func (p *parser) readBetween(between string) {
	for _, r := range between {
		switch {
		case p.quoted && r == '"':
			*p = parser{terms: p.terms}
		case p.quoted:
		case unicode.IsSpace(r):
			*p = parser{terms: p.terms, spaced: true}
		case r == '"' && (p.spaced || p.minus):
			*p = parser{terms: p.terms, quoted: true, excluded: p.minus}
		default:
			p.minus = r == '-' && p.spaced
			p.spaced = p.spaced && (r == '(' || r == '+')
		}
	}
}

func (p *parser) add(word string) {
	p.excluded = p.excluded || p.minus
	if p.joining {
		last := &p.terms[len(p.terms)-1]
		last.Words = append(last.Words, word)
	} else {
		p.terms = append(p.terms, Term{Words: []string{word}, Excluded: p.excluded, Times: 1, quoted: p.quoted})
	}
	p.spaced = false
	p.minus = false
	p.joining = p.quoted || p.excluded // So "-e-mail" excludes a phrase.
}

// withoutStopWords drops the bare words that all the languages stop, and marks those that only some do. It does
// neither if there is no other wanted term.
func withoutStopWords(terms []Term, languages []*Language) []Term {
	stoppedByAny := func(t Term) bool {
		return t.isBare() && slices.ContainsFunc(languages, func(l *Language) bool { return l.IsStopWord(t.Words[0]) })
	}
	if !slices.ContainsFunc(terms, func(t Term) bool { return !t.Excluded && !stoppedByAny(t) }) {
		return terms
	}
	for i := range terms {
		terms[i].StopWord = stoppedByAny(terms[i])
	}
	return slices.DeleteFunc(terms, func(t Term) bool {
		keeps := func(l *Language) bool { return l != nil && !l.IsStopWord(t.Words[0]) }
		return t.StopWord && !slices.ContainsFunc(languages, keeps)
	})
}

// distinct merges equal terms, in place.
func distinct(terms []Term) []Term {
	type identity struct {
		words, joined            string
		excluded, prefix, quoted bool
	}
	positions := map[identity]int{}
	kept := terms[:0]
	for _, t := range terms {
		id := identity{strings.Join(t.Words, " "), t.joined, t.Excluded, t.Prefix, t.quoted}
		if i, seen := positions[id]; seen {
			kept[i].Times++
			continue
		}
		positions[id] = len(kept)
		kept = append(kept, t)
	}
	return kept
}

// A Tier says how closely a word matches that of a term. A lower one is better.
type Tier uint8

// The tiers.
const (
	Exact Tier = iota // the same word, or one with the same stem
	Prefixed
	OneTypo
	TwoTypos
	Tiers
)

// TierOfEdits returns the tier of a word that is one or two edits away.
func TierOfEdits(edits int) Tier { return OneTypo + Tier(edits-1) }
