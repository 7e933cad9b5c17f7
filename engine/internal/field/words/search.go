package words

import (
	"slices"

	"github.com/shortlist/shortlist/engine/internal/analysis"
	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/engine/internal/expr"
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/match"
	"github.com/shortlist/shortlist/engine/internal/order"
)

// A search is a query's terms, looked up in each of some fields.
type search struct {
	env     *exec.Env
	fields  []*wordIndex
	weights []float64
	any     bool

	wanted, excluded []term
}

// A term is a word or a phrase.
type term struct {
	*analysis.Term
	// words[i][f] has the variants of word i in field f.
	words [][]variants
}

func (t *term) isPhrase() bool { return len(t.words) > 1 }

// isPossiblePhrase reports whether the term is a phrase, and some item has its first word.
func (t *term) isPossiblePhrase() bool { return t.isPhrase() && anyFound(t.words[0]) }

func anyFound(byField []variants) bool {
	return slices.ContainsFunc(byField, func(v variants) bool { return len(v.all) > 0 })
}

func (indexer) Search(env *exec.Env, given *expr.Search, fields []field.Field, weights []float64) (field.Search, error) {
	s := &search{env: env, weights: weights, any: given.Any}
	var languages []*analysis.Language
	for _, f := range fields {
		if err := checkSignature(f.Def); err != nil {
			return nil, err
		}
		x := f.Plain().(*wordIndex)
		s.fields = append(s.fields, x)
		languages = append(languages, x.language)
	}
	terms, err := analysis.Terms(given, languages)
	if err != nil {
		return nil, err
	}
	for i := range terms {
		found := s.lookUp(&terms[i])
		if env.Stopped() {
			return nil, env.Err()
		}
		if terms[i].Excluded {
			s.excluded = append(s.excluded, found)
		} else {
			s.wanted = append(s.wanted, found)
		}
	}
	return s, nil
}

func (s *search) lookUp(t *analysis.Term) term {
	found := term{Term: t, words: make([][]variants, len(t.Words))}
	for i, word := range t.Words {
		found.words[i] = make([]variants, len(s.fields))
		// Many English words could start with an elision. Their texts have none, which spares looking further.
		if t.Alternative && i > 0 && !anyFound(found.words[0]) {
			continue
		}
		isLast := i == len(t.Words)-1
		for f, x := range s.fields {
			if s.env.Err() == nil {
				found.words[i][f] = x.variantsOf(s.env, word, t.Prefix && isLast, t.Typos)
			}
		}
	}
	return found
}

// Node implements [field.Search].
func (s *search) Node() *match.Node {
	and := match.NewAnd(s.env)
	if s.any && len(s.wanted) > 0 {
		and.Require(s.withAnyOf(s.wanted))
	} else {
		for rest := s.wanted; len(rest) > 0; {
			spellings := 1
			for spellings < len(rest) && rest[spellings].Alternative {
				spellings++
			}
			and.Require(s.withAnyOf(rest[:spellings]))
			rest = rest[spellings:]
		}
	}
	for i := range s.excluded {
		and.Exclude(s.withAnyOf(s.excluded[i : i+1]))
	}
	return and.Node()
}

// withAnyOf returns the node for the rows that have any of some terms, in any of the fields.
func (s *search) withAnyOf(terms []term) *match.Node {
	or := match.NewOr(s.env)
	for i := range terms {
		t := &terms[i]
		for f, x := range s.fields {
			switch {
			case t.StopWord && !s.any && x.language.IsStopWord(t.Words[0]):
				or.Add(match.OfSet(s.env, x.members))
			case t.isPossiblePhrase():
				or.Add(x.withPhrase(s.env, t.phraseIn(f)))
			case !t.isPhrase():
				or.Add(x.withAny(s.env, t.words[0][f].all))
			}
		}
	}
	return or.Node()
}

// Scorer implements [field.Search].
func (s *search) Scorer() order.Scorer {
	if len(s.wanted) == 0 {
		return nil
	}
	c := exec.Alloc[scorer](s.env)
	c.search = s
	return c
}
