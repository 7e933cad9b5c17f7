package expr

import (
	"slices"
	"strconv"
	"strings"

	"github.com/shortlist/shortlist/engine/internal/fault"
)

// These are the limits on a search.
const (
	MaxSearchBytes = 1 << 20
	MaxWeight      = 1e6
)

// A Search asks for words in some fields.
type Search struct {
	Text string
	// Fields are in order of name. With none, it is every field of words, each with a weight of 1.
	Fields             []Term
	Prefix, Typos, Any bool
}

// Match returns the filter for a search.
func Match(s Search) *Filter {
	if err := s.Check(); err != nil {
		return Invalid(err)
	}
	return leaf(&Filter{Op: OpMatch, Search: &s})
}

// Check refuses a search that is past a limit.
func (s *Search) Check() error {
	if len(s.Text) > MaxSearchBytes {
		return fault.Query("the search is longer than the limit of %d bytes", MaxSearchBytes)
	}
	for i, f := range s.Fields {
		if inRange := f.Weight >= 0 && f.Weight <= MaxWeight; !inRange {
			return fault.Query("the weight of %s is %v, and must be from 0 to %d", fault.Quote(f.Field), f.Weight, int(MaxWeight))
		}
		if i > 0 && f.Field == s.Fields[i-1].Field {
			return fault.Query("the search names %s twice", fault.Quote(f.Field))
		}
	}
	return nil
}

// The text form of a search is, for example, title^3,body=~"maple grove"!prefix!typos.
const (
	matchOperator = "=~"
	allFields     = "*"
)

type option struct {
	name string
	set  *bool
}

func (s *Search) options() []option {
	return []option{{"prefix", &s.Prefix}, {"typos", &s.Typos}, {"any", &s.Any}}
}

func (s *Search) write(text Writer) {
	if len(s.Fields) == 0 {
		text.WriteString(allFields)
	}
	for i, f := range s.Fields {
		if i > 0 {
			text.WriteString(",")
		}
		text.WriteString(quoteIf(isKeyword(f.Field) || f.Field == allFields, f.Field, endsSearchedName))
		if f.Weight != 1 {
			text.WriteString("^" + strconv.FormatFloat(f.Weight, 'g', -1, 64))
		}
	}
	text.WriteString(matchOperator + strconv.Quote(s.Text))
	for _, o := range s.options() {
		if *o.set {
			text.WriteString("!" + o.name)
		}
	}
}

func endsSearchedName(r rune) bool { return r == '^' || endsName(r) }

// atSearch reports whether a list of fields and the operator of a search come next.
func (p *parser) atSearch() bool {
	rest := p.rest
	for {
		if quoted, err := strconv.QuotedPrefix(rest); err == nil && rest[0] == '"' {
			rest = rest[len(quoted):]
		}
		rest = strings.TrimLeftFunc(rest, func(r rune) bool { return !endsName(r) })
		var more bool
		if rest, more = strings.CutPrefix(rest, ","); !more {
			return strings.HasPrefix(rest, matchOperator)
		}
	}
}

func (p *parser) search() *Filter {
	var s Search
	if p.at(allFields + matchOperator) {
		p.skip(allFields)
	} else {
		s.Fields = p.searchedFields()
	}
	p.expect(matchOperator, "expected "+matchOperator)
	s.Text = p.atom("the words to search for", func(r rune) bool { return r == '!' || endsValue(r) })
	for p.at("!") {
		p.skip("!")
		name := p.peekWord(endsName)
		options := s.options()
		i := slices.IndexFunc(options, func(o option) bool { return o.name == name })
		if i < 0 {
			p.fail("expected prefix, typos or any")
			break
		}
		p.skip(name)
		*options[i].set = true
	}
	return Match(s)
}

func (p *parser) searchedFields() (fields []Term) {
	for {
		f := Term{Field: p.atom("a field", endsSearchedName), Weight: 1}
		if p.at("^") {
			p.skip("^")
			var err error
			if f.Weight, err = strconv.ParseFloat(p.peekWord(endsName), 64); err != nil {
				p.fail("expected a weight")
			}
			p.skip(p.peekWord(endsName))
		}
		fields = append(fields, f)
		if !p.at(",") {
			slices.SortFunc(fields, func(a, b Term) int { return strings.Compare(a.Field, b.Field) })
			return fields
		}
		p.skip(",")
	}
}
