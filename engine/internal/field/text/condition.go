package text

import (
	"cmp"
	"errors"
	"slices"

	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/engine/internal/expr"
	"github.com/shortlist/shortlist/engine/internal/field/postings"
	"github.com/shortlist/shortlist/engine/internal/fold"
	"github.com/shortlist/shortlist/engine/internal/match"
	"github.com/shortlist/shortlist/engine/internal/tuning"
	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

// needleBytes is the memory that a search needs for each byte of its needle: a folded copy, a trigram, and
// the trigram's code.
const needleBytes = 1 + 8 + 4

// Condition offers only the search for a substring.
func (x *textIndex) Condition(env *exec.Env, f *expr.Filter) (*match.Node, error) {
	if f.Op != expr.OpContains {
		return nil, errors.New("a text can only be searched, with Contains or ~")
	}
	given := f.Values[0].String()
	if tooLongToMatch(env, given) {
		return match.Nothing(env), nil
	}
	needle := fold.Text(given)
	if !env.Reserve(len(needle) * needleBytes) {
		return match.Nothing(env), nil
	}
	env.Values = appendTrigrams(env.Values[:0], needle)
	trigrams := env.Values // one for each character
	switch {
	case len(trigrams) == 0:
		return match.Everything(env), nil
	case len(trigrams) <= trigramChars:
		return x.containsShort(env, needle, spanStartingWith(trigrams[0], len(trigrams))), nil
	}
	unpadded := trigrams[:len(trigrams)-(trigramChars-1)]
	return x.containsLong(env, needle, unpadded), nil
}

// tooLongToMatch reports whether a needle's folded form would be longer than any text's, or the query has
// stopped. It folds a piece at a time, because folding megabytes at once takes seconds.
func tooLongToMatch(env *exec.Env, needle string) bool {
	const (
		pieceBytes = 16 << 10
		// cutBytes is more than a cut through a character, or before its marks, can add to the folded length.
		cutBytes = 256
	)
	folded := 0
	for len(needle) > pieceBytes {
		folded += len(fold.Text(needle[:pieceBytes])) - cutBytes
		needle = needle[pieceBytes:]
		if folded > fold.MaxGrowth*Kind.MaxLength || env.Stopped() {
			return true
		}
	}
	return false
}

// containsShort returns the node for a needle of up to three characters, whose matches are exactly the
// rows of a span of trigrams.
func (x *textIndex) containsShort(env *exec.Env, needle string, span sorted.Span) *match.Node {
	c := exec.Alloc[shortNeedle](env)
	c.texts = &x.texts
	c.needle = needle
	c.Index = x.Postings()
	c.MultiValued = true
	c.Codes = x.trigrams.AppendCodes(c.Codes, span)
	return c.Node(env, c)
}

// containsLong returns the node for a longer needle. Its rarest few trigrams give the candidates, whose
// texts are then read. More trigrams would cost more than the texts that they spare from being read.
//
// The node is an And, so the trigrams join the query's other conditions, and reading comes last of all.
func (x *textIndex) containsLong(env *exec.Env, needle string, trigrams []uint64) *match.Node {
	env.Codes = env.Codes[:0]
	for _, trigram := range trigrams {
		code, found := x.trigrams.Values.Row(sorted.Key{N: trigram})
		if !found {
			return match.Nothing(env)
		}
		env.Codes = append(env.Codes, code)
	}
	slices.SortFunc(env.Codes, func(a, b uint32) int {
		return cmp.Or(cmp.Compare(x.trigrams.Set(a).Len(), x.trigrams.Set(b).Len()), cmp.Compare(a, b))
	})
	codes := slices.Compact(env.Codes)
	codes = codes[:min(tuning.MaxTrigrams, len(codes))]

	and := match.NewAnd(env)
	rarest := x.trigrams.Set(codes[0])
	and.Require(match.OfSet(env, rarest))
	for _, code := range codes[1:] {
		set := x.trigrams.Set(code)
		if set.Dense() != nil || set.Len() <= tuning.MaxTrigramRatio*rarest.Len() {
			and.RequireCorrelated(match.OfSet(env, set))
		}
	}
	scan := exec.Alloc[textScan](env)
	scan.texts = &x.texts
	scan.needle = needle
	and.Require(match.New(env, scan))
	return and.Node()
}

// A shortNeedle finds its matches from the sets of trigrams, but tests a row by reading its text.
type shortNeedle struct {
	postings.Union
	texts  *index.Texts
	needle string
}

func (c *shortNeedle) Reset() {
	c.Union.Reset()
	*c = shortNeedle{Union: c.Union}
}

func (c *shortNeedle) Estimate(env *exec.Env) match.Estimate { return c.Measure(env, tuning.ProbeText) }

func (c *shortNeedle) Filter(_ *exec.Env, dst, rows []uint32, want bool) []uint32 {
	return c.texts.Sift(dst, rows, c.needle, want)
}

// A textScan knows its matches only by reading each text.
type textScan struct {
	texts  *index.Texts
	needle string
}

func (c *textScan) Reset() { *c = textScan{} }

func (c *textScan) Estimate(env *exec.Env) match.Estimate {
	return match.ScanEstimate(env, tuning.ProbeText)
}

func (c *textScan) Filter(_ *exec.Env, dst, rows []uint32, want bool) []uint32 {
	return c.texts.Sift(dst, rows, c.needle, want)
}

func (c *textScan) AppendRows(env *exec.Env, dst []uint32) []uint32 {
	return match.AppendByScan(env, dst, c)
}

func (c *textScan) AddTo(env *exec.Env, dst *index.Scratch) { match.AddByScan(env, dst, c) }
