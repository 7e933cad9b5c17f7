package main

import (
	"cmp"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/shortlist/shortlist/engine"
)

const (
	pageSize = 12
	// maxPage keeps the query's offset within 32 bits.
	maxPage = 100_000_000
)

// A sortOption is an order that the visitor can choose.
type sortOption struct {
	field  string // the field of the index to sort by, highest first
	label  string
	period string // the period whose number of signatures each card shows, if any
}

var (
	facetFields = []string{"status", "topic", "country", "locale"}
	bestMatch   = sortOption{field: "best", label: "Best match", period: "week"}
	sortOptions = []sortOption{
		bestMatch,
		{field: "trending", label: "Trending", period: "day"},
		{field: "day", label: "Day", period: "day"},
		{field: "week", label: "Week", period: "week"},
		{field: "month", label: "Month", period: "month"},
		{field: "signatures", label: "All time"},
		{field: "created", label: "Newest"},
	}
)

// A browsePage is the data for templates/browse.html.
type browsePage struct {
	list
	Search         string
	Kept           url.Values // the parameters that the search form sends again with a new search
	Sorts          []link
	Groups         []facetGroup
	Narrowed       bool   // whether a search or a facet filters the list
	Number, Pages  int    // this page's number, and the number of pages
	Previous, Next string // URLs, which are empty on the first and the last page
}

// A facetGroup has a link for each value of one facet.
type facetGroup struct {
	Field string
	Links []link
}

type link struct {
	Label, URL string
	Count      int
	Chosen     bool
}

// showBrowse serves the browse page. One query does the search, the facets, the sorting and the paging.
func (s *site) showBrowse(w http.ResponseWriter, r *http.Request) error {
	b, err := parseBrowseRequest(r.URL.RawQuery)
	if err != nil {
		return err
	}
	view := s.index.petitions.View()
	found, err := s.list(r.Context(), view, b.query, b.sort.period)
	if err != nil {
		return err
	}
	if err := markMatches(r.Context(), view, b.search(), found.Cards); err != nil {
		return err
	}
	pages := max(1, (found.Total+pageSize-1)/pageSize)
	if b.query.After != "" {
		pages = max(pages, b.page)
	}
	if b.page > pages {
		return requestErrorf(http.StatusNotFound, "There is no page %d: the last is %d.", b.page, pages)
	}
	return render(w, http.StatusOK, browseTemplate, b.templateData(found, pages))
}

// A browseRequest is the parsed query string of the browse page.
type browseRequest struct {
	// params omits "page" and "after", so that a link which changes the search, a facet or the order leads to page 1.
	params url.Values
	sort   sortOption
	page   int
	query  engine.Query
}

func parseBrowseRequest(rawQuery string) (browseRequest, error) {
	params, err := url.ParseQuery(rawQuery)
	if err != nil {
		return browseRequest{}, requestErrorf(http.StatusBadRequest, "The address is damaged: %v.", err)
	}
	// Only a blank search is dropped. In any other, a last space says that the last word is finished.
	if strings.TrimSpace(params.Get("q")) == "" {
		params.Del("q")
	}
	usualSort := "week"
	if params.Get("q") != "" {
		usualSort = bestMatch.field
	}
	sort, err := parseSort(cmp.Or(params.Get("sort"), usualSort))
	if err != nil {
		return browseRequest{}, err
	}
	page, err := parsePage(cmp.Or(params.Get("page"), "1"))
	if err != nil {
		return browseRequest{}, err
	}
	query, err := engine.FromURL(asAllowed(params, sort, page), browseAllows)
	if err != nil {
		return browseRequest{}, err
	}
	params.Del("page")
	params.Del("after")
	// A parameter whose values are all blank, as in "?topic=", is treated as absent.
	maps.DeleteFunc(params, func(_ string, values []string) bool {
		return !slices.ContainsFunc(values, func(value string) bool { return value != "" })
	})
	return browseRequest{params: params, sort: sort, page: page, query: query}, nil
}

// browseAllows is all that an address can ask of the index. The search has no language, because the titles
// are in three.
var browseAllows = engine.Allow{
	Order:     []string{"-trending", "-day", "-week", "-month", "-signatures", "-created"},
	Facets:    []engine.Facet{{Field: "status"}, {Field: "topic"}, {Field: "country"}, {Field: "locale"}},
	Search:    &engine.Search{Prefix: true, Typos: true},
	MaxLimit:  pageSize,
	MaxOffset: maxPage * pageSize,
}

// asAllowed gives the site's parameters the names that FromURL reads. A new site can use those names in its links,
// and needs none of this.
func asAllowed(params url.Values, sort sortOption, page int) url.Values {
	renamed := url.Values{"q": {params.Get("q")}, "after": {params.Get("after")}, "order": {"-" + sort.field}}
	if sort == bestMatch {
		renamed["order"] = []string{"@relevance", "-week"}
	}
	for _, field := range facetFields {
		renamed["facet."+field] = params[field]
	}
	// A Next link carries a cursor, and its page is only a label. An offset would repeat one petition and skip
	// another whenever a signature moved a third across the page's edge.
	if params.Get("after") == "" {
		renamed.Set("offset", strconv.Itoa((page-1)*pageSize))
	}
	return renamed
}

func parseSort(field string) (sortOption, error) {
	for _, option := range sortOptions {
		if option.field == field {
			return option, nil
		}
	}
	return sortOption{}, requestErrorf(http.StatusBadRequest, "The sort %q is not one of trending, day, week, month, signatures, created, best.", field)
}

func parsePage(text string) (int, error) {
	page, err := strconv.Atoi(text)
	if err != nil || page < 1 || page > maxPage {
		return 0, requestErrorf(http.StatusBadRequest, "The page %q is not a number from 1 to %s.", text, number(maxPage))
	}
	return page, nil
}

func (b browseRequest) search() engine.Search {
	search := *browseAllows.Search
	search.Text = b.params.Get("q")
	return search
}

// templateData adds to the results the links for sorting, facets and paging.
func (b browseRequest) templateData(found list, pages int) browsePage {
	page := browsePage{list: found, Search: b.params.Get("q"), Kept: maps.Clone(b.params), Number: b.page, Pages: pages}
	page.Kept.Del("q")
	page.Narrowed = page.Search != "" || slices.ContainsFunc(facetFields, b.params.Has)
	for _, s := range sortOptions {
		if s == bestMatch && page.Search == "" {
			continue
		}
		page.Sorts = append(page.Sorts, link{Label: s.label, URL: b.urlWith("sort", s.field), Chosen: s == b.sort})
	}
	for _, field := range facetFields {
		group := facetGroup{Field: field}
		for _, count := range found.Facets[field] {
			group.Links = append(group.Links, b.facetLink(field, count))
		}
		page.Groups = append(page.Groups, group)
	}
	if b.page > 1 {
		page.Previous = b.urlWith("page", strconv.Itoa(b.page-1))
	}
	if found.Next != "" {
		page.Next = b.urlWith("after", found.Next) + "&page=" + strconv.Itoa(b.page+1)
	}
	return page
}

// facetLink returns the link that selects a facet's value, or deselects it if it is already selected.
func (b browseRequest) facetLink(field string, count engine.ValueCount) link {
	values := slices.DeleteFunc(slices.Clone(b.params[field]), func(value string) bool { return value == count.Value })
	chosen := len(values) < len(b.params[field])
	if !chosen {
		values = append(values, count.Value)
	}
	return link{Label: label(count.Value), URL: b.urlWith(field, values...), Count: count.Count, Chosen: chosen}
}

// urlWith returns the URL of this request with one parameter replaced.
func (b browseRequest) urlWith(name string, values ...string) string {
	params := maps.Clone(b.params)
	params[name] = values
	return strings.TrimSuffix("/petitions?"+params.Encode(), "?")
}
