package main

import (
	"cmp"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/shortlist/shortlist/engine"
)

const pageSize = 12

// A sorting orders by a field of the index, from the highest down.
type sorting struct{ field, label, period string }

var (
	facetFields = []string{"status", "topic", "country", "locale"}
	sortings    = []sorting{
		{"day", "Day", "day"}, {"week", "Week", "week"}, {"month", "Month", "month"},
		{"signatures", "All time", ""}, {"created", "Newest", ""},
	}
)

type browsePage struct {
	list
	Search         string
	Kept           url.Values // what a new search keeps
	Sorts          []link
	Groups         []facetGroup
	Narrowed       bool
	Number, Pages  int
	Previous, Next string
}

type facetGroup struct {
	Field string
	Links []link
}

type link struct {
	Label, URL string
	Count      int
	Chosen     bool
}

// showBrowse answers a search, its facets, an order and a page number with one query.
func (s *site) showBrowse(w http.ResponseWriter, r *http.Request) error {
	b, err := parseBrowsing(r.URL.RawQuery)
	if err != nil {
		return err
	}
	found, err := s.list(r.Context(), s.index.petitions.View(), b.query(), b.sorting.period)
	if err != nil {
		return err
	}
	pages := max(1, (found.Total+pageSize-1)/pageSize)
	if b.page > pages {
		return refuse(http.StatusNotFound, "There is no page %d: the last is %d.", b.page, pages)
	}
	return render(w, http.StatusOK, browseTemplate, b.present(found, pages))
}

// A browsing is what the URL asks for.
type browsing struct {
	params  url.Values // without the page, so that every other link leads to the first
	sorting sorting
	page    int
}

func parseBrowsing(rawQuery string) (browsing, error) {
	params, err := url.ParseQuery(rawQuery)
	if err != nil {
		return browsing{}, refuse(http.StatusBadRequest, "The address is damaged: %v.", err)
	}
	sort := cmp.Or(params.Get("sort"), "week")
	i := slices.IndexFunc(sortings, func(s sorting) bool { return s.field == sort })
	if i < 0 {
		return browsing{}, refuse(http.StatusBadRequest, "The sort %q is not one of day, week, month, signatures, created.", sort)
	}
	const mostPages = 100_000_000 // keeps the offset within 32 bits
	page, err := strconv.Atoi(cmp.Or(params.Get("page"), "1"))
	if err != nil || page < 1 || page > mostPages {
		return browsing{}, refuse(http.StatusBadRequest, "The page %q is not a number from 1 to %s.", params.Get("page"), number(mostPages))
	}
	const longestSearch = 200 // each word is a condition to test
	if utf8.RuneCountInString(params.Get("q")) > longestSearch {
		return browsing{}, refuse(http.StatusBadRequest, "The search is longer than %d characters.", longestSearch)
	}
	params.Del("page")
	maps.DeleteFunc(params, func(_ string, values []string) bool { return slices.Max(values) == "" }) // blanks choose nothing
	return browsing{params, sortings[i], page}, nil
}

func (b browsing) query() engine.Query {
	var words []engine.Filter
	for word := range strings.FieldsSeq(b.params.Get("q")) {
		words = append(words, engine.Contains("title", word))
	}
	q := engine.Query{Where: engine.And(words...), Order: engine.Desc(b.sorting.field), Offset: (b.page - 1) * pageSize, Limit: pageSize}
	for _, field := range facetFields {
		q.Facets = append(q.Facets, engine.Facet{Field: field, Chosen: b.params[field]})
	}
	return q
}

func (b browsing) present(found list, pages int) browsePage {
	page := browsePage{list: found, Search: b.params.Get("q"), Kept: maps.Clone(b.params), Number: b.page, Pages: pages}
	page.Kept.Del("q")
	page.Narrowed = page.Search != "" || slices.ContainsFunc(facetFields, b.params.Has)
	for _, s := range sortings {
		page.Sorts = append(page.Sorts, link{Label: s.label, URL: b.urlWith("sort", s.field), Chosen: s == b.sorting})
	}
	for _, field := range facetFields {
		group := facetGroup{Field: field}
		for _, count := range found.Facets[field] {
			group.Links = append(group.Links, b.toggle(field, count))
		}
		page.Groups = append(page.Groups, group)
	}
	if b.page > 1 {
		page.Previous = b.urlWith("page", strconv.Itoa(b.page-1))
	}
	if b.page < pages {
		page.Next = b.urlWith("page", strconv.Itoa(b.page+1))
	}
	return page
}

// toggle returns the link that chooses a facet's value, or lets go of a chosen one.
func (b browsing) toggle(field string, count engine.ValueCount) link {
	values := slices.DeleteFunc(slices.Clone(b.params[field]), func(value string) bool { return value == count.Value })
	chosen := len(values) < len(b.params[field])
	if !chosen {
		values = append(values, count.Value)
	}
	return link{Label: label(count.Value), URL: b.urlWith(field, values...), Count: count.Count, Chosen: chosen}
}

func (b browsing) urlWith(name string, values ...string) string {
	params := maps.Clone(b.params)
	params[name] = values
	return strings.TrimSuffix("/petitions?"+params.Encode(), "?")
}
