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
}

func (p *parameters) query() engine.Query {
	return engine.Query{
		Where: p.where(), Order: p.order(), After: p.one("after"),
		Offset: p.number("offset", 0, 0, math.MaxInt), Limit: p.number("limit", 20, 1, maxPage),
		Facets: p.facets(),
	}
}

func query(ctx context.Context, c *call) ([]byte, error) {
	q, shown := c.query(), c.all("show")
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
	if answer.Values, err = valuesOf(ctx, view, shown, page.IDs); err != nil {
		return nil, err
	}
	return json.Marshal(answer)
}

// find stamps the answer and runs the query, unless the client has it. A stamp covers the items' values too.
func (c *call) find(ctx context.Context, view engine.View[string], q engine.Query) (engine.Page[string], error) {
	stamp, err := view.Stamp(ctx, q)
	if err == nil {
		err = c.stamp(stamp)
	}
	if err != nil {
		return engine.Page[string]{}, err
	}
	defer c.timed(time.Now())
	return view.Find(ctx, q)
}

func valuesOf(ctx context.Context, view engine.View[string], fields, ids []string) (map[string][][]string, error) {
	byField, bytes := make(map[string][][]string, len(fields)), 0
	for _, field := range fields {
		items, err := view.Values(ctx, field, ids...)
		if err != nil {
			return nil, err
		}
		definition, _ := seam.Open(view).Version.Schema.Definition(field) // Values has found it
		for _, values := range items {
			for i := range values {
				if definition.Kind.Searchable {
					values[i] = shortened(values[i])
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

func shortened(text string) string {
	if start := fmt.Sprintf("%.*s", maxShownText, text); len(start) < len(text) {
		return start + "…"
	}
	return text
}
