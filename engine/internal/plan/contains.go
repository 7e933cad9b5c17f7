package plan

import (
	"cmp"
	"slices"

	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/sorted"
)

// containing returns the node for the texts that contain a needle.
func (x *Run) containing(text *state.Text, needle string) *node {
	needle = value.Searchable(needle)
	x.gathered = state.AppendGrams(x.gathered[:0], needle)
	grams, chars := x.gathered, len(x.gathered)
	if chars == 0 {
		return x.everything()
	}
	if chars <= 3 {
		n := x.newNode(tagged)
		n.postings, n.text, n.needle = &text.Grams, text, needle
		n.numbers = appendSpan(n.numbers, text.Grams.Values.Order(), state.GramsFrom(grams[0], chars))
		return x.finishTagged(n)
	}

	x.numbers = x.numbers[:0]
	for _, gram := range grams[:chars-2] {
		number, found := text.Grams.Values.Row(sorted.Key{N: gram})
		if !found {
			return x.nothing()
		}
		x.numbers = append(x.numbers, number)
	}
	size := func(number uint32) int { return text.Grams.Set(number).Len() }
	slices.SortFunc(x.numbers, func(a, b uint32) int { return cmp.Or(cmp.Compare(size(a), size(b)), cmp.Compare(a, b)) })

	// The rarest few trigrams give the candidates. More would cost more than the texts that they spare
	// from being read. They join the query's other conditions, so that reading comes last of all.
	const mostGrams, mostTimesLarger = 4, 16
	n, rarest := x.newNode(intersection), slices.Compact(x.numbers)
	for i, number := range rarest[:min(mostGrams, len(rarest))] {
		if set := text.Grams.Set(number); set.Dense() != nil || set.Len() <= mostTimesLarger*size(rarest[0]) {
			part := x.ofSet(set)
			part.correlated = i > 0
			x.require(n, part)
		}
	}
	verifier := x.newNode(verified)
	verifier.text, verifier.needle = text, needle
	x.require(n, verifier)
	return x.finishIntersection(n)
}
