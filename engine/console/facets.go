package console

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/internal/value"
)

type facetsAnswer struct {
	Total  int                            `json:"total"`
	Facets map[string][]engine.ValueCount `json:"facets"`
}

// facets returns a facet for each field that is named, has a choice or has edges.
func (p *parameters) facets() (facets []engine.Facet) {
	named, chosen, edges := p.all("facet"), p.byField("chosen."), p.byField("edge.")
	limit, lines := p.number("facetLimit", 100, 1, maxFacetValues), 0
	fields := slices.AppendSeq(slices.AppendSeq(named, maps.Keys(chosen)), maps.Keys(edges))
	slices.Sort(fields)
	for _, field := range slices.Compact(fields) {
		f := engine.Facet{Field: field, Limit: limit}
		if edges[field] != nil {
			f = engine.Buckets(field, edges[field]...)
		}
		f.Chosen = chosen[field]
		facets, lines = append(facets, f), lines+f.Limit+len(edges[field])
	}
	if lines > maxLines {
		p.fail("the facets could have %d values, more than the limit of %d: ask for fewer, or lower facetLimit", lines, maxLines)
	}
	return facets
}

func facets(ctx context.Context, c *call) ([]byte, error) {
	q, searches := engine.Query{Where: c.where(), Facets: c.facets(), Limit: 1}, c.byField("search.")
	limits := map[string]int{}
	for _, field := range slices.Sorted(maps.Keys(searches)) {
		i := slices.IndexFunc(q.Facets, func(f engine.Facet) bool { return f.Field == field && f.Limit > 0 })
		if i < 0 || len(searches[field]) > 1 {
			c.fail("the parameter %q takes one text, and needs a facet of that tag", "search."+field)
			break
		}
		limits[field], q.Facets[i].Limit = q.Facets[i].Limit, 0 // the search may want any value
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

// search returns the first lines whose value holds a text, ignoring case and accents.
func search(lines []engine.ValueCount, text string, limit int) []engine.ValueCount {
	found, text := []engine.ValueCount{}, value.Searchable(text)
	for i := 0; i < len(lines) && len(found) < limit; i++ {
		if strings.Contains(value.Searchable(lines[i].Value), text) {
			found = append(found, lines[i])
		}
	}
	return found
}
