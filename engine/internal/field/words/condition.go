package words

import (
	"slices"

	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/engine/internal/field/postings"
	"github.com/shortlist/shortlist/engine/internal/match"
	"github.com/shortlist/shortlist/engine/internal/tuning"
	"github.com/shortlist/shortlist/index"
)

// longList is the number of codes from which one row may take long enough to look at the context for.
const longList = 1000

// listCost returns the cost of reading one row's list.
func (x *wordIndex) listCost() tuning.Cost {
	return tuning.ProbeList + x.averageLength()*tuning.ReadCode
}

// filterByList is [match.Condition.Filter] by a test of each row's codes.
func (x *wordIndex) filterByList(env *exec.Env, dst, rows []uint32, want bool, test func(codes []uint32) bool) []uint32 {
	dst = dst[:0]
	for _, row := range rows {
		env.Codes = appendCodes(env.Codes[:0], x.lists.Get(row))
		if len(env.Codes) >= longList && env.Stopped() {
			break
		}
		if test(env.Codes) == want {
			dst = append(dst, row)
		}
	}
	return dst
}

// withAny returns the node for the rows that have any of the words with some ascending codes.
func (x *wordIndex) withAny(env *exec.Env, codes []uint32) *match.Node {
	if len(codes) == 1 {
		return match.OfSet(env, x.postings.Set(codes[0]))
	}
	c := exec.Alloc[anyWord](env)
	c.words = x
	c.Index = &x.postings
	c.MultiValued = true
	c.Codes = append(c.Codes, codes...)
	return c.Node(env, c)
}

// An anyWord is the condition for several words.
type anyWord struct {
	postings.Union
	words *wordIndex
}

func (c *anyWord) Reset() {
	c.Union.Reset()
	*c = anyWord{Union: c.Union}
}

func (c *anyWord) Estimate(env *exec.Env) match.Estimate { return c.Measure(env, c.words.listCost()) }

func (c *anyWord) Filter(env *exec.Env, dst, rows []uint32, want bool) []uint32 {
	isWanted := func(code uint32) bool { return holds(c.Codes, code) }
	if len(c.Codes) >= tuning.GuessListFrom {
		isWanted = c.CodeSet(env).Contains
	}
	return c.words.filterByList(env, dst, rows, want, func(codes []uint32) bool { return slices.ContainsFunc(codes, isWanted) })
}

// A phrase has the ascending codes that may stand at each of its positions.
type phrase [][]uint32

func (t *term) phraseIn(field int) phrase {
	p := make(phrase, len(t.words))
	for i := range p {
		p[i] = t.words[i][field].all
	}
	return p
}

// count returns how many positions of a text the phrase starts at, up to a limit.
func (p phrase) count(env *exec.Env, codes []uint32, limit int) int {
	count := 0
	for start := 0; start+len(p) <= len(codes) && count < limit; start++ {
		length := 0
		for length < len(p) && holds(p[length], codes[start+length]) {
			length++
		}
		if length == len(p) {
			count++
		}
		if env.StoppedAt(start) { // A long phrase may nearly match at every position of a repetitive text.
			break
		}
	}
	return count
}

// withPhrase returns the node for the rows that have a phrase. The node is an And, so its words join the
// query's other conditions, and the lists are read last of all.
func (x *wordIndex) withPhrase(env *exec.Env, p phrase) *match.Node {
	and := match.NewAnd(env)
	for i, codes := range p {
		if repeated := i > 0 && slices.Equal(codes, p[i-1]); !repeated {
			and.Require(x.withAny(env, codes))
		}
	}
	and.Require(match.New(env, &phraseScan{words: x, phrase: p}))
	return and.Node()
}

// A phraseScan knows its matches only by reading each list.
type phraseScan struct {
	words  *wordIndex
	phrase phrase
}

func (c *phraseScan) Estimate(env *exec.Env) match.Estimate {
	return match.ScanEstimate(env, c.words.listCost())
}

func (c *phraseScan) Filter(env *exec.Env, dst, rows []uint32, want bool) []uint32 {
	return c.words.filterByList(env, dst, rows, want, func(codes []uint32) bool { return c.phrase.count(env, codes, 1) > 0 })
}

func (c *phraseScan) AppendRows(env *exec.Env, dst []uint32) []uint32 {
	return match.AppendByScan(env, dst, c)
}

func (c *phraseScan) AddTo(env *exec.Env, dst *index.Scratch) { match.AddByScan(env, dst, c) }
