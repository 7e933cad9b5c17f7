package words

import (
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
	times int
	// words[i][f] has the variants of word i in field f.
	words [][]variants
}

func (t *term) isPhrase() bool { return len(t.words) > 1 }

func (indexer) Search(env *exec.Env, given *expr.Search, fields []field.Field, weights []float64) (field.Search, error) {
	s := &search{env: env, weights: weights, any: given.Any}
	var languages []*analysis.Language
	for _, f := range fields {
		if err := checkSignature(f.Def); err != nil {
			return nil, err
		}
		x := f.Reader.(*wordIndex)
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
	found := term{times: t.Times, words: make([][]variants, len(t.Words))}
	for i, word := range t.Words {
		isLast := i == len(t.Words)-1
		for _, x := range s.fields {
			if s.env.Err() == nil {
				found.words[i] = append(found.words[i], x.variantsOf(s.env, word, t.Prefix && isLast, t.Typos))
			}
		}
	}
	return found
}

// Node implements [field.Search].
func (s *search) Node() *match.Node {
	and := match.NewAnd(s.env)
	if s.any && len(s.wanted) > 0 {
		or := match.NewOr(s.env)
		for i := range s.wanted {
			or.Add(s.termNode(&s.wanted[i]))
		}
		and.Require(or.Node())
	} else {
		for i := range s.wanted {
			and.Require(s.termNode(&s.wanted[i]))
		}
	}
	for i := range s.excluded {
		and.Exclude(s.termNode(&s.excluded[i]))
	}
	return and.Node()
}

// termNode returns the node for the rows that have a term in any of the fields.
func (s *search) termNode(t *term) *match.Node {
	or := match.NewOr(s.env)
	for f, x := range s.fields {
		if t.isPhrase() {
			or.Add(x.withPhrase(s.env, t.phraseIn(f)))
		} else {
			or.Add(x.withAny(s.env, t.words[0][f].all))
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
