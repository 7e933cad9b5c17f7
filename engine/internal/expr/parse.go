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

// These names are reserved. They refer to a field only when they are written in quotes.
const (
	idName   = "@id"
	feedName = "@feed"
)

// topicsMark follows the reader of a feed of topics, as in @feed:communities,7,topics.
const topicsMark = "topics"

func isKeyword(word string) bool { return word == "AND" || word == "OR" || word == "NOT" }

func endsValue(r rune) bool { return r == ',' || r == '(' || r == ')' || unicode.IsSpace(r) }

func endsName(r rune) bool { return endsValue(r) || strings.ContainsRune(`:<>=~!"`, r) }

// Parse reads filter text:
//
//	filter    = [any]
//	any       = all {"OR" all}
//	all       = term {["AND"] term}
//	term      = "NOT" term | "(" filter ")" | search | condition
//	search    = ("*" | field {"," field}) "=~" value {"!" ("prefix" | "typos" | "any")}
//	field     = name ["^" weight]
//	condition = name [":" ("*" | "()" | area | value {"," value}) | (">=" | ">" | "<=" | "<" | "~") value]
//	area      = "within(" place "," number ("m" | "km" | "mi") ")" | "box(" place "," place ")"
//	place     = number "," number
//
// Every value is kept as text. The planner later converts it to the type of its field.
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

// A parser is a recursive-descent parser, with a method for each rule of the grammar. On an error it
// keeps the first message and drops the rest of the text, so every rule returns without checking for errors.
type parser struct {
	text string // the whole input
	rest string // the part not yet consumed
	err  error

	depth         int // of the recursion
	terms, values int // how many were read, for checking the limits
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

// expect consumes a token, and fails with the message if that does not come next.
func (p *parser) expect(token, message string) {
	if !p.at(token) {
		p.fail("%s", message)
		return
	}
	p.skip(token)
}

// at reports whether a token comes next, without consuming it.
func (p *parser) at(token string) bool { return strings.HasPrefix(p.rest, token) }

// skip consumes a token that is known to come next.
func (p *parser) skip(token string) { p.rest = p.rest[len(token):] }

// peekWord returns the text up to the first character for which ends is true, without consuming it.
func (p *parser) peekWord(ends func(rune) bool) string {
	if end := strings.IndexFunc(p.rest, ends); end >= 0 {
		return p.rest[:end]
	}
	return p.rest
}

// atKeyword reports whether the next word is the keyword.
func (p *parser) atKeyword(keyword string) bool { return p.peekWord(endsName) == keyword }

// atStar reports whether the next value is a bare *.
func (p *parser) atStar() bool { return p.at("*") && p.peekWord(endsValue) == "*" }

// atClose reports whether the text, or the present pair of brackets, ends here.
func (p *parser) atClose() bool { return p.rest == "" || p.rest[0] == ')' }

func (p *parser) filter() *Filter {
	p.skipSpace()
	if p.atClose() {
		return And()
	}
	parts := []*Filter{p.all()}
	for p.atKeyword("OR") {
		p.skip("OR")
		parts = append(parts, p.all())
	}
	return Or(parts...)
}

// all reads terms that are joined by AND or by spaces, and the space after them.
func (p *parser) all() *Filter {
	parts := []*Filter{p.term()}
	p.skipSpace()
	for !p.atClose() && !p.atKeyword("OR") {
		if p.atKeyword("AND") {
			p.skip("AND")
		}
		parts = append(parts, p.term())
		p.skipSpace()
	}
	return And(parts...)
}

func (p *parser) term() *Filter {
	// The filter's own depth is checked as it is built. This only bounds the recursion, with room
	// for the brackets that String adds.
	p.depth++
	defer func() { p.depth-- }()
	if p.depth > 2*MaxDepth {
		p.fail("nested deeper than the limit of %d", MaxDepth)
	}

	p.skipSpace()
	switch {
	case p.atKeyword("NOT"):
		p.skip("NOT")
		return Not(p.term())
	case p.at("("):
		p.skip("(")
		f := p.filter()
		p.expect(")", "expected a closing bracket")
		return f
	}

	p.terms++
	if p.terms > MaxConditions {
		p.fail("more than the limit of %d conditions", MaxConditions)
	}
	f := p.condition()
	next, _ := utf8.DecodeRuneInString(p.rest)
	separated := p.rest == "" || (endsValue(next) && next != ',')
	if !separated {
		p.fail("expected a space; compare with : > >= < <= or ~, and put quotes around unusual names and values")
	}
	return f
}

func (p *parser) condition() *Filter {
	if p.atSearch() {
		return p.search()
	}
	word := p.peekWord(endsName) // unlike name, this is empty if the name is in quotes
	if isKeyword(word) {
		p.fail("expected a condition")
	}
	name := p.atom("a condition", endsName)
	switch {
	case word == idName:
		p.expect(":", "expected a colon and a list of ids")
		return IDs(p.list())
	case word == feedName:
		return p.feed()
	case p.at(":"):
		p.skip(":")
		if p.atStar() {
			p.skip("*")
			return Has(name)
		}
		if p.atArea() {
			return p.area(name)
		}
		return Compare(name, value.Equal, p.list())
	}
	return p.comparison(name)
}

// feed reads what follows @feed.
func (p *parser) feed() *Filter {
	const usage = "expected a feed's name and a reader, as in @feed:friends,7"
	p.expect(":", usage)
	list := p.list()
	topics := len(list) == 3 && list[2].String() == topicsMark
	if len(list) != 2 && !topics {
		p.fail(usage)
		return Or()
	}
	return Feed(list[0].String(), list[1], topics)
}

// comparison reads the operator and value after a name. If there is no operator, it consumes nothing,
// and the name stands alone.
func (p *parser) comparison(name string) *Filter {
	afterName := p.rest
	p.skipSpace()
	// ">=" and "<=" are tried before their prefixes.
	for _, relation := range [...]value.Relation{value.AtLeast, value.Above, value.AtMost, value.Below} {
		if p.at(operators[relation]) {
			p.skip(operators[relation])
			p.skipSpace()
			return Compare(name, relation, []value.Value{p.value()})
		}
	}
	if p.at("~") {
		p.skip("~")
		p.skipSpace()
		return Contains(name, p.value())
	}
	p.rest = afterName
	return Name(name)
}

func (p *parser) list() []value.Value {
	if p.at("()") {
		p.skip("()")
		return nil
	}
	values := []value.Value{p.value()}
	for p.at(",") {
		p.skip(",")
		p.skipSpace()
		values = append(values, p.value())
	}
	return values
}

func (p *parser) value() value.Value {
	p.values++
	if p.values > MaxValues {
		p.fail("more than the limit of %d values", MaxValues)
	}
	if p.atStar() {
		p.fail(`* must stand alone after a colon; write "*" for the character`)
	}
	return value.Of(p.atom("a value", endsValue))
}

// atom reads a quoted string or a bare word. what names it in the error if there is neither.
func (p *parser) atom(what string, ends func(rune) bool) string {
	if !p.at(`"`) {
		word := p.peekWord(ends)
		if word == "" {
			p.fail("expected %s", what)
		}
		p.skip(word)
		return word
	}
	quoted, err := strconv.QuotedPrefix(p.rest)
	if err != nil {
		p.fail("the quoted text is not closed, or has a bad escape")
		return ""
	}
	p.skip(quoted)
	text, _ := strconv.Unquote(quoted) // QuotedPrefix has checked it
	return text
}
