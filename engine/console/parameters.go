package console

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/internal/fault"
)

// parameters reads a request's query string. Reading a parameter removes it, so any that remain at
// the end are unknown to the route. The methods return no errors: the first one is kept, and finish
// returns it. A list is given by repeating its parameter, because a name or a value may contain any
// separator.
type parameters struct {
	unread url.Values
	known  []string // the names read so far, in order, for the message about an unknown one
	err    error

	search engine.Search // set by where
}

func parseParameters(raw string) *parameters {
	values, err := url.ParseQuery(raw)
	if err != nil {
		err = fault.Query("the parameters cannot be read: %w", err)
	}
	return &parameters{unread: values, err: err}
}

// keepError records an error, unless there was an earlier one.
func (p *parameters) keepError(err error) {
	if p.err == nil {
		p.err = err
	}
}

func (p *parameters) fail(format string, args ...any) {
	p.keepError(fault.Query(format, args...))
}

func (p *parameters) all(name string) []string {
	values := p.unread[name]
	delete(p.unread, name)
	p.known = append(p.known, name)
	return values
}

// one returns the value of a parameter that cannot repeat, or "" if it is absent.
func (p *parameters) one(name string) string {
	values := p.all(name)
	if len(values) > 1 {
		p.fail("the parameter %q is given %d times, and takes one value", name, len(values))
	}
	return cmp.Or(values...)
}

// number returns an integer parameter from least to most, or the fallback if it is absent or invalid.
func (p *parameters) number(name string, fallback, least, most int) int {
	text := p.one(name)
	if text == "" {
		return fallback
	}
	n, err := strconv.Atoi(text)
	if err != nil || n < least || n > most {
		p.fail("the parameter %q is %s, and takes a whole number from %d to %d", name, fault.Quote(text), least, most)
		return fallback
	}
	return n
}

// byField returns the parameters named prefix + FIELD.
func (p *parameters) byField(prefix string) map[string][]string {
	found := map[string][]string{}
	for name, values := range p.unread {
		if field, has := strings.CutPrefix(name, prefix); has {
			found[field] = values
			delete(p.unread, name)
		}
	}
	p.known = append(p.known, prefix+"FIELD")
	return found
}

// where returns the filter, narrowed by any search.
func (p *parameters) where() engine.Filter {
	where, err := engine.Parse(p.one("where"))
	p.keepError(err)
	p.search = engine.Search{Text: p.one("search"), Prefix: true, Typos: true}
	if p.search.Text == "" {
		return where
	}
	return engine.And(where, engine.Match(p.search))
}

func (p *parameters) order() engine.Order {
	return engine.ParseOrder(p.all("order")...)
}

// finish returns the first error, or else an error for a parameter that was never read.
func (p *parameters) finish() error {
	if len(p.unread) > 0 {
		unknown := slices.Min(slices.Collect(maps.Keys(p.unread)))
		known := cmp.Or(strings.Join(p.known, ", "), "none")
		p.fail("unknown parameter %s; this route takes %s", fault.Quote(unknown), known)
	}
	return p.err
}
