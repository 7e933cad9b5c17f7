package engine

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/shortlist/shortlist/engine/internal/expr"
	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/seam"
)

// An Allow lists all that an address may ask for. The zero Allow takes only "limit" and "after".
type Allow struct {
	// Filter names the fields that may be parameters, as in topic=go&topic=sql&price=10..50.
	Filter []string
	// Order lists the keys that "order" may have, as [ParseOrder] spells them. The name of a field allows both
	// directions.
	Order []string
	// DefaultOrder is the order of an address that gives none. With a search, it orders the ties of [Relevance].
	DefaultOrder Order
	// Facets are always counted. The parameter facet.NAME replaces the Chosen values of one, even if it is empty.
	Facets []Facet
	// Search, unless nil, takes its Text from the parameter "q", and allows the order "@relevance". Name its
	// Fields: with none, an address searches every field of words.
	Search *Search
	// MaxLimit is the most that "limit" may be. Zero means 100.
	MaxLimit int
	// MaxOffset is the most that "offset" may be. With zero, that parameter is ignored.
	MaxOffset int
}

// These are the names of the parameters that are not fields.
const (
	searchParameter = "q"
	orderParameter  = "order"
	limitParameter  = "limit"
	offsetParameter = "offset"
	afterParameter  = "after"
	facetPrefix     = "facet."
)

// These bound the work that one address can ask for.
const (
	usualMaxLimit   = 100
	maxURLValues    = 200 // of one parameter
	maxURLSearch    = 256 // characters
	relevanceInURLs = "@relevance"
)

// FromURL returns the query that an address asks for, such as
//
//	?topic=go&topic=sql&price=10..50&facet.country=CA&q=maple&order=-created&limit=20&after=CURSOR
//
// A repeated parameter means any of its values, each of which is passed to [Is] and is never filter text. Empty
// values, and parameters that are not allowed, are ignored. An order that is not allowed, a number that is out
// of range, more than 200 values of a parameter or a search of more than 256 characters is an [ErrQuery]. So is a value
// that its field cannot read, when the query runs.
//
// To add conditions of your own, replace Where with an [And] of it and those.
func FromURL(values url.Values, allow Allow) (Query, error) {
	if err := allow.check(); err != nil {
		return Query{Where: None()}, err
	}
	a := address{values: values, allow: &allow}
	q := Query{
		Where:  a.where(),
		Order:  a.order(),
		Facets: a.facets(),
		After:  a.single(afterParameter),
		Limit:  cmp.Or(a.number(limitParameter, allow.maxLimit()), allow.usualLimit()),
	}
	if allow.MaxOffset > 0 {
		q.Offset = a.number(offsetParameter, allow.MaxOffset)
	}
	if err := cmp.Or(a.err, q.Where.expr().Err); err != nil {
		return Query{Where: None()}, err
	}
	return q, nil
}

func (allow *Allow) maxLimit() int { return cmp.Or(allow.MaxLimit, usualMaxLimit) }

func (allow *Allow) usualLimit() int { return min(defaultLimit, allow.maxLimit()) }

func (allow *Allow) usualOrder(searching bool) Order {
	if searching {
		return Relevance().Then(allow.DefaultOrder)
	}
	return allow.DefaultOrder
}

// check finds a mistake of the program. That is no ErrQuery, which a handler would blame on its visitor.
func (allow *Allow) check() error {
	if allow.MaxLimit < 0 || allow.MaxOffset < 0 {
		return fmt.Errorf("the Allow has a MaxLimit of %d and a MaxOffset of %d, and neither may be negative", allow.MaxLimit, allow.MaxOffset)
	}
	taken := []string{orderParameter, limitParameter, afterParameter}
	if allow.Search != nil {
		taken = append(taken, searchParameter)
	}
	if allow.MaxOffset > 0 {
		taken = append(taken, offsetParameter)
	}
	for _, f := range allow.Facets {
		taken = append(taken, facetPrefix+f.Field)
	}
	for _, field := range allow.Filter {
		if slices.Contains(taken, field) {
			return fmt.Errorf("the Allow cannot filter by %q: another parameter has that name", field)
		}
		taken = append(taken, field)
	}
	return nil
}

// allowsKey reports whether an address may have a key in its order.
func (allow *Allow) allowsKey(text string) bool {
	if slices.Contains(allow.Order, text) || text == relevanceInURLs && allow.Search != nil {
		return true
	}
	if !strings.HasPrefix(text, "-") && !strings.HasPrefix(text, "+") {
		return false
	}
	// What follows the sign is a field's name. The list must have it as one, and not as a key such as "-price".
	name := text[1:]
	return name != "" && slices.Contains(allow.Order, name) && expr.ParseKey(name).Field == name
}

// An address reads parameters. It keeps its first error, so that its methods need return none.
type address struct {
	values url.Values
	allow  *Allow
	err    error
}

func (a *address) fail(format string, args ...any) {
	if a.err == nil {
		a.err = fault.Query(format, args...)
	}
}

// all returns those values of a parameter that are not empty.
func (a *address) all(name string) (given []string) {
	for _, v := range a.values[name] {
		if len(given) == maxURLValues && v != "" {
			a.fail("%s has more than the limit of %d values", name, maxURLValues)
			return nil
		}
		if v != "" {
			given = append(given, v)
		}
	}
	return given
}

// single returns the value of a parameter that takes one, or "".
func (a *address) single(name string) string {
	given := slices.Compact(a.all(name))
	if len(given) > 1 {
		a.fail("%s has several values, and takes one", name)
	}
	return cmp.Or(given...)
}

func (a *address) number(name string, most int) int {
	text := cmp.Or(a.single(name), "0")
	n, err := strconv.Atoi(text)
	if err != nil || n < 0 || n > most {
		a.fail("the %s %s is not a whole number from 0 to %d", name, fault.Quote(text), most)
	}
	return n
}

// search returns "" if there is none.
func (a *address) search() string {
	if a.allow.Search == nil {
		return ""
	}
	text := a.single(searchParameter)
	if utf8.RuneCountInString(text) > maxURLSearch {
		a.fail("the search is longer than the limit of %d characters", maxURLSearch)
	}
	if strings.TrimSpace(text) == "" {
		return ""
	}
	return text
}

func (a *address) where() Filter {
	var filters []Filter
	for _, field := range a.allow.Filter {
		if given := a.all(field); given != nil {
			filters = append(filters, Is(field, given...))
		}
	}
	if text := a.search(); text != "" {
		search := *a.allow.Search
		search.Text = text
		filters = append(filters, Match(search))
	}
	return And(filters...)
}

func (a *address) order() Order {
	var keys []string
	for _, given := range a.all(orderParameter) {
		// A plus that was not escaped arrives as a space.
		key := given
		if name, spaced := strings.CutPrefix(given, " "); spaced && !a.allow.allowsKey(given) {
			key = "+" + name
		}
		if !a.allow.allowsKey(key) {
			a.fail("the order %s is not allowed; there are %q", fault.Quote(given), a.allow.Order)
		}
		keys = append(keys, key)
	}
	if keys == nil {
		return a.allow.usualOrder(a.search() != "")
	}
	order := ParseOrder(keys...)
	if len(keys) > expr.MaxKeys || repeatsAField(seam.Open(order)) {
		a.fail("the order repeats a field, or has more than the limit of %d keys", expr.MaxKeys)
	}
	return order
}

func repeatsAField(order expr.Order) bool {
	for i, key := range order {
		if slices.ContainsFunc(order[:i], func(earlier expr.Key) bool { return earlier.Field == key.Field }) {
			return true
		}
	}
	return false
}

func (a *address) facets() []Facet {
	facets := slices.Clone(a.allow.Facets)
	for i := range facets {
		f := &facets[i]
		f.Chosen = slices.Clone(f.Chosen)
		if _, given := a.values[facetPrefix+f.Field]; given {
			f.Chosen = a.all(facetPrefix + f.Field)
		}
	}
	return facets
}
