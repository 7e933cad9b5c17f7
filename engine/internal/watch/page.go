package watch

import (
	"maps"
	"slices"
)

// A page has the fields of an engine.Page, which this package cannot import.
type page[K, Count, Sorted comparable] struct {
	IDs        []K
	Total      int
	Next       string
	Facets     map[string][]Count
	SortValues [][]Sorted `json:",omitempty"`
}

// pageLike is the constraint that engine.Page meets.
type pageLike[K, Count, Sorted comparable] interface {
	~struct {
		IDs        []K
		Total      int
		Next       string
		Facets     map[string][]Count
		SortValues [][]Sorted `json:",omitempty"`
	}
}

// EqualPages reports whether two pages have the same ids, total, facets and sort values.
func EqualPages[P pageLike[K, Count, Sorted], K, Count, Sorted comparable](first, second P) bool {
	a, b := page[K, Count, Sorted](first), page[K, Count, Sorted](second)
	return a.Total == b.Total && slices.Equal(a.IDs, b.IDs) && maps.EqualFunc(a.Facets, b.Facets, slices.Equal) &&
		slices.EqualFunc(a.SortValues, b.SortValues, slices.Equal)
}

// ClonePage returns a page that shares no memory with another.
func ClonePage[P pageLike[K, Count, Sorted], K, Count, Sorted comparable](original P) P {
	p := page[K, Count, Sorted](original)
	p.IDs = slices.Clone(p.IDs)
	p.Facets = maps.Clone(p.Facets)
	for field, counts := range p.Facets {
		p.Facets[field] = slices.Clone(counts)
	}
	p.SortValues = slices.Clone(p.SortValues)
	for i, values := range p.SortValues {
		p.SortValues[i] = slices.Clone(values)
	}
	return P(p)
}
