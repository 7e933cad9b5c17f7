package plan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/shortlist/shortlist/engine/internal/expr"
	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/sorted"
)

// MaxFacets is the most facets in a query, and the most edges in one.
const MaxFacets = 1000

// A Facet asks for the matches to be counted by a field's values, or by the ranges between Edges.
type Facet struct {
	Field  string
	Chosen []string
	Limit  int
	Edges  []value.Value
}

// A ValueCount is one line of a facet.
type ValueCount struct {
	Value string
	Count int
}

// A facet is a Facet resolved against a version.
type facet struct {
	*Facet
	field   *state.Field
	buckets []bucket
	choice  *node // nil if nothing is chosen
}

// narrowed returns the filter with the choice of every facet but one, which may be nil.
func (x *Run) narrowed(where *node, facets []facet, except *facet) *node {
	n := x.newNode(intersection)
	x.require(n, where)
	plain := true
	for i := range facets {
		if f := &facets[i]; f != except && f.choice != nil {
			x.require(n, f.choice)
			plain = false
		}
	}
	if plain {
		return where
	}
	n = x.finishIntersection(n)
	x.estimate(n)
	return n
}

func (x *Run) facets(given []Facet) (facets []facet) {
	if len(given) > MaxFacets {
		x.fail(fault.Query("the query has more than the limit of %d facets", MaxFacets))
	}
	for i := 0; i < len(given) && x.err == nil; i++ {
		f := facet{Facet: &given[i]}
		if slices.ContainsFunc(facets, func(other facet) bool { return other.Field == f.Field }) {
			x.fail(fault.Query("two facets are on %s", fault.Quote(f.Field)))
		}
		x.fail(x.resolveFacet(&f))
		facets = append(facets, f)
	}
	return facets
}

func (x *Run) resolveFacet(f *facet) (err error) {
	switch f.field, err = x.v.Field(f.Field); {
	case err != nil:
		return err
	case f.Limit < 0:
		return fault.Query("the limit %d of facet %q is negative", f.Limit, f.Field)
	case len(f.Chosen) > expr.MaxValues:
		return expr.TooManyValues()
	case f.Edges != nil:
		return x.resolveBuckets(f)
	case !f.field.Kind.Tagged():
		return fault.Query("cannot count the values of %q, a %s field: a facet takes a tag or a flag, or Buckets of a number or a time", f.Field, f.field.Kind)
	}
	if len(f.Chosen) > 0 {
		values := make([]value.Value, len(f.Chosen))
		for i, text := range f.Chosen {
			values[i] = value.Of(text)
		}
		f.choice = x.filter(expr.Compare(f.Field, value.Equal, values))
	}
	return nil
}

// countFacets counts each facet among the matches of the filter and of the other facets' choices.
func (x *Run) countFacets(where, all *node, facets []facet) [][]ValueCount {
	counts := make([][]ValueCount, len(facets))
	for i := range facets {
		f, n := &facets[i], all
		if f.choice != nil {
			n = x.narrowed(where, facets, f)
		}
		if f.buckets != nil {
			counts[i] = x.countBuckets(n, f)
		} else {
			counts[i] = x.countValues(n, f)
		}
	}
	return counts
}

func (x *Run) countValues(n *node, f *facet) []ValueCount {
	type line struct {
		key   sorted.Key
		count int
	}
	tags := &f.field.Tags
	top := commonest(x.tally(n, tags, f.Limit), tags, f.Limit)
	if len(f.Chosen) == 0 {
		return named(top, tags)
	}

	// A chosen value always appears, or the visitor could not take the choice back.
	lines, shown := make([]line, len(top)), make(map[sorted.Key]bool, len(top))
	for i, t := range top {
		lines[i] = line{tags.Values.Key(t.number), t.count}
		shown[lines[i].key] = true
	}
	b := x.borrow()
	defer x.giveBack(b)
	for _, text := range f.Chosen {
		key, present, _ := value.Tag(f.field.Type, f.field.Fold, value.Of(text)) // the choice has compiled
		if present && !shown[key] {
			chosen := line{key: key}
			if number, found := tags.Values.Row(key); found {
				chosen.count = x.countIn(n, tags.Set(number), b)
			}
			lines, shown[key] = append(lines, chosen), true
		}
	}
	slices.SortFunc(lines, func(a, b line) int { return cmp.Or(cmp.Compare(b.count, a.count), a.key.Compare(b.key)) })
	counts := make([]ValueCount, len(lines))
	for i, l := range lines {
		counts[i] = ValueCount{value.OfTag(l.key).String(), l.count}
	}
	return counts
}

func named(tallies []valueTally, tags *state.Tags) []ValueCount {
	counts := make([]ValueCount, len(tallies))
	for i, t := range tallies {
		counts[i] = ValueCount{value.OfTag(tags.Values.Key(t.number)).String(), t.count}
	}
	return counts
}

// Suggest returns the commonest values of a tag among the matches that start with a prefix.
func (x *Run) Suggest(where *expr.Filter, name, prefix string, limit int) ([]ValueCount, error) {
	n := x.filter(where)
	field, err := x.v.Field(name)
	switch {
	case x.err != nil || err != nil:
		return nil, cmp.Or(x.err, err)
	case !field.Kind.Tagged():
		return nil, fault.Query("cannot suggest values of %q, a %s field: it takes a tag", name, field.Kind)
	case limit < 0:
		return nil, fault.Query("the limit %d is negative", limit)
	case len(prefix) > value.MaxLength:
		return nil, fault.Query("the prefix is longer than the limit of %d bytes", value.MaxLength)
	}
	if field.Fold {
		prefix = strings.TrimSuffix(value.Fold(prefix+"|"), "|") // a trailing space is part of a prefix
	}
	tags, b := &field.Tags, x.borrow()
	for _, span := range value.TagsStarting(prefix) {
		b.rows = appendSpan(b.rows, tags.Values.Order(), span)
	}
	b.rows = slices.DeleteFunc(b.rows, func(number uint32) bool {
		return !strings.HasPrefix(value.OfTag(tags.Values.Key(number)).String(), prefix)
	})
	return named(commonest(x.tallyValues(n, tags, b.rows, limit), tags, limit), tags), x.err
}
