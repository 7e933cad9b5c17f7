package console

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/shortlist/shortlist/engine"
	fld "github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/field/dynamic"
	"github.com/shortlist/shortlist/engine/internal/seam"
)

type collectionsAnswer struct {
	Collections []collection `json:"collections"`
}

type collection struct {
	Name    string  `json:"name"`
	Items   int     `json:"items"`
	Fields  []field `json:"fields"`
	Omitted int     `json:"omitted,omitzero"` // names of dynamic fields, past the limit
	Error   string  `json:"error,omitempty"`  // why it cannot be read
}

// A field is a name that a query can use: a declared field, or one name of a dynamic field.
type field struct {
	Name   string `json:"name"`
	Kind   string `json:"kind"`
	Built  bool   `json:"built"`
	Items  int    `json:"items"`
	Values int    `json:"values"`
	// Spread is the 2nd, 50th and 98th percentile of a number or a time, to choose buckets by.
	Spread []string `json:"spread,omitempty"`
}

func collections(ctx context.Context, c *call) ([]byte, error) {
	if err := c.finish(); err != nil {
		return nil, err
	}
	answer := collectionsAnswer{Collections: []collection{}}
	for _, name := range c.db.Collections() {
		described, err := describe(ctx, c.db, name)
		switch {
		case errors.Is(err, engine.ErrNotFound): // dropped just now
			continue
		case errors.Is(err, engine.ErrNotBuilt):
			described.Error = err.Error()
		case err != nil:
			return nil, err
		}
		answer.Collections = append(answer.Collections, described)
	}
	body, err := json.Marshal(answer)
	if err == nil {
		err = c.stamp(string(body))
	}
	if err != nil {
		return nil, err
	}
	return body, nil
}

// describe reads only sizes that the version keeps, unlike DB.Stats, which visits every set.
func describe(ctx context.Context, db *engine.DB, name string) (collection, error) {
	described := collection{Name: name, Fields: []field{}}
	view, err := db.View(name)
	if err == nil {
		described.Items, err = view.Count(ctx, engine.Filter{})
	}
	if err != nil {
		return described, err
	}
	version := seam.Open(view).Version
	for _, f := range version.Fields {
		if f.Kind.Prefix {
			continue
		}
		declared := fieldOf(f.Reader(), f.Kind, !f.Unbuilt)
		if f.Kind.Scored && declared.Items > 0 {
			if declared.Spread, err = spread(ctx, view, declared); err != nil {
				return described, err
			}
		}
		described.Fields = append(described.Fields, declared)
	}
	room := len(described.Fields) + maxNames
	for f := range version.NamedFields {
		if len(described.Fields) < room {
			described.Fields = append(described.Fields, fieldOf(f, dynamic.Kind, true))
		} else {
			described.Omitted++
		}
	}
	return described, nil
}

func fieldOf(f fld.Field, kind *fld.Kind, built bool) field {
	return field{Name: f.Name, Kind: kind.String(), Built: built, Items: f.Members().Len(), Values: f.DistinctValues()}
}
func spread(ctx context.Context, view engine.View[string], f field) (values []string, err error) {
	for _, share := range [...]float64{0.02, 0.5, 0.98} {
		// Items with no value come last, so the offset never reaches them.
		page, err := view.Find(ctx, engine.Query{Order: engine.Asc(f.Name), Offset: int(share * float64(f.Items)), Limit: 1, SkipTotal: true})
		if err != nil {
			return nil, err
		}
		found, err := view.Values(ctx, f.Name, page.IDs...)
		if err != nil {
			return nil, err
		}
		values = append(values, found[0]...)
	}
	return values, nil
}
