// Package hint guesses what was meant by a filter that fails or matches nothing. Its words are for people.
package hint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/shortlist/shortlist/engine/internal/expr"
	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/schema"
	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/engine/internal/value"
)

// UnknownField returns an error that says how to mend a filter, in which a condition names no field. It returns
// nil if the name is known, or if there is nothing better to say than which name is nearest.
func UnknownField(v *state.Version, whole, failed *expr.Filter) error {
	names := v.Names()
	conditions := whole.Conditions()
	at := slices.Index(conditions, failed)
	if at < 0 || failed.Field == "" || slices.Contains(names, failed.Field) {
		return nil
	}
	m := mistake{version: v, names: names, conditions: conditions, at: at}
	for _, guess := range []func() string{m.spacedName, m.lowerCaseKeyword, m.id, m.looseWords} {
		if advice := guess(); advice != "" {
			return fault.Query("unknown field %s; %.500s", fault.Quote(failed.Field), advice)
		}
	}
	return nil
}

// A mistake is a condition that names no field. Each method returns advice for one cause of that, or "".
type mistake struct {
	version    *state.Version
	names      []string
	conditions []*expr.Filter // of the whole filter
	at         int            // the index of the mistaken one
}

func (m mistake) failed() *expr.Filter { return m.conditions[m.at] }

// words returns the names that stand alone from the mistaken condition on, and the condition after them, if any.
func (m mistake) words() (words []string, next *expr.Filter) {
	for _, c := range m.conditions[m.at:] {
		if c.Op != expr.OpName {
			return words, c
		}
		words = append(words, c.Field)
	}
	return words, nil
}

func (m mistake) spacedName() string {
	words, next := m.words()
	if len(words) == 0 || next == nil {
		return ""
	}
	name, alike := schema.Nearest(strings.Join(append(words, next.Field), " "), m.names)
	if !alike || !strings.Contains(name, " ") {
		return ""
	}
	mended := *next
	mended.Field = name
	after := m
	after.at += len(words) + 1
	if rest, _ := after.words(); len(rest) > 0 && len(next.Values) == 1 && !slices.Contains(m.names, rest[0]) {
		mended.Values = withWords(next.Values[0], rest)
	}
	return "a name with spaces needs quotes, as in " + mended.String()
}

func withWords(start value.Value, words []string) []value.Value {
	return []value.Value{value.Of(start.String() + " " + strings.Join(words, " "))}
}

func (m mistake) lowerCaseKeyword() string {
	for _, c := range m.conditions {
		keyword := strings.ToUpper(c.Field)
		if c.Op == expr.OpName && slices.Contains([]string{"AND", "OR", "NOT"}, keyword) && !slices.Contains(m.names, c.Field) {
			advice := fmt.Sprintf("write %s in capitals to combine conditions", keyword)
			if words, _ := m.words(); len(words) > 1 {
				advice += m.orSearch()
			}
			return advice
		}
	}
	return ""
}

func (m mistake) orSearch() string {
	if search := m.search(); search != "" {
		return ", or " + search
	}
	return ""
}

func (m mistake) id() string {
	c := m.failed()
	if c.Op != expr.OpCompare || !strings.EqualFold(c.Field, "id") {
		return ""
	}
	if c.Relation != value.Equal {
		return "the items' own ids have no ranges, and are listed as in " + expr.IDs(c.Values).String()
	}
	return "for the items' own ids, write " + expr.IDs(c.Values).String()
}

// looseWords is for words that are not like any name. They may be the rest of a value, or be meant as a search.
func (m mistake) looseWords() string {
	words, _ := m.words()
	_, alike := schema.Nearest(m.failed().Field, m.names)
	phrase := len(words) > 1 && !slices.Contains(m.names, words[1])
	if len(words) == 0 || alike && !phrase {
		return ""
	}
	if m.at == 0 || !m.mayContinue(m.conditions[m.at-1]) {
		return m.search()
	}
	mended := *m.conditions[m.at-1]
	mended.Values = withWords(mended.Values[0], words)
	return "a value with spaces needs quotes, as in " + mended.String() + m.orSearch()
}

// mayContinue reports whether a condition's value may be only the first word of the one that was meant.
func (m mistake) mayContinue(c *expr.Filter) bool {
	f, err := m.version.Field(c.Field)
	if err != nil || len(c.Values) != 1 {
		return false
	}
	if f.Kind.Tagged {
		return unknownValue(f, c.Values[0]) != ""
	}
	return f.Kind.Searchable
}

// search says how to search for the loose words, if the collection has anything to search.
func (m mistake) search() string {
	words, _ := m.words()
	text := strings.Join(words, " ")
	var searchable []string
	for _, def := range m.version.Schema.Fields {
		if def.Kind.Ranked && text != "" {
			return "to search for words, write " + expr.Match(expr.Search{Text: text}).String()
		}
		if def.Kind.Searchable {
			searchable = append(searchable, def.Name)
		}
	}
	if text == "" || len(searchable) == 0 {
		return ""
	}
	name, _ := schema.Nearest("title", searchable)
	return "to search a text, write " + expr.Contains(name, value.Of(text)).String()
}
