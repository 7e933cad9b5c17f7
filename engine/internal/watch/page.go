package watch

import (
	"maps"
	"slices"
)

// A page has the fields of an engine.Page, which this package cannot import.
type page[K, Count comparable] struct {
	IDs    []K
	Total  int
	Next   string
	Facets map[string][]Count
}

// pageLike is the constraint that engine.Page meets.
type pageLike[K, Count comparable] interface {
	~struct {
		IDs    []K
		Total  int
		Next   string
		Facets map[string][]Count
	}
}

// EqualPages reports whether two pages have the same ids, total and facets.
func EqualPages[P pageLike[K, Count], K, Count comparable](first, second P) bool {
	a, b := page[K, Count](first), page[K, Count](second)
	return a.Total == b.Total && slices.Equal(a.IDs, b.IDs) && maps.EqualFunc(a.Facets, b.Facets, slices.Equal)
}

// ClonePage returns a page that shares no memory with another.
func ClonePage[P pageLike[K, Count], K, Count comparable](original P) P {
	p := page[K, Count](original)
	p.IDs = slices.Clone(p.IDs)
	p.Facets = maps.Clone(p.Facets)
	for field, counts := range p.Facets {
		p.Facets[field] = slices.Clone(counts)
	}
	return P(p)
}
