package engine

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"reflect"
	"slices"
	"strconv"

	"github.com/shortlist/shortlist/engine/internal/expr"
	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/seam"
	"github.com/shortlist/shortlist/engine/internal/value"
)

// ToURL is the inverse of [FromURL], for building links: change the query that FromURL gave, and write it back. It
// leaves out what is the default. It fails if no allowed address means the query, as when Where has anything but
// an [Is] for each allowed field and the allowed [Match].
//
// A cursor belongs to its order and its search, so clear After when you change those.
func ToURL(q Query, allow Allow) (url.Values, error) {
	values := url.Values{}
	if err := cmp.Or(writeWhere(values, q.Where.expr(), &allow), writeOrder(values, q.Order, &allow), writeFacets(values, q.Facets, &allow)); err != nil {
		return nil, fault.Query("no address means the query: %w", err)
	}
	if q.Cap != (Cap{}) || q.Offset != 0 && allow.MaxOffset == 0 {
		return nil, fault.Query("no address means the query: it has a cap, or an offset that is not allowed")
	}
	if limit := cmp.Or(q.Limit, allow.usualLimit()); limit != allow.usualLimit() {
		values.Set(limitParameter, strconv.Itoa(limit))
	}
	if q.Offset != 0 {
		values.Set(offsetParameter, strconv.Itoa(q.Offset))
	}
	if q.After != "" {
		values.Set(afterParameter, q.After)
	}
	if _, err := FromURL(values, allow); err != nil {
		return nil, err
	}
	return values, nil
}

func writeWhere(values url.Values, f *expr.Filter, allow *Allow) error {
	switch {
	case f == nil:
		return nil
	case f.Op == expr.OpAnd:
		for part := range f.Parts {
			if err := writeWhere(values, part, allow); err != nil {
				return err
			}
		}
		return nil
	case f.Op == expr.OpMatch && allow.allowsSearch(f.Search) && !values.Has(searchParameter):
		if f.Search.Text != "" {
			values.Set(searchParameter, f.Search.Text)
		}
		return nil
	case f.Op == expr.OpCompare && f.Relation == value.Equal && slices.Contains(allow.Filter, f.Field) && !values.Has(f.Field):
		for _, v := range f.Values {
			if v.String() != "" {
				values.Add(f.Field, v.String())
			}
		}
		if values.Has(f.Field) { // With no value, the parameter would be ignored.
			return nil
		}
	}
	return fmt.Errorf("the condition %s is not allowed, or its parameter is taken", fault.Quote(f.Prefix(value.MaxLength)))
}

func (allow *Allow) allowsSearch(s *expr.Search) bool {
	if allow.Search == nil {
		return false
	}
	allowed := allow.Search.expr()
	allowed.Text = s.Text
	return reflect.DeepEqual(allowed, *s)
}

// writeOrder needs the search to have been written. The zero Order stands for the default. So does the default
// that the query had before its search was added or removed, unless an address could have asked for that.
func writeOrder(values url.Values, order Order, allow *Allow) error {
	keys := seam.Open(order)
	if len(keys) == 0 || reflect.DeepEqual(order, allow.usualOrder(true)) {
		return nil
	}
	if reflect.DeepEqual(order, allow.DefaultOrder) {
		searching := allow.Search != nil && values.Has(searchParameter)
		isForbidden := func(key expr.Key) bool {
			text, spelt := key.Text()
			return !spelt || !allow.allowsKey(text)
		}
		if !searching || slices.ContainsFunc(keys, isForbidden) {
			return nil
		}
	}
	for _, key := range keys {
		text, spelt := key.Text()
		if !spelt {
			return errors.New("its order has a key that cannot be written")
		}
		values.Add(orderParameter, text)
	}
	return nil
}

func writeFacets(values url.Values, facets []Facet, allow *Allow) error {
	for _, f := range facets {
		i := slices.IndexFunc(allow.Facets, func(allowed Facet) bool { return allowed.Field == f.Field })
		switch {
		case i < 0:
			return fmt.Errorf("the facet %s is not allowed", fault.Quote(f.Field))
		case slices.Equal(f.Chosen, allow.Facets[i].Chosen):
		case len(f.Chosen) == 0:
			values.Set(facetPrefix+f.Field, "") // This undoes the Allow's own choice.
		default:
			values[facetPrefix+f.Field] = slices.Clone(f.Chosen)
		}
	}
	return nil
}
