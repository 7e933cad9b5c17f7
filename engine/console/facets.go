package console

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/internal/fold"
)

type facetsAnswer struct {
	Total  int                            `json:"total"`
	Facets map[string][]engine.ValueCount `json:"facets"`
}

// facets returns a facet for each field that a "facet", "chosen." or "edge." parameter names.
func (p *parameters) facets() (facets []engine.Facet) {
	fields := p.all("facet")
	chosen := p.byField("chosen.")
	edges := p.byField("edge.")
	limit := p.number("facetLimit", 100, 1, maxFacetValues)

	fields = slices.AppendSeq(fields, maps.Keys(chosen))
	fields = slices.AppendSeq(fields, maps.Keys(edges))
	slices.Sort(fields)
	fields = slices.Compact(fields)

	possibleValues := 0
	for _, field := range fields {
		f := engine.Facet{Field: field, Limit: limit}
		if edges[field] != nil {
			f = engine.Buckets(field, edges[field]...)
		}
		f.Chosen = chosen[field]
		facets = append(facets, f)
		possibleValues += f.Limit + len(edges[field])
	}
	if possibleValues > maxCounts {
		p.fail("the facets could have %d values, more than the limit of %d: ask for fewer, or lower facetLimit", possibleValues, maxCounts)
	}
	return facets
}

func facets(ctx context.Context, c *apiCall) ([]byte, error) {
	q := engine.Query{Limit: 1}
	q.Where = c.where()
	q.Facets = c.facets()
	searches := c.byField("search.")

	// A search may match any value, so its facet is counted in full and is limited after the search.
	limits := map[string]int{}
	for _, field := range slices.Sorted(maps.Keys(searches)) {
		// A facet of buckets has no limit, and cannot be searched.
		i := slices.IndexFunc(q.Facets, func(f engine.Facet) bool { return f.Field == field && f.Limit > 0 })
		if i < 0 || len(searches[field]) > 1 {
			c.fail("the parameter %q takes one text, and needs a facet of that tag", "search."+field)
			break
		}
		limits[field] = q.Facets[i].Limit
		q.Facets[i].Limit = 0
	}
	view, err := c.view()
	if err != nil {
		return nil, err
	}
	page, err := c.find(ctx, view, q)
	if err != nil {
		return nil, err
	}
	answer := facetsAnswer{Total: page.Total, Facets: map[string][]engine.ValueCount{}}
	maps.Copy(answer.Facets, page.Facets)
	for field, limit := range limits {
		answer.Facets[field] = search(page.Facets[field], searches[field][0], limit)
	}
	return json.Marshal(answer)
}

// search returns the first counts whose value contains a text, ignoring case and accents.
func search(counts []engine.ValueCount, text string, limit int) []engine.ValueCount {
	wanted := fold.Text(text)
	found := []engine.ValueCount{}
	for _, count := range counts {
		if len(found) == limit {
			break
		}
		if strings.Contains(fold.Text(count.Value), wanted) {
			found = append(found, count)
		}
	}
	return found
}
