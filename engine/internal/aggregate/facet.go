package aggregate

import (
	"cmp"
	"slices"

	"github.com/shortlist/shortlist/engine/internal/compile"
	"github.com/shortlist/shortlist/engine/internal/match"
	"github.com/shortlist/shortlist/engine/internal/tuning"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/sorted"
)

// Facets counts each facet among the rows that pass a filter and the choices of the other facets.
// narrowed is that filter with the choices of them all.
func (c *Counter) Facets(where, narrowed *match.Node, facets []compile.Facet) [][]ValueCount {
	counts := make([][]ValueCount, len(facets))
	for i := range facets {
		if facets[i].Choice == nil {
			counts[i] = c.countFacet(narrowed, &facets[i])
		}
	}
	c.countChosen(where, facets, counts)
	return counts
}

// countChosen counts those of some facets that have a choice, each among the rows of a node that pass the
// choices of the others.
//
// Applying all the other choices for each facet would cost the square of their number. So many facets are
// cut into halves, and the choices of one half are applied once for the whole of the other.
func (c *Counter) countChosen(n *match.Node, facets []compile.Facet, counts [][]ValueCount) {
	if n.Env().Stopped() {
		return
	}
	if choices(facets) < max(2, tuning.ShareChoicesFrom) {
		for i := range facets {
			if facet := &facets[i]; facet.Choice != nil {
				narrowed := compile.Narrow(n, facets, facet)
				counts[i] = c.countFacet(narrowed, facet)
				discard(narrowed, n, facets)
			}
		}
		return
	}
	half := len(facets) / 2
	c.countHalf(n, facets[:half], facets[half:], counts[:half])
	c.countHalf(n, facets[half:], facets[:half], counts[half:])
}

// countHalf is countChosen among the rows that also pass the choices of some other facets.
func (c *Counter) countHalf(n *match.Node, facets, others []compile.Facet, counts [][]ValueCount) {
	narrowed := compile.Narrow(n, others, nil)
	narrowed.Materialize()
	c.countChosen(narrowed, facets, counts)
	discard(narrowed, n, others)
}

// choices returns how many facets have a choice.
func choices(facets []compile.Facet) int {
	count := 0
	for i := range facets {
		if facets[i].Choice != nil {
			count++
		}
	}
	return count
}

// discard frees a node that was narrowed from another by some facets, unless it is one of those.
func discard(narrowed, from *match.Node, facets []compile.Facet) {
	isChoice := slices.ContainsFunc(facets, func(f compile.Facet) bool { return f.Choice == narrowed })
	if narrowed != from && !isChoice {
		narrowed.Discard()
	}
}

func (c *Counter) countFacet(n *match.Node, facet *compile.Facet) []ValueCount {
	if facet.Buckets != nil {
		return countBuckets(n, facet.Field.Scores(), facet.Buckets)
	}
	return c.countValues(n, facet)
}

func (c *Counter) countValues(n *match.Node, facet *compile.Facet) []ValueCount {
	tags := facet.Field.Tags()
	dictionary := &tags.Postings().Values
	top := commonest(c.count(n, tags, facet.Limit), dictionary, facet.Limit)
	if len(facet.Chosen) == 0 {
		return withText(top, dictionary)
	}
	return withChosen(n, facet, top)
}

// withChosen returns the commonest values together with the chosen ones. A chosen value always appears,
// even if no item has it, or the visitor could not take the choice back.
func withChosen(n *match.Node, facet *compile.Facet, top []codeCount) []ValueCount {
	type keyCount struct {
		key   sorted.Key
		count int
	}
	values := facet.Field.Tags().Postings()
	lines := make([]keyCount, len(top))
	listed := make(map[sorted.Key]bool, len(top))
	for i, counted := range top {
		key := values.Values.Key(counted.code)
		lines[i] = keyCount{key, counted.count}
		listed[key] = true
	}

	env := n.Env()
	b := env.Borrow()
	defer env.Release(b)
	for _, text := range facet.Chosen {
		key, present, _ := value.Tag(facet.Field.Type, facet.Field.Fold, value.Of(text)) // the choice has compiled
		if !present || listed[key] {
			continue
		}
		chosen := keyCount{key: key}
		if code, found := values.Values.Row(key); found {
			chosen.count = n.CountIn(values.Set(code), b)
		}
		lines = append(lines, chosen)
		listed[key] = true
	}

	slices.SortFunc(lines, func(a, b keyCount) int { return cmp.Or(cmp.Compare(b.count, a.count), a.key.Compare(b.key)) })
	counts := make([]ValueCount, len(lines))
	for i, line := range lines {
		counts[i] = ValueCount{Value: textOf(line.key), Count: line.count}
	}
	return counts
}
