package main

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/blevesearch/bleve/v2"
	"github.com/blevesearch/bleve/v2/analysis/analyzer/simple"
	"github.com/blevesearch/bleve/v2/mapping"
	"github.com/blevesearch/bleve/v2/search/query"

	"github.com/shortlist/shortlist/bench/internal/workload"
)

// rankedMapping scores by BM25, and keeps nothing that the searches do not need.
func rankedMapping() mapping.IndexMapping {
	text := bleve.NewTextFieldMapping()
	text.Analyzer = simple.Name
	fields := map[string]*mapping.FieldMapping{"text": text, "active": bleve.NewKeywordFieldMapping(), "locale": bleve.NewKeywordFieldMapping()}
	m := bleve.NewIndexMapping()
	m.ScoringModel = "bm25"
	m.DefaultMapping = bleve.NewDocumentStaticMapping()
	for name, field := range fields {
		field.Store = false
		field.DocValues = false
		field.IncludeInAll = false
		field.IncludeTermVectors = false
		field.SkipFreqNorm = field != text
		m.DefaultMapping.AddFieldMappingsAt(name, field)
	}
	return m
}

func loadRankedBleve(ctx context.Context, dir string, petitions []workload.Petition, texts []string) (searchPeer, error) {
	index, err := bleve.New(filepath.Join(dir, "bleve"), rankedMapping())
	if err != nil {
		return searchPeer{}, err
	}
	if err := indexTexts(index, petitions, texts); err != nil {
		return searchPeer{}, errors.Join(err, index.Close())
	}
	prepare := func(s workload.RankedSearch) (pageQuery, error) {
		return func() (answer, error) {
			return searchBleve(ctx, index, bleve.NewSearchRequestOptions(bleveSearch(s), workload.PageSize, 0, false))
		}, nil
	}
	return searchPeer{name: "bleve", prepare: prepare, close: func() { _ = index.Close() }}, nil
}

func indexTexts(index bleve.Index, petitions []workload.Petition, texts []string) error {
	for part := range slices.Chunk(petitions, 10_000) {
		batch := index.NewBatch()
		for _, p := range part {
			document := map[string]string{"text": texts[p.ID-1], "active": strconv.FormatBool(p.Active), "locale": term(p.Locale)}
			if err := batch.Index(strconv.FormatInt(p.ID, 10), document); err != nil {
				return err
			}
		}
		if err := index.Batch(batch); err != nil {
			return err
		}
	}
	return mergeSegments(index)
}

func bleveSearch(s workload.RankedSearch) query.Query {
	var all []query.Query
	require := func(field string, q query.FieldableQuery) {
		q.SetField(field)
		all = append(all, q)
	}
	for word := range strings.FieldsSeq(s.Text) {
		switch {
		case s.Prefix:
			require("text", bleve.NewPrefixQuery(word))
		case s.Typos:
			require("text", bleve.NewFuzzyQuery(word))
		default:
			require("text", bleve.NewTermQuery(word))
		}
	}
	if s.Tagged {
		require("active", bleve.NewTermQuery("true"))
		require("locale", bleve.NewTermQuery(term(0)))
	}
	if len(all) == 1 {
		return all[0]
	}
	return bleve.NewConjunctionQuery(all...)
}
