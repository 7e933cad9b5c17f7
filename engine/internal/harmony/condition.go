package harmony

import (
	"fmt"
	"slices"

	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/engine/internal/expr"
	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/match"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/sorted"
)

// Condition returns the node for a condition on the measure, following its links, and adds to sources
// what those bring in. It returns nil if the plain condition on the measure's field should be used.
func (m *Measure) Condition(env *exec.Env, f *expr.Filter, sources *Sources) (*match.Node, error) {
	if !m.Linked && len(m.Fields) == 1 {
		return nil, nil
	}
	if f.Op == expr.OpHas {
		sources.addFields(m)
		return m.Answered(env), nil
	}

	var keys []sorted.Key
	var err error
	values, isEquality := m.EqualTo(f)
	switch {
	case isEquality:
		keys, err = m.AppendTagKeys(env, nil, values)
	case f.Op == expr.OpCompare:
		keys, err = m.inRange(f.Relation, f.Values[0])
	default:
		return nil, nil // no tag offers it, and the plain condition says so
	}
	if err != nil {
		return nil, err
	}
	return m.coveredBy(env, keys, sources), nil
}

// coveredBy returns the node for the rows that gave any answer that some values cover.
func (m *Measure) coveredBy(env *exec.Env, keys []sorted.Key, sources *Sources) *match.Node {
	working := len(keys) * exec.ValueBytes // A range may stand for any number of keys.
	defer env.Unreserve(working)
	if !env.Reserve(working) {
		return match.Nothing(env)
	}
	seen := make(map[sorted.Key]bool, len(keys))
	for _, key := range keys {
		seen[key] = true
	}
	var answers []Answer
	for _, asked := range keys {
		if env.Stopped() {
			break
		}
		start := len(answers)
		for _, key := range m.Values.covered(asked, seen) {
			answers = m.appendAnswers(answers, key)
		}
		sources.Add(m, asked, answers[start:])
	}
	return m.AnyOf(env, answers)
}

// appendAnswers appends an answer for each of the measure's fields that holds a value.
func (m *Measure) appendAnswers(answers []Answer, key sorted.Key) []Answer {
	for i := range m.Fields {
		f := &m.Fields[i]
		if code, found := f.Tags().Postings().Values.Row(key); found {
			answers = append(answers, Answer{Field: f, Code: code, Key: key})
		}
	}
	return answers
}

// inRange returns the whole numbers, stored or linked, that stand in a relation to a bound.
func (m *Measure) inRange(relation value.Relation, bound value.Value) ([]sorted.Key, error) {
	within, err := value.IntegerTags(relation, bound)
	if err != nil {
		return nil, err
	}
	if err := m.checkWholeNumbers(); err != nil {
		return nil, err
	}
	span := within.Span()
	var keys []sorted.Key
	for _, set := range m.Values {
		keys = appendKeys(keys, &set.Nodes, span)
	}
	for _, f := range m.Fields {
		keys = appendKeys(keys, &f.Tags().Postings().Values, span)
	}
	return keys, nil
}

// checkWholeNumbers fails unless every stored value is a whole number or means the same as one. A range
// would silently leave out any other.
func (m *Measure) checkWholeNumbers() error {
	synonyms, err := m.Synonyms()
	if err != nil {
		return err
	}
	isWhole := func(key sorted.Key) bool { return value.OfTag(key).Type != value.String }
	for _, f := range m.Fields {
		for _, word := range appendKeys(nil, &f.Tags().Postings().Values, value.TextTags()) {
			if !slices.ContainsFunc(synonyms[word], isWhole) {
				return fmt.Errorf("a range needs whole numbers, and %s holds %s, which is equated with none",
					fault.Quote(f.Name), fault.Quote(value.OfTag(word).String()))
			}
		}
	}
	return nil
}

// appendKeys appends the values in a span of a dictionary.
func appendKeys(keys []sorted.Key, dictionary *sorted.Keys, span sorted.Span) []sorted.Key {
	for _, code := range match.AppendSpan(nil, dictionary.Order(), span) {
		keys = append(keys, dictionary.Key(code))
	}
	return keys
}
