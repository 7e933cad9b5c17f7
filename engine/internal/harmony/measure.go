package harmony

import (
	"slices"

	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/link"
	"github.com/shortlist/shortlist/engine/internal/match"
	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/sorted"
)

// A Measure is a field as a survey sees it: with the other fields that it draws on, and the links
// between the values of any of them.
type Measure struct {
	field.Def
	// Fields are its own and those that it covers. A name that no item has any more is left out.
	Fields []field.Field
	// Values are the links between their values.
	Values Graph
	// Linked is set if any link bears on the measure.
	Linked bool

	classes []Class        // nil until they are asked for
	space   [1]field.Field // for Fields, of which there is usually one
}

// An Answer is one stored value of one of a measure's fields.
type Answer struct {
	Field *field.Field // one of the measure's
	Code  uint32       // in that field's dictionary
	Key   sorted.Key
	Count int // of the respondents who gave it, where they have been counted
}

// Resolve returns the measure with a name.
func Resolve(v *state.Version, name string) (*Measure, error) {
	def, defined := v.Schema.Definition(name)
	names := []string{name}
	measures := OfMeasures(v)
	if key := MeasureKey(name); defined && measures.Has(key) {
		for _, other := range measures.covered(key, map[sorted.Key]bool{})[1:] {
			names = append(names, value.OfTag(other).String())
		}
	} else if _, err := v.Field(name); err != nil {
		return nil, err
	}

	m := &Measure{Def: def}
	m.Fields = m.space[:0]
	// A field that is no longer a tag may still have links from when it was. They are ignored.
	if def.Kind.Tagged || len(names) > 1 {
		m.Values = ofValues(v, names)
	}
	m.Linked = len(names) > 1 || len(m.Values) > 0
	for _, name := range names {
		f, found, err := v.Lookup(name)
		if err != nil {
			return nil, err
		}
		if !found {
			continue
		}
		if m.Linked {
			if err := CheckLinkable(&m.Def, f.Def); err != nil {
				return nil, err
			}
		}
		m.Fields = append(m.Fields, f)
	}
	return m, nil
}

// CheckLinkable fails if one measure cannot draw on another.
func CheckLinkable(measure, other *field.Def) error {
	for _, def := range [...]*field.Def{measure, other} {
		if !def.Kind.Tagged {
			return fault.Query("%s is a %s field, and only tags, flags and dynamic fields have links", fault.Quote(def.Name), def.Kind)
		}
	}
	if measure.Fold != other.Fold {
		return fault.Query("%s cannot be linked to %s, since only one of them is folded", fault.Quote(measure.Name), fault.Quote(other.Name))
	}
	return nil
}

// Classes returns the class of every value of the measure that has a link, in no order.
func (m *Measure) Classes() ([]Class, error) {
	var err error
	if m.classes == nil {
		m.classes, err = m.Values.classes()
	}
	return m.classes, err
}

// Synonyms returns, for each value that has a link, the members of its class.
func (m *Measure) Synonyms() (map[sorted.Key][]sorted.Key, error) {
	classes, err := m.Classes()
	synonyms := map[sorted.Key][]sorted.Key{}
	for _, class := range classes {
		for _, key := range class.Members {
			synonyms[key] = class.Members
		}
	}
	return synonyms, err
}

// Covering returns the stored answers that count for any of some values.
func (m *Measure) Covering(keys ...sorted.Key) (answers []Answer) {
	seen := map[sorted.Key]bool{}
	for _, key := range keys {
		if seen[key] {
			continue
		}
		for _, covered := range m.Values.covered(key, seen) {
			for i := range m.Fields {
				f := &m.Fields[i]
				if code, found := f.Tags().Postings().Values.Row(covered); found {
					answers = append(answers, Answer{Field: f, Code: code, Key: covered})
				}
			}
		}
	}
	return answers
}

// Exclusive reports whether no respondent can count for two of the measure's values.
func (m *Measure) Exclusive() bool {
	includes := func(set *link.Set) bool { return !set.Kind.BothWays() }
	return len(m.Fields) == 1 && !m.Fields[0].Tags().MultiValued() && !slices.ContainsFunc(m.Values, includes)
}

// Answered returns the node for the rows that gave any answer.
func (m *Measure) Answered(env *exec.Env) *match.Node {
	or := match.NewOr(env)
	for _, f := range m.Fields {
		or.Add(match.OfSet(env, f.Members()))
	}
	return or.Node()
}

// AnyOf returns the node for the rows that gave any of some answers.
func (m *Measure) AnyOf(env *exec.Env, answers []Answer) *match.Node {
	codes := env.Borrow()
	defer env.Release(codes)
	or := match.NewOr(env)
	for i := range m.Fields {
		f := &m.Fields[i]
		codes.Rows = codes.Rows[:0]
		for _, answer := range answers {
			if answer.Field == f {
				codes.Rows = append(codes.Rows, answer.Code)
			}
		}
		or.Add(f.Tags().AnyOf(env, codes.Rows))
	}
	return or.Node()
}
