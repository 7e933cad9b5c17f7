package engine

import (
	"cmp"
	"time"

	"github.com/shortlist/shortlist/engine/internal/expr"
	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/seam"
)

// A Query asks for one page of ids. The zero Query asks for the first 20 of all, in order of id.
type Query struct {
	// Where says which items match. The zero Filter matches all.
	Where Filter
	// Order says which come first. The zero Order is by ascending id.
	Order Order
	// After is the Next of an earlier page with the same Order. It costs the same however deep, except by
	// [Nearest], and survives writes, restarts and rebuilds: an item that matched throughout, with its sort key
	// unchanged, is never skipped or repeated. See [ErrCursor] for the one exception.
	After string
	// Offset is how many matches to pass over, after any cursor. No offset is too deep.
	Offset int
	// Limit is the most ids to return. Zero means 20.
	Limit int
	// SkipTotal saves counting all the matches when only the page is needed.
	SkipTotal bool
	// Facets asks for counts of the matches by value, in [Page.Facets]. Their Chosen values narrow the page.
	Facets []Facet
	// Cap limits how many matches may share a value.
	Cap Cap
	// SortValues asks for what each item was ordered by, in [Page.SortValues].
	SortValues bool
}

// A Cap keeps one value from filling the pages. It is a filter: an item passes if fewer than Max
// earlier matches, counted from the start of the order, have its value. Items with no value always
// pass. Total follows the cap, and facets ignore it. The zero Cap is none.
type Cap struct {
	// Field has one value an item: a tag, flag, number or time.
	Field string
	// Max is the most matches that may have one value.
	Max int
	// Per, for an order that starts with a time, counts afresh in each period of this length since
	// the Unix epoch. Items without the time always pass.
	Per time.Duration
}

// A Page is the answer to a [Query].
type Page[K ID] struct {
	// IDs is never nil, and belongs to the caller.
	IDs []K
	// Total is the exact number of matches on all pages, or -1 with SkipTotal.
	Total int
	// Next is the cursor for the following page, or "" on the last. It is safe in a URL. It is not
	// secret: it holds the sort values and the id of the page's last item.
	Next string
	// Facets has the counts of each facet in the query, by field.
	Facets map[string][]ValueCount
	// SortValues has, for each id, a value for each key of the order. It is nil unless the query asks for it.
	SortValues [][]SortValue `json:",omitempty"`
}

// A SortValue is what one key of an [Order] makes of one item. For [First] and [Shuffle] it has neither a
// number nor a text.
type SortValue struct {
	// Number is a relevance, a distance in metres, a weighted sum, a number, or a time in seconds since 1970.
	// It is 0 for a tag or a text. A relevance is the BM25 score, or below zero for an item that needs a prefix or a typo.
	Number float64
	// Text is the value as [View.Values] gives it, which is exact where Number may be rounded.
	Text string
	// Missing is set for an item that has no value, and so comes last.
	Missing bool
}

// Intersect returns the query for set names in the style of Redis's ZINTERSTORE:
//
//	Intersect("-weekly", "locale:fr-FR", "active")
//
// "field:value" keeps the items with that value, which runs to the end of the name, and a flag's
// name keeps those that have it set. A score's name keeps the items that have it and orders by it,
// descending after a minus. Several scores, which must agree in direction, add up as floats.
func Intersect(names ...string) Query {
	where, order := expr.Intersect(names)
	return Query{Where: filterOf(where), Order: orderOf(order...)}
}

const defaultLimit = 20

// request checks a query and returns its internal form.
func (q *Query) request() (expr.Query, error) {
	if q.Offset < 0 {
		return expr.Query{}, fault.Query("the offset %d is negative", q.Offset)
	}
	if q.Limit < 0 {
		return expr.Query{}, fault.Query("the limit %d is negative", q.Limit)
	}
	request := expr.Query{
		Where:      q.Where.expr(),
		Order:      seam.Open(q.Order),
		After:      q.After,
		Offset:     q.Offset,
		Limit:      cmp.Or(q.Limit, defaultLimit),
		SkipTotal:  q.SkipTotal,
		Cap:        expr.Cap(q.Cap),
		SortValues: q.SortValues,
	}
	for _, f := range q.Facets {
		request.Facets = append(request.Facets, expr.Facet{Field: f.Field, Chosen: f.Chosen, Limit: f.Limit, Edges: f.edges})
	}
	return request, nil
}
