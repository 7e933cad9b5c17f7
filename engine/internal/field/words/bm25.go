package words

import (
	"math"

	"github.com/shortlist/shortlist/engine/internal/analysis"
	"github.com/shortlist/shortlist/engine/internal/match"
	"github.com/shortlist/shortlist/engine/internal/order"
	"github.com/shortlist/shortlist/engine/internal/wire"
)

// This file has the formula, which is BM25F as Robertson, Zaragoza and Taylor gave it in 2004. With one
// field of weight 1 that is plain BM25.
//
// A score must be the same by either way of working it out, and on every processor. So terms, and fields
// within them, are always added in one order, and each product is converted, which forbids a fused multiply-add.

// These are the usual values from the literature.
const (
	k1 = 1.2
	b  = 0.75
)

// A term that a row matches less closely adds less to its score, and has a penalty that orders before the score.
// Each tier is taken to be half as likely to be meant as the one before it.
var (
	discounts = [analysis.Tiers]float64{1, 0.5, 0.25, 0.125}
	penalties = [analysis.Tiers]int32{0, 1, 2, 4}
)

// statistics are all that a row's score takes from other rows.
type statistics struct {
	items int
	// These are by field: how many items have it, and the sum of their lengths.
	members, lengths []int
	// frequencies has, for each word of each wanted term, how many items have it.
	frequencies []int
}

// measure returns the statistics of the search's version.
func (s *search) measure() *statistics {
	stats := &statistics{items: s.env.Live.Len()}
	for _, x := range s.fields {
		stats.members = append(stats.members, x.members.Len())
		stats.lengths = append(stats.lengths, x.totalLength)
	}
	for _, t := range s.wanted {
		for _, word := range t.words {
			// A word that no item has, such as a typo, is as rare as all its variants together.
			items := s.countItems(word, func(v *variants) []uint32 { return v.byTier[analysis.Exact] })
			if items == 0 {
				items = s.countItems(word, func(v *variants) []uint32 { return v.all })
			}
			stats.frequencies = append(stats.frequencies, items)
		}
	}
	return stats
}

// countItems returns how many items have some of a word's variants in any field.
func (s *search) countItems(word []variants, codesOf func(*variants) []uint32) int {
	or := match.NewOr(s.env)
	for f, x := range s.fields {
		or.Add(x.withAny(s.env, codesOf(&word[f])))
	}
	n := or.Node().Prepare()
	defer n.Discard()
	return n.Count()
}

// numbers yields a pointer to each number, in the order that cursors hold them in.
func (stats *statistics) numbers(yield func(*int) bool) {
	if !yield(&stats.items) {
		return
	}
	for _, list := range [...][]int{stats.members, stats.lengths, stats.frequencies} {
		for i := range list {
			if !yield(&list[i]) {
				return
			}
		}
	}
}

// AppendStatistics implements [order.Statistical].
func (c *scorer) AppendStatistics(dst []byte) []byte {
	c.prepareFormula()
	e := wire.Encoder(dst)
	for n := range c.stats.numbers {
		e.Count(*n)
	}
	return e
}

// UseStatistics implements [order.Statistical].
func (c *scorer) UseStatistics(encoded []byte) (rest []byte, ok bool) {
	words := 0
	for _, t := range c.wanted {
		words += len(t.words)
	}
	c.stats = &statistics{members: make([]int, len(c.fields)), lengths: make([]int, len(c.fields)), frequencies: make([]int, words)}
	d := wire.NewDecoder(encoded)
	for n := range c.stats.numbers {
		*n = d.Below(math.MaxInt)
	}
	return d.Rest(), d.Err() == nil
}

// A formula is the statistics as the scores need them.
type formula struct {
	anyTerm bool
	// fieldWeights and slopes are by field. A slope is what each word of a text adds to its norm.
	fieldWeights, slopes []float64
	termWeights          []float64 // by term: its inverse document frequency, for each time that it was asked for
	times                []int32   // by term
}

// prepareFormula makes the formula, from the version's statistics unless a cursor has given others.
func (c *scorer) prepareFormula() {
	if c.formula != nil {
		return
	}
	if c.stats == nil {
		c.stats = c.measure()
	}
	c.formula = &formula{anyTerm: c.any, fieldWeights: c.weights}
	for f := range c.fields {
		average := float64(max(1, c.stats.lengths[f])) / float64(max(1, c.stats.members[f]))
		c.formula.slopes = append(c.formula.slopes, b/average)
	}
	frequencies := c.stats.frequencies
	for _, t := range c.wanted {
		sum := 0.0
		for _, frequency := range frequencies[:len(t.words)] {
			sum += inverseFrequency(frequency, c.stats.items)
		}
		frequencies = frequencies[len(t.words):]
		c.formula.termWeights = append(c.formula.termWeights, sum*float64(t.Times))
		c.formula.times = append(c.formula.times, int32(t.Times))
	}
}

// inverseFrequency is rounded to 24 bits, because the last bit of a logarithm differs between processors.
func inverseFrequency(frequency, items int) float64 {
	others := float64(max(0, items-frequency))
	return float64(float32(math.Log(1 + (others+0.5)/(float64(frequency)+0.5))))
}

// weigh returns what a term's occurrences in one field of a row count for.
func (f *formula) weigh(field int, occurrences uint32, length uint64) float64 {
	norm := 1 - b + float64(f.slopes[field]*float64(uint32(length)))
	return float64(f.fieldWeights[field]*float64(occurrences)) / norm
}

// add adds a term to a row's score, given the best tier in which the row has it, and the sum of weigh over
// the occurrences in that tier.
//
// If all terms are needed, the penalties add up. If any is enough, one exact term makes up for the others.
func (f *formula) add(score *order.Score, term int, tier analysis.Tier, weighed float64) {
	saturated := float64(weighed*(k1+1)) / (weighed + k1)
	score.BM25 += float64(f.termWeights[term] * discounts[tier] * saturated)
	switch {
	case !f.anyTerm:
		score.Penalty += f.times[term] * penalties[tier]
	case !score.Found || penalties[tier] < score.Penalty:
		score.Penalty = penalties[tier]
	}
	score.Found = true
}
