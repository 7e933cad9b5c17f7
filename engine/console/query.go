package console

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"time"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/seam"
)

// A pageAnswer has its ids as strings, because JavaScript rounds large integers.
type pageAnswer struct {
	IDs    []string                       `json:"ids"`
	Total  int                            `json:"total"`
	Next   string                         `json:"next"`
	Facets map[string][]engine.ValueCount `json:"facets"`
	Values map[string][][]string          `json:"values,omitempty"` // by field, and then in the order of IDs
	// Excerpts is like Values, for the fields of words in a search. See excerptsOf.
	Excerpts map[string][][]string `json:"excerpts,omitempty"`
	// SortValues has, for each id, its value for each key of the order. A missing one is empty.
	SortValues [][]string `json:"sortValues,omitempty"`
}

func (p *parameters) query() engine.Query {
	var q engine.Query
	q.Where = p.where()
	q.Order = p.order()
	q.After = p.one("after")
	q.Offset = p.number("offset", 0, 0, math.MaxInt)
	q.Limit = p.number("limit", 20, 1, maxPage)
	q.Facets = p.facets()
	return q
}

func findPage(ctx context.Context, c *apiCall) ([]byte, error) {
	q := c.query()
	q.SortValues = c.number("sortValues", 0, 0, 1) == 1
	shown := c.all("show")
	whole := c.number("whole", 0, 0, 1) == 1
	if len(shown) > maxShown {
		c.fail("%d fields to show are more than the limit of %d", len(shown), maxShown)
	}
	view, err := c.view()
	if err != nil {
		return nil, err
	}
	page, err := c.find(ctx, view, q)
	if err != nil {
		return nil, err
	}
	answer := pageAnswer{IDs: page.IDs, Total: page.Total, Next: page.Next, Facets: map[string][]engine.ValueCount{}}
	maps.Copy(answer.Facets, page.Facets)
	answer.SortValues = textsOf(page.SortValues)
	answer.Values, err = valuesOf(ctx, view, shown, page.IDs, whole)
	if err != nil {
		return nil, err
	}
	answer.Excerpts, err = excerptsOf(ctx, view, c.search, shown, page.IDs)
	if err != nil {
		return nil, err
	}
	return json.Marshal(answer)
}

// find runs a query, or returns errNotModified if the client already has the answer. The query's stamp
// covers every item in the result, so the ETag also covers the values that are shown.
func (c *apiCall) find(ctx context.Context, view engine.View[string], q engine.Query) (engine.Page[string], error) {
	stamp, err := view.Stamp(ctx, q)
	if err != nil {
		return engine.Page[string]{}, err
	}
	if err := c.checkETag(stamp); err != nil {
		return engine.Page[string]{}, err
	}
	defer c.setServerTiming(time.Now())
	return view.Find(ctx, q)
}

// valuesOf returns the values of some items, by field and then in the order of the ids.
func valuesOf(ctx context.Context, view engine.View[string], fields, ids []string, whole bool) (map[string][][]string, error) {
	byField := make(map[string][][]string, len(fields))
	bytes := 0
	for _, field := range fields {
		items, err := view.Values(ctx, field, ids...)
		if err != nil {
			return nil, err
		}
		definition, _ := seam.Open(view).Version.Schema.Definition(field) // Values has found it
		isLongText := definition.Kind.Searchable || definition.Kind.Ranked
		for _, values := range items {
			for i := range values {
				if isLongText && !whole {
					values[i] = truncate(values[i])
				}
				bytes += len(values[i]) + len(`"",`)
			}
		}
		if bytes > maxShownBytes {
			return nil, fault.Query("the values to show are more than the limit of %d bytes: ask for fewer items or fields", maxShownBytes)
		}
		byField[field] = items
	}
	return byField, nil
}

func textsOf(items [][]engine.SortValue) [][]string {
	texts := make([][]string, len(items))
	for i, values := range items {
		texts[i] = make([]string, len(values))
		for key, v := range values {
			texts[i][key] = truncate(v.Text)
		}
	}
	return texts
}

// truncate cuts a text after maxShownText characters.
func truncate(text string) string {
	if start := fmt.Sprintf("%.*s", maxShownText, text); len(start) < len(text) {
		return start + "…"
	}
	return text
}
