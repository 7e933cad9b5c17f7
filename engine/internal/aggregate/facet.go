package aggregate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/shortlist/shortlist/engine/internal/compile"
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/match"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/sorted"
)

// Facets counts each facet among the rows that pass a filter and the choices of the other facets.
// narrowed is that filter with the choices of them all.
func (c *Counter) Facets(where, narrowed *match.Node, facets []compile.Facet) [][]ValueCount {
	counts := make([][]ValueCount, len(facets))
	for i := range facets {
		facet := &facets[i]
		n := narrowed
		if facet.Choice != nil {
			n = compile.Narrow(where, facets, facet)
		}
		if facet.Buckets != nil {
			counts[i] = countBuckets(n, facet.Field.Scores(), facet.Buckets)
		} else {
			counts[i] = c.countValues(n, facet)
		}
	}
	return counts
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

// Suggest returns the commonest values of a tag that start with a prefix, among a node's rows.
// A limit of 0 means all.
func (c *Counter) Suggest(n *match.Node, f field.Field, prefix string, limit int) []ValueCount {
	if f.Fold {
		// Folding trims spaces, but one at the end of a prefix counts. A mark after it keeps it.
		prefix = strings.TrimSuffix(value.Fold(prefix+"|"), "|")
	}
	env := n.Env()
	tags := f.Tags()
	values := tags.Postings()
	b := env.Borrow()
	defer env.Release(b)
	for _, span := range value.TagsStarting(prefix) {
		b.Rows = values.AppendCodes(b.Rows, span)
	}
	codes := slices.DeleteFunc(b.Rows, func(code uint32) bool {
		return !strings.HasPrefix(textOf(values.Values.Key(code)), prefix)
	})
	top := commonest(c.countBySets(n, tags, codes, limit), &values.Values, limit)
	return withText(top, &values.Values)
}
