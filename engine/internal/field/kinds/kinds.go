// Package kinds is the one table of the kinds of field.
package kinds

import "github.com/shortlist/shortlist/engine/internal/field"

// All lists every kind.
var All = []*field.Kind{
	{Name: "tag", Traits: field.Traits{Sortable: true, Tagged: true}},
	{Name: "tags", Traits: field.Traits{Tagged: true, MultiValued: true}},
	{Name: "flag", Traits: field.Traits{Sortable: true, Tagged: true, Boolean: true}},
	{Name: "number", Traits: field.Traits{Sortable: true, Scored: true}},
	{Name: "time", Traits: field.Traits{Sortable: true, Scored: true, Temporal: true}},
	{Name: "text", Traits: field.Traits{Sortable: true, Searchable: true}},
	{Name: "dynamic", Traits: field.Traits{Tagged: true, MultiValued: true, Prefix: true}},
}

// ByName returns the kind with a name, or nil if there is none.
func ByName(name string) *field.Kind {
	for _, kind := range All {
		if kind.Name == name {
			return kind
		}
	}
	return nil
}
