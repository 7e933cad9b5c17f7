package compile

import (
	"math"
	"slices"

	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/engine/internal/expr"
	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/match"
	"github.com/shortlist/shortlist/engine/internal/value"
)

// A Facet is an [expr.Facet] with its field.
type Facet struct {
	Field  field.Field
	Limit  int
	Chosen []string
	// Choice is the node for the chosen values, or nil if there are none.
	Choice *match.Node
	// Buckets is nil unless the facet counts ranges of scores.
	Buckets []Bucket
}

// A Bucket is the scores from one edge up to the next. It may hold none.
type Bucket struct {
	Name   string
	Within value.Range
}

// Facets compiles a query's facets, in their order.
func (c *Compiler) Facets(given []expr.Facet) []Facet {
	if len(given) > expr.MaxFacets {
		c.Env.Fail(fault.Query("the query has more than the limit of %d facets", expr.MaxFacets))
	}
	if len(given) == 0 || c.Env.Err() != nil {
		return nil
	}
	facets := make([]Facet, 0, len(given))
	counted := map[string]bool{}
	for i := 0; i < len(given) && c.Env.Err() == nil; i++ {
		name := given[i].Field
		if counted[name] {
			c.Env.Fail(fault.Query("two facets are on %s", fault.Quote(name)))
		}
		counted[name] = true
		facet, err := c.facet(&given[i])
		c.Env.Fail(err)
		facets = append(facets, facet)
	}
	return facets
}

func (c *Compiler) facet(given *expr.Facet) (Facet, error) {
	f, err := c.Version.Field(given.Field)
	facet := Facet{Field: f, Limit: given.Limit, Chosen: given.Chosen}
	switch {
	case err != nil:
		return facet, err
	case given.Limit < 0:
		return facet, fault.Query("the limit %d of facet %q is negative", given.Limit, given.Field)
	case len(given.Chosen) > expr.MaxValues:
		return facet, expr.TooManyValues()
	case !c.reserveFacet(given):
		return facet, c.Env.Err()
	case given.Edges != nil:
		return c.bucketFacet(facet, given.Edges)
	case !f.Kind.Tagged:
		return facet, fault.Query("cannot count the values of %q, a %s field: a facet takes a tag or a flag, or Buckets of a number or a time", given.Field, f.Kind)
	}
	if len(given.Chosen) > 0 {
		values := make([]value.Value, len(given.Chosen))
		for i, text := range given.Chosen {
			values[i] = value.Of(text)
		}
		facet.Choice = c.Filter(expr.Compare(given.Field, value.Equal, values))
	}
	return facet, nil
}

// reserveFacet counts a facet's chosen values and edges against the budget, and reports whether they fit.
// Each is copied into the result, and an edge into the names of two buckets.
func (c *Compiler) reserveFacet(given *expr.Facet) bool {
	bytes := 0
	for _, text := range given.Chosen {
		bytes += exec.ValueBytes + len(text)
	}
	for _, edge := range given.Edges {
		bytes += 2 * (exec.ValueBytes + edge.Len())
	}
	return c.Env.Reserve(bytes)
}

// bucketFacet completes a facet that counts the ranges between some edges.
func (c *Compiler) bucketFacet(facet Facet, edges []value.Value) (Facet, error) {
	var err error
	facet.Buckets, err = BucketsBetween(facet.Field, edges)
	if err != nil || len(facet.Chosen) == 0 {
		return facet, err
	}
	ranges := make(map[string]value.Range, len(facet.Buckets))
	for _, b := range facet.Buckets {
		ranges[b.Name] = b.Within
	}
	var chosen []value.Range
	for _, name := range slices.Sorted(slices.Values(facet.Chosen)) {
		within, found := ranges[name]
		if !found {
			return facet, fault.Query("%q has no bucket %s; the first is %q", facet.Field.Name, fault.Quote(name), facet.Buckets[0].Name)
		}
		chosen = append(chosen, within)
	}
	facet.Choice = match.OfRanges(c.Env, facet.Field.Scores(), chosen)
	return facet, nil
}

// BucketsBetween returns the buckets below, between and above some ascending edges.
func BucketsBetween(f field.Field, edges []value.Value) ([]Bucket, error) {
	if !f.Kind.Scored {
		return nil, fault.Query("cannot make buckets of %q, a %s field: it takes a number or a time", f.Name, f.Kind)
	}
	if len(edges) == 0 || len(edges) > expr.MaxFacets {
		return nil, fault.Query("the buckets of %q need from 1 to %d edges", f.Name, expr.MaxFacets)
	}
	buckets := make([]Bucket, 0, len(edges)+1)
	// The next bucket starts at the previous edge. The first has no lower edge.
	lowerEdge := ""
	fromLowerEdge := value.Range{High: math.MaxUint64}
	for i, edge := range edges {
		below, err := value.Compare(f.Type, value.Below, edge)
		if err != nil {
			return nil, fault.Query("the buckets of %q: %w", f.Name, err)
		}
		if i > 0 && !value.Ascend(f.Type, edges[i-1], edge) {
			return nil, fault.Query("the buckets of %q: the edge %s is not above %s", f.Name, edge, edges[i-1])
		}
		upperEdge := edge.String()
		buckets = append(buckets, Bucket{Name: lowerEdge + ".." + upperEdge, Within: fromLowerEdge.Intersect(below)})
		lowerEdge = upperEdge
		fromLowerEdge, _ = value.Compare(f.Type, value.AtLeast, edge) // the edge has just been read
	}
	return append(buckets, Bucket{Name: lowerEdge + "..", Within: fromLowerEdge}), nil
}

// Narrow returns the prepared node for a filter and the choices of all the facets but one, which may be nil.
func Narrow(where *match.Node, facets []Facet, except *Facet) *match.Node {
	var and *match.And
	for i := range facets {
		facet := &facets[i]
		if facet == except || facet.Choice == nil {
			continue
		}
		if and == nil {
			and = match.NewAnd(where.Env())
			and.Require(where)
		}
		and.Require(facet.Choice)
	}
	if and == nil {
		return where
	}
	return and.Node().Prepare()
}
