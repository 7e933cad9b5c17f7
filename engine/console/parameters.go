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

// parameters are a request's query string. Reading one removes it, so those left at the end are unknown
// to the route. The first error waits for finish. Lists repeat their parameter, because a name or a
// value may hold any separator.
type parameters struct {
	unread url.Values
	known  []string
	err    error
}

func parseParameters(raw string) *parameters {
	values, err := url.ParseQuery(raw)
	if err != nil {
		err = fault.Query("the parameters cannot be read: %w", err)
	}
	return &parameters{unread: values, err: err}
}

func (p *parameters) fail(format string, args ...any) {
	p.err = cmp.Or(p.err, fault.Query(format, args...))
}

func (p *parameters) all(name string) []string {
	values := p.unread[name]
	delete(p.unread, name)
	p.known = append(p.known, name)
	return values
}

// one returns "" for a parameter that is absent.
func (p *parameters) one(name string) string {
	values := p.all(name)
	if len(values) > 1 {
		p.fail("the parameter %q is given %d times, and takes one value", name, len(values))
	}
	return cmp.Or(values...)
}

func (p *parameters) number(name string, absent, least, most int) int {
	text := p.one(name)
	if text == "" {
		return absent
	}
	n, err := strconv.Atoi(text)
	if err != nil || n < least || n > most {
		p.fail("the parameter %q is %s, and takes a whole number from %d to %d", name, fault.Quote(text), least, most)
		return absent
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

func (p *parameters) where() engine.Filter {
	where, err := engine.Parse(p.one("where"))
	p.err = cmp.Or(p.err, err)
	return where
}

func (p *parameters) order() engine.Order {
	return engine.ParseOrder(p.all("order")...)
}

func (p *parameters) finish() error {
	if len(p.unread) > 0 {
		unknown := slices.Min(slices.Collect(maps.Keys(p.unread)))
		p.fail("unknown parameter %s; this route takes %s", fault.Quote(unknown), cmp.Or(strings.Join(p.known, ", "), "none"))
	}
	return p.err
}
