package expr

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/value"
)

// These names are no field's, unless written in quotes.
const (
	idName   = "@id"
	feedName = "@feed"
)

func isKeyword(word string) bool { return word == "AND" || word == "OR" || word == "NOT" }

func endsValue(r rune) bool { return r == ',' || r == '(' || r == ')' || unicode.IsSpace(r) }

func endsName(r rune) bool { return endsValue(r) || strings.ContainsRune(`:<>=~!"`, r) }

// Parse reads filter text:
//
//	filter    = [any]
//	any       = all {"OR" all}
//	all       = term {["AND"] term}
//	term      = "NOT" term | "(" filter ")" | condition
//	condition = name [":" ("*" | "()" | value {"," value}) | (">=" | ">" | "<=" | "<" | "~") value]
//
// Values stay text, which the field that they meet reads as its own type.
func Parse(text string) (*Filter, error) {
	if len(text) > MaxText {
		return nil, fault.Query("the filter text is longer than the limit of %d bytes", MaxText)
	}
	p := parser{text: text, rest: text}
	f := p.filter()
	if p.rest != "" {
		p.fail("this bracket was never opened")
	}
	if p.err != nil {
		return nil, p.err
	}
	return f, f.Err
}

// A parser keeps its first error and then sees the end of the text, which unwinds every rule.
type parser struct {
	text, rest    string
	err           error
	depth         int
	terms, values int
}

func (p *parser) fail(format string, args ...any) {
	if p.err == nil {
		where := "at the end"
		if p.rest != "" {
			where = fmt.Sprintf("at %.20q", p.rest)
		}
		column := utf8.RuneCountInString(p.text[:len(p.text)-len(p.rest)]) + 1
		p.err = fault.Query("filter text, column %d, %s: %s", column, where, fmt.Sprintf(format, args...))
	}
	p.rest = ""
}

func (p *parser) skipSpace() { p.rest = strings.TrimLeftFunc(p.rest, unicode.IsSpace) }

func (p *parser) take(token string) (found bool) {
	p.rest, found = strings.CutPrefix(p.rest, token)
	return found
}

// word returns the coming run of characters, without taking it.
func (p *parser) word(ends func(rune) bool) string {
	if end := strings.IndexFunc(p.rest, ends); end >= 0 {
		return p.rest[:end]
	}
	return p.rest
}

func (p *parser) takeKeyword(keyword string) bool {
	p.skipSpace()
	return p.word(endsName) == keyword && p.take(keyword)
}

func (p *parser) atClose() bool {
	p.skipSpace()
	return p.rest == "" || p.rest[0] == ')'
}

func (p *parser) filter() *Filter {
	if p.atClose() {
		return And()
	}
	parts := []*Filter{p.all()}
	for p.takeKeyword("OR") {
		parts = append(parts, p.all())
	}
	return Or(parts...)
}

func (p *parser) all() *Filter {
	parts := []*Filter{p.term()}
	for !p.atClose() && p.word(endsName) != "OR" {
		p.takeKeyword("AND")
		parts = append(parts, p.term())
	}
	return And(parts...)
}

func (p *parser) term() *Filter {
	// The filter's own depth is checked as it is built. This only bounds the recursion, with room
	// for the brackets that String adds.
	if p.depth++; p.depth > 2*MaxDepth {
		p.fail("nested deeper than the limit of %d", MaxDepth)
	}
	defer func() { p.depth-- }()
	switch {
	case p.takeKeyword("NOT"):
		return Not(p.term())
	case p.take("("):
		f := p.filter()
		if !p.take(")") {
			p.fail("expected a closing bracket")
		}
		return f
	}
	if p.terms++; p.terms > MaxConditions {
		p.fail("more than the limit of %d conditions", MaxConditions)
	}
	f := p.condition()
	if next, _ := utf8.DecodeRuneInString(p.rest); p.rest != "" && (next == ',' || !endsValue(next)) {
		p.fail("expected a space; compare with : > >= < <= or ~, and put quotes around unusual names and values")
	}
	return f
}

func (p *parser) condition() *Filter {
	word := p.word(endsName)
	if isKeyword(word) {
		p.fail("expected a condition")
	}
	name := p.atom("a condition", endsName)
	switch {
	case word == idName:
		if !p.take(":") {
			p.fail("expected a colon and a list of ids")
		}
		return IDs(p.list())
	case word == feedName:
		if p.take(":") {
			if list := p.list(); len(list) == 2 {
				return Feed(list[0].String(), list[1])
			}
		}
		p.fail("expected a feed's name and a reader, as in @feed:friends,7")
		return Or()
	case p.take(":"):
		if p.word(endsValue) == "*" && p.take("*") {
			return Has(name)
		}
		return Compare(name, value.Equal, p.list())
	}
	afterName := p.rest
	p.skipSpace()
	for _, relation := range [...]value.Relation{value.AtLeast, value.Above, value.AtMost, value.Below} {
		if p.take(operators[relation]) {
			p.skipSpace()
			return Compare(name, relation, []value.Value{p.value()})
		}
	}
	if p.take("~") {
		p.skipSpace()
		return Contains(name, p.value())
	}
	p.rest = afterName
	return Name(name)
}

func (p *parser) list() []value.Value {
	if p.take("()") {
		return nil
	}
	values := []value.Value{p.value()}
	for p.take(",") {
		p.skipSpace()
		values = append(values, p.value())
	}
	return values
}

func (p *parser) value() value.Value {
	if p.values++; p.values > MaxValues {
		p.fail("more than the limit of %d values", MaxValues)
	}
	if strings.HasPrefix(p.rest, "*") && p.word(endsValue) == "*" {
		p.fail(`* must stand alone after a colon; write "*" for the character`)
	}
	return value.Of(p.atom("a value", endsValue))
}

// atom takes a quoted string or a bare word.
func (p *parser) atom(what string, ends func(rune) bool) string {
	if !strings.HasPrefix(p.rest, `"`) {
		word := p.word(ends)
		if word == "" {
			p.fail("expected %s", what)
		}
		p.take(word)
		return word
	}
	quoted, err := strconv.QuotedPrefix(p.rest)
	if err != nil {
		p.fail("the quoted text is not closed, or has a bad escape")
		return ""
	}
	p.take(quoted)
	text, _ := strconv.Unquote(quoted) // QuotedPrefix has checked it
	return text
}
