package words

import (
	"slices"

	"github.com/shortlist/shortlist/engine/internal/analysis"
	"github.com/shortlist/shortlist/engine/internal/order"
	"github.com/shortlist/shortlist/index"
)

// A listScorer scores one row at a time, from its lists.
type listScorer struct {
	*search
	formula *formula
	// These are by field: the codes that any single word of the search matches, and what each is a hit of.
	matched []*index.Dense
	hitsOf  []map[uint32][]hit
	phrases []phraseTerm

	// Working space.
	codes []uint32
	hits  []hit
}

// A hit is one occurrence of a term. It is a single number, which orders by term, then by tier and then by field.
type hit uint64

func hitOf(term int, tier analysis.Tier, field int) hit {
	return hit(term)<<32 | hit(tier)<<24 | hit(field)
}

func (h hit) term() int           { return int(h >> 32) }
func (h hit) tier() analysis.Tier { return analysis.Tier(h >> 24) }
func (h hit) field() int          { return int(h % (1 << 24)) }

type phraseTerm struct {
	term int
	// Both are by field. In exact, the last word is not taken as a prefix.
	exact, unfinished []phrase
}

func newListScorer(s *search, f *formula) *listScorer {
	l := &listScorer{search: s, formula: f}
	for field := range s.fields {
		hits := map[uint32][]hit{}
		l.hitsOf = append(l.hitsOf, hits)
		l.matched = append(l.matched, s.env.KeepBitmap(func(matched *index.Scratch) {
			for i := range s.wanted {
				if t := &s.wanted[i]; !t.isPhrase() {
					matched.AddRows(t.words[0][field].all)
					l.addHits(hits, i, field)
				}
			}
		}))
	}
	for i := range s.wanted {
		if t := &s.wanted[i]; t.isPossiblePhrase() {
			l.phrases = append(l.phrases, newPhraseTerm(i, t))
		}
	}
	return l
}

func newPhraseTerm(index int, t *term) phraseTerm {
	p := phraseTerm{term: index}
	last := len(t.words) - 1
	for field, lastWord := range t.words[last] {
		p.exact = append(p.exact, append(t.phraseIn(field)[:last], lastWord.byTier[analysis.Exact]))
		p.unfinished = append(p.unfinished, append(t.phraseIn(field)[:last], lastWord.byTier[analysis.Prefixed]))
	}
	return p
}

// addHits notes what each variant of a single word is a hit of.
func (l *listScorer) addHits(hits map[uint32][]hit, term, field int) {
	for tier, codes := range l.wanted[term].words[0][field].byTier {
		for _, code := range codes {
			hits[code] = append(hits[code], hitOf(term, analysis.Tier(tier), field))
		}
	}
}

func (l *listScorer) score(row uint32) (score order.Score) {
	hits := l.findHits(row)
	slices.Sort(hits)
	for len(hits) > 0 {
		best := hits[0]
		weighed := 0.0
		for len(hits) > 0 && hits[0].term() == best.term() {
			h := hits[0]
			equal := 1
			for equal < len(hits) && hits[equal] == h {
				equal++
			}
			if h.tier() == best.tier() {
				weighed += l.formula.weigh(h.field(), uint32(equal), l.fields[h.field()].lengths.Get(row))
			}
			hits = hits[equal:]
		}
		l.formula.add(&score, best.term(), best.tier(), weighed)
	}
	return score
}

// findHits returns a row's hits in no order. They are valid until the next call.
func (l *listScorer) findHits(row uint32) []hit {
	l.hits = l.hits[:0]
	for field, x := range l.fields {
		l.codes = appendCodes(l.codes[:0], x.lists.Get(row))
		if len(l.codes) >= longList && l.env.Stopped() {
			break
		}
		for _, code := range l.codes {
			if l.matched[field].Contains(code) {
				l.hits = append(l.hits, l.hitsOf[field][code]...)
			}
		}
		for _, p := range l.phrases {
			l.addPhraseHits(p.exact[field], hitOf(p.term, analysis.Exact, field))
			l.addPhraseHits(p.unfinished[field], hitOf(p.term, analysis.Prefixed, field))
		}
	}
	return l.hits
}

// addPhraseHits adds a hit for each occurrence of a phrase in the codes in hand.
func (l *listScorer) addPhraseHits(p phrase, h hit) {
	if len(p[len(p)-1]) == 0 {
		return
	}
	for range p.count(l.env, l.codes, maxPhraseHits) {
		l.hits = append(l.hits, h)
	}
}

// maxPhraseHits is how many occurrences of a phrase count in one text. The score has long stopped growing by then.
const maxPhraseHits = 255
