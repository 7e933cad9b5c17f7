package main

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"

	"github.com/blevesearch/bleve/v2"
	"github.com/blevesearch/bleve/v2/index/scorch"

	"github.com/shortlist/shortlist/bench/internal/workload"
	"github.com/shortlist/shortlist/engine"
)

// term pads a number, so that bleve breaks ties between values in numeric order.
func term(n int) string { return fmt.Sprintf("%04d", n) }

// loadPetitionsBleve returns an index of keywords with doc values, and nothing stored or scored.
// The named scores are indexed as zero-padded keywords, which sort in the same order as bleve's
// numeric fields and cost less.
func loadPetitionsBleve(dir string, petitions []workload.Petition, scores ...string) (bleve.Index, error) {
	mapping := bleve.NewIndexMapping()
	mapping.DefaultMapping = bleve.NewDocumentStaticMapping()
	for _, name := range slices.Concat([]string{"active", "archived"}, workload.FacetFields, scores) {
		field := bleve.NewKeywordFieldMapping()
		field.Store = false
		field.IncludeInAll = false
		field.IncludeTermVectors = false
		field.SkipFreqNorm = true
		mapping.DefaultMapping.AddFieldMappingsAt(name, field)
	}
	index, err := bleve.New(filepath.Join(dir, "bleve"), mapping)
	if err != nil {
		return nil, err
	}
	for part := range slices.Chunk(petitions, 50_000) {
		batch := index.NewBatch()
		for _, p := range part {
			document := map[string]string{
				"active":   strconv.FormatBool(p.Active),
				"archived": strconv.FormatBool(p.Archived),
				"locale":   term(p.Locale),
				"country":  term(p.Country),
				"weekly":   fmt.Sprintf("%06d", p.Weekly),
				"created":  fmt.Sprintf("%010d", p.Created.Unix()),
			}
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
	return index, mergeSegments(index)
}

// mergeSegments leaves one. bleve is fastest so, and has no background merges to disturb the measurements.
func mergeSegments(index bleve.Index) error {
	inner, err := index.Advanced()
	if segments, ok := inner.(*scorch.Scorch); ok {
		return segments.ForceMerge(context.Background(), nil)
	}
	return err
}

// searchBleve returns the page and the total of a request.
func searchBleve(ctx context.Context, index bleve.Index, request *bleve.SearchRequest) (a answer, err error) {
	result, err := index.SearchInContext(ctx, request)
	if err != nil {
		return a, err
	}
	for _, hit := range result.Hits {
		id, err := strconv.ParseInt(hit.ID, 10, 64)
		if err != nil {
			return a, err
		}
		a.ids = append(a.ids, id)
	}
	a.total = int(result.Total)
	return a, nil
}

// bleveRequest asks for the matches of a shape, with no scoring.
func bleveRequest(shape workload.Shape, size int) *bleve.SearchRequest {
	all := bleve.NewConjunctionQuery()
	require := func(field, value string) {
		q := bleve.NewTermQuery(value)
		q.SetField(field)
		all.AddQuery(q)
	}
	for _, flag := range shape.Flags {
		require(flag, "true")
	}
	for _, tag := range shape.Tags {
		require(tag.Field, term(tag.Value))
	}
	request := bleve.NewSearchRequestOptions(all, size, shape.Offset, false)
	request.Score = "none"
	return request
}

// bleveLists loads the petitions into bleve. The size that it reports is that of the memory-mapped files.
func bleveLists(ctx context.Context, dir string, petitions []workload.Petition) (listSystem, error) {
	index, err := loadPetitionsBleve(dir, petitions, "weekly", "created")
	if err != nil {
		return listSystem{}, err
	}
	s := listSystem{name: "bleve", version: "bleve", tiesDiffer: true, close: func() { _ = index.Close() }}
	if build, known := debug.ReadBuildInfo(); known {
		for _, module := range build.Deps {
			if module.Path == "github.com/blevesearch/bleve/v2" {
				s.version += " " + module.Version
			}
		}
	}
	s.prepare = func(shape workload.Shape) (pageQuery, error) {
		return func() (a answer, err error) {
			request := bleveRequest(shape, workload.PageSize)
			request.SortBy([]string{"-" + shape.Score})
			return searchBleve(ctx, index, request)
		}, nil
	}
	stats, _ := index.StatsMap()["index"].(map[string]any)
	bytes, _ := stats["num_bytes_used_disk_by_root"].(uint64)
	s.bytes = int64(bytes)
	return s, nil
}

func facetsBleve(ctx context.Context, index bleve.Index) facetQuery {
	return func(limit int) (facetCounts, error) {
		request := bleveRequest(workload.Shapes(0)[0], 0)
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
				unpadded := cmp.Or(strings.TrimLeft(t.Term, "0"), "0")
				counts[field] = append(counts[field], engine.ValueCount{Value: unpadded, Count: t.Count})
			}
		}
		return counts, nil
	}
}
