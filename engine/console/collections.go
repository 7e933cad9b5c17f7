package console

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/seam"
	"github.com/shortlist/shortlist/engine/internal/state"
)

type collectionsAnswer struct {
	Collections []collectionInfo `json:"collections"`
}

type collectionInfo struct {
	Name    string      `json:"name"`
	Items   int         `json:"items"`
	Fields  []fieldInfo `json:"fields"`
	Omitted int         `json:"omitted,omitzero"` // names of dynamic fields, past the limit
	Error   string      `json:"error,omitempty"`  // why it cannot be read
}

// A fieldInfo describes a name that a query can use: a declared field, or one name of a dynamic field.
type fieldInfo struct {
	Name   string `json:"name"`
	Kind   string `json:"kind"`
	Built  bool   `json:"built"`
	Items  int    `json:"items"`
	Values int    `json:"values"`
	// Spread is the 2nd, 50th and 98th percentile of a scored field. The page chooses buckets by it.
	Spread []string `json:"spread,omitempty"`
}

func collections(ctx context.Context, c *apiCall) ([]byte, error) {
	if err := c.finish(); err != nil {
		return nil, err
	}
	answer := collectionsAnswer{Collections: []collectionInfo{}}
	for _, name := range c.db.Collections() {
		described, err := c.describe(ctx, name)
		switch {
		case errors.Is(err, engine.ErrNotFound): // it was dropped after it was listed
			continue
		case errors.Is(err, engine.ErrNotBuilt):
			described.Error = err.Error()
		case err != nil:
			return nil, err
		}
		answer.Collections = append(answer.Collections, described)
	}
	body, err := json.Marshal(answer)
	if err != nil {
		return nil, err
	}
	if err := c.checkETag(string(body)); err != nil {
		return nil, err
	}
	return body, nil
}

// describe reads only the sizes that a version stores. It avoids DB.Stats, which visits every set.
func (c *apiCall) describe(ctx context.Context, name string) (collectionInfo, error) {
	described := collectionInfo{Name: name, Fields: []fieldInfo{}}
	view, err := c.viewOf(name)
	if err != nil {
		return described, err
	}
	described.Items, err = view.Count(ctx, engine.Filter{})
	if err != nil {
		return described, err
	}
	version := seam.Open(view).Version
	for _, f := range version.Fields {
		for _, def := range queryFields(f.Def) {
			info := fieldInfo{Name: def.Name, Kind: def.Kind.Name}
			if built, found, _ := version.Lookup(def.Name); found { // It fails only if the field is not built.
				info = describeField(built, def.Kind)
			}
			info.Built = !f.Unbuilt
			if def.Kind.Scored && info.Items > 0 {
				info.Spread, err = percentiles(ctx, view, info)
				if err != nil {
					return described, err
				}
			}
			described.Fields = append(described.Fields, info)
		}
	}
	described.addDynamicNames(version)
	return described, nil
}

// queryFields returns the fields that a definition declares for queries. A counter's are its members.
func queryFields(def *field.Def) []field.Def {
	if def.Kind.Prefix || def.Kind.Counter {
		members, _ := def.MemberDefs() // Its schema has checked them.
		return members
	}
	return []field.Def{*def}
}

// addDynamicNames lists the fields that the data has named, each with the kind of the field that
// declares its prefix. It lists up to maxNames of them, and counts the rest.
func (c *collectionInfo) addDynamicNames(version *state.Version) {
	limit := len(c.Fields) + maxNames
	for f := range version.NamedFields {
		if len(c.Fields) == limit {
			c.Omitted++
			continue
		}
		owner, _ := version.Schema.Position(f.Name) // NamedFields yields only names that have an owner
		c.Fields = append(c.Fields, describeField(f, version.Fields[owner].Kind))
	}
}

func describeField(f field.Field, kind *field.Kind) fieldInfo {
	return fieldInfo{Name: f.Name, Kind: kind.Name, Built: true, Items: f.Members().Len(), Values: f.DistinctValues()}
}

// percentiles returns the Spread of a field that at least one item has.
func percentiles(ctx context.Context, view engine.View[string], f fieldInfo) (values []string, err error) {
	for _, fraction := range [...]float64{0.02, 0.5, 0.98} {
		// Items with no value come last, so the offset never reaches them.
		offset := int(fraction * float64(f.Items))
		page, err := view.Find(ctx, engine.Query{Order: engine.Asc(f.Name), Offset: offset, Limit: 1, SkipTotal: true})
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
