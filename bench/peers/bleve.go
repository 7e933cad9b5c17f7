package main

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/blevesearch/bleve/v2"

	"github.com/shortlist/shortlist/bench/internal/workload"
	"github.com/shortlist/shortlist/engine"
)

// term pads a number, so that bleve breaks ties between values in numeric order.
func term(n int) string { return fmt.Sprintf("%04d", n) }

// loadPetitionsBleve returns an index of keywords with doc values, and nothing stored or scored.
func loadPetitionsBleve(dir string, petitions []workload.Petition) (bleve.Index, error) {
	mapping := bleve.NewIndexMapping()
	mapping.DefaultMapping = bleve.NewDocumentStaticMapping()
	for _, name := range append([]string{"active"}, workload.FacetFields...) {
		field := bleve.NewKeywordFieldMapping()
		field.Store, field.IncludeInAll, field.IncludeTermVectors, field.SkipFreqNorm = false, false, false, true
		mapping.DefaultMapping.AddFieldMappingsAt(name, field)
	}
	index, err := bleve.New(filepath.Join(dir, "bleve"), mapping)
	if err != nil {
		return nil, err
	}
	for part := range slices.Chunk(petitions, 50_000) {
		batch := index.NewBatch()
		for _, p := range part {
			document := map[string]string{"active": strconv.FormatBool(p.Active), "locale": term(p.Locale), "country": term(p.Country)}
			if p.Campaign != workload.NoCampaign {
				document["campaign"] = term(p.Campaign)
			}
			if err := batch.Index(strconv.FormatInt(p.ID, 10), document); err != nil {
				return nil, err
			}
		}
		if err := index.Batch(batch); err != nil {
			return nil, err
		}
	}
	return index, nil
}

func facetsBleve(ctx context.Context, index bleve.Index) faceter {
	active, locale := bleve.NewTermQuery("true"), bleve.NewTermQuery(term(0))
	active.SetField("active")
	locale.SetField("locale")
	return func(limit int) (facetCounts, error) {
		request := bleve.NewSearchRequestOptions(bleve.NewConjunctionQuery(active, locale), 0, 0, false)
		request.Score = "none"
		for _, field := range workload.FacetFields {
			request.AddFacet(field, bleve.NewFacetRequest(field, cmp.Or(limit, 10_000)))
		}
		result, err := index.SearchInContext(ctx, request)
		if err != nil {
			return nil, err
		}
		counts := facetCounts{}
		for field, facet := range result.Facets {
			for _, t := range facet.Terms.Terms() {
				counts[field] = append(counts[field], engine.ValueCount{Value: cmp.Or(strings.TrimLeft(t.Term, "0"), "0"), Count: t.Count})
			}
		}
		return counts, nil
	}
}
