package engine

import (
	"github.com/shortlist/shortlist/engine/internal/expr"
	"github.com/shortlist/shortlist/engine/internal/seam"
	"github.com/shortlist/shortlist/engine/internal/value"
)

// A Filter is a condition on items. It is immutable, and can be used with any collection that has
// its fields. The zero Filter matches every item.
//
// A filter may be nested 100 deep and hold 20,000 conditions and 1,000,000 values, each as long as its field
// may return. One past a limit fails its query with [ErrQuery]. So does a query that would hold more memory
// than 128 MiB, plus 32 bytes for each item of the collection.
type Filter seam.Sealed[*expr.Filter]

func filterOf(e *expr.Filter) Filter { return Filter(seam.Seal(e)) }

func (f Filter) expr() *expr.Filter { return seam.Open(f) }

// Is matches the items whose field has any of the values. With no values, or only unknown ones,
// it matches nothing. On a number or a time, the texts "A..B", "A.." and "..B" are ranges that include their
// ends, and a date there covers its whole period.
func Is[V Value](field string, values ...V) Filter {
	if len(values) > expr.MaxValues {
		return filterOf(expr.Invalid(expr.TooManyValues()))
	}
	return filterOf(expr.Compare(field, value.Equal, valuesOf(values)))
}

// Has matches the items that have any value in the field.
func Has(field string) Filter { return filterOf(expr.Has(field)) }

// AtLeast matches the items whose number, time or whole-number tag is bound or more.
func AtLeast[V Value](field string, bound V) Filter { return compare(field, value.AtLeast, bound) }

// AtMost matches the items whose number, time or whole-number tag is bound or less.
func AtMost[V Value](field string, bound V) Filter { return compare(field, value.AtMost, bound) }

// Above matches the items whose number, time or whole-number tag is more than bound.
func Above[V Value](field string, bound V) Filter { return compare(field, value.Above, bound) }

// Below matches the items whose number, time or whole-number tag is less than bound.
func Below[V Value](field string, bound V) Filter { return compare(field, value.Below, bound) }

func compare[V Value](field string, relation value.Relation, bound V) Filter {
	return filterOf(expr.Compare(field, relation, []value.Value{value.Of(bound)}))
}

// Contains matches the items whose text field has the substring, of any length, ignoring what
// [Text] says. The empty string matches every item.
func Contains(field, text string) Filter { return filterOf(expr.Contains(field, value.Of(text))) }

// IDs matches the items with any of the ids.
func IDs[K ID](ids ...K) Filter {
	if len(ids) > expr.MaxValues {
		return filterOf(expr.Invalid(expr.TooManyValues()))
	}
	return filterOf(expr.IDs(valuesOf(ids)))
}

func valuesOf[V Value](given []V) []value.Value {
	values := make([]value.Value, len(given))
	for i, v := range given {
		values[i] = value.Of(v)
	}
	return values
}

// And matches the items that pass every filter. With none, that is all of them.
func And(filters ...Filter) Filter { return filterOf(expr.And(exprsOf(filters)...)) }

// Or matches the items that pass any filter. With none, that is no item.
func Or(filters ...Filter) Filter { return filterOf(expr.Or(exprsOf(filters)...)) }

// Not matches the items that exist and fail the filter, those with no value in its field included.
func Not(filter Filter) Filter { return filterOf(expr.Not(filter.expr())) }

// None matches no item.
func None() Filter { return Or() }

func exprsOf(filters []Filter) []*expr.Filter {
	parts := make([]*expr.Filter, len(filters))
	for i, f := range filters {
		parts[i] = f.expr()
	}
	return parts
}

// Parse reads filter text of up to 8 MiB, such as
//
//	locale:fr-FR country:CA,US active NOT tag:spam (weekly>=10 OR created>2026-01-01)
//
// A space means AND, which binds tighter than OR. Empty text matches every item. If the text does
// not parse, the error is an [ErrQuery] that says where, and the filter is [None].
func Parse(text string) (Filter, error) {
	f, err := expr.Parse(text)
	if err != nil {
		return None(), err
	}
	return filterOf(f), nil
}

// String returns text that [Parse] reads as a filter with the same matches, if it is within
// Parse's limit.
func (f Filter) String() string { return f.expr().String() }
