package engine

import (
	"context"

	"github.com/shortlist/shortlist/engine/internal/aggregate"
	"github.com/shortlist/shortlist/engine/internal/value"
)

// A Facet asks a query to count its matches by the values of a tag or a flag, largest count first
// and ties by value. Values that no match has are left out. [Buckets] makes one for a number or a time.
type Facet struct {
	// Field is the one to count by, and the key of its counts in [Page.Facets].
	Field string
	// Chosen keeps the items with any of these values. It narrows the page and the other facets but
	// not this one, so its other values keep their counts. A chosen value always appears.
	Chosen []string
	// Limit is the most values to return, chosen ones aside. Zero means all.
	Limit int

	edges []value.Value
}

// Buckets returns a facet that counts a number or a time in the ranges between ascending edges, each
// from one edge up to but not including the next. The edges 10 and 50 give the values "..10",
// "10..50" and "50..", which always all appear, in that order, and can be Chosen.
func Buckets[V Value](field string, edges ...V) Facet {
	return Facet{Field: field, edges: valuesOf(edges)}
}

// A ValueCount is one line of a facet: a value as text, and how many items have it.
type ValueCount struct {
	Value string `json:"value"`
	Count int    `json:"count"`
}

func valueCounts(counts []aggregate.ValueCount) []ValueCount {
	converted := make([]ValueCount, len(counts))
	for i, count := range counts {
		converted[i] = ValueCount(count)
	}
	return converted
}

// Suggest completes a prefix: it returns the commonest values of a tag that start with it, among the
// items that match where. A limit of zero means all. If the tag is folded, so is the prefix. If it is
// collated, case and accents make no difference.
//
// For a [Words] field it completes the last word of the prefix. It gives words as they are indexed, and
// leaves out stop words.
func (v View[K]) Suggest(ctx context.Context, where Filter, field, prefix string, limit int) ([]ValueCount, error) {
	runner, err := v.start(ctx)
	if err != nil {
		return nil, err
	}
	defer runner.Close()
	counts, err := runner.Suggest(where.expr(), field, prefix, limit)
	if err != nil {
		return nil, err
	}
	return valueCounts(counts), nil
}
