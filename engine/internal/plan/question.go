package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/shortlist/shortlist/engine/internal/expr"
	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/harmony"
	"github.com/shortlist/shortlist/engine/internal/schema"
	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/sorted"
)

// A question is a field as harmonization sees it: with the measures that it draws on, and the links
// between the values of any of them.
type question struct {
	schema.Field
	fields  []*state.Field // of those measures that are known
	values  harmony.Web
	linked  bool
	classes []harmony.Class // made on demand
}

// A Source is an answer that a link has brought in, and what it was counted for.
type Source struct {
	Field, Value       string
	ForField, ForValue string
}

func (x *Run) question(name string) (*question, error) {
	def, defined := x.v.Schema.Definition(name)
	measures, names := harmony.OfMeasures(x.v), []string{name}
	if key := harmony.MeasureKey(name); defined && measures.Has(key) {
		for _, other := range measures.Covered(key, map[sorted.Key]bool{})[1:] {
			names = append(names, value.OfTag(other).String())
		}
	} else if _, err := x.v.Field(name); err != nil {
		return nil, err
	}
	q := &question{Field: def, values: harmony.OfValues(x.v, names...)}
	if !def.Kind.Tagged() && len(names) == 1 {
		q.values = nil // left from when it was a tag
	}
	q.linked = len(names) > 1 || len(q.values) > 0
	for _, name := range names {
		// A link outlives the answers of a measure, which then adds none.
		switch f, err := x.v.Lookup(name); {
		case err != nil:
			return nil, err
		case f == nil:
		case q.linked:
			if err := Linkable(def, f.Field); err != nil {
				return nil, err
			}
			fallthrough
		default:
			q.fields = append(q.fields, f)
		}
	}
	return q, nil
}

// Linkable reports why one measure cannot draw on another, if so.
func Linkable(measure, other schema.Field) error {
	for _, f := range [...]schema.Field{measure, other} {
		if !f.Kind.Tagged() {
			return fault.Query("%s is a %s field, and only tags, flags and dynamic fields have links", fault.Quote(f.Name), f.Kind)
		}
	}
	if measure.Fold != other.Fold {
		return fault.Query("%s cannot be linked to %s, since only one of them is folded", fault.Quote(measure.Name), fault.Quote(other.Name))
	}
	return nil
}

func (q *question) classify() (err error) {
	if q.classes == nil {
		q.classes, err = q.values.Classes()
	}
	return err
}

// synonyms returns the members of each linked value's class.
func (q *question) synonyms() (map[sorted.Key][]sorted.Key, error) {
	members, err := map[sorted.Key][]sorted.Key{}, q.classify()
	for _, c := range q.classes {
		for _, key := range c.Members {
			members[key] = c.Members
		}
	}
	return members, err
}

// answered returns the node for the rows that have any answer to a question.
func (x *Run) answered(q *question) *node {
	n := x.newNode(union)
	for _, f := range q.fields {
		x.allow(n, x.ofSet(f.Members()))
	}
	return x.finishUnion(n)
}

// harmonizedCondition returns the node for a condition that links bear on, and otherwise nil.
func (x *Run) harmonizedCondition(f *expr.Filter) (*node, error) {
	q, err := x.question(f.Field)
	if err != nil || !q.linked && len(q.fields) == 1 {
		return nil, err
	}
	var keys []sorted.Key
	switch {
	case f.Op == expr.OpHas:
		for _, field := range q.fields {
			if field.Name != q.Name {
				x.sources = append(x.sources, Source{Field: field.Name, ForField: q.Name})
			}
		}
		return x.answered(q), nil
	case f.Op == expr.OpName && q.Type == value.Bool:
		keys, err = x.appendKeys(nil, q.Field, setFlag)
	case f.Op != expr.OpCompare:
		return nil, nil // an error, which the plain condition words
	case f.Relation == value.Equal:
		keys, err = x.appendKeys(nil, q.Field, f.Values)
	default:
		keys, err = q.inRange(f.Relation, f.Values[0])
	}
	if err != nil {
		return nil, fault.Query("%s field %q: %w", q.Kind, f.Field, err)
	}
	return x.covering(q, keys), nil
}

// covering returns the node for the rows that have any answer that some values cover.
func (x *Run) covering(q *question, keys []sorted.Key) *node {
	seen := make(map[sorted.Key]bool, len(keys))
	for _, key := range keys {
		seen[key] = true
	}
	var answers []answer
	for i := 0; i < len(keys) && !x.stopped(); i++ {
		start := len(answers)
		for _, key := range q.values.Covered(keys[i], seen) {
			for _, f := range q.fields {
				if number, found := f.Tags.Values.Row(key); found {
					answers = append(answers, answer{field: f, number: number, key: key})
				}
			}
		}
		x.drawOn(q, keys[i], answers[start:])
	}
	return x.ofAnswers(q, answers)
}

// inRange returns the whole numbers, stored or linked, that stand in a relation to a bound. Any other
// stored value must mean the same as a whole number, or the range would silently leave it out.
func (q *question) inRange(relation value.Relation, bound value.Value) (keys []sorted.Key, err error) {
	span, err := value.WholeTags(relation, bound)
	synonyms, classErr := q.synonyms()
	if err = cmp.Or(err, classErr); err != nil {
		return nil, err
	}
	collect := func(values *sorted.Keys) {
		for _, number := range appendSpan(nil, values.Order(), span) {
			keys = append(keys, values.Key(number))
		}
	}
	for _, l := range q.values {
		collect(&l.Nodes)
	}
	for _, f := range q.fields {
		collect(&f.Tags.Values)
		for _, number := range appendSpan(nil, f.Tags.Values.Order(), value.WordTags()) {
			word := f.Tags.Values.Key(number)
			if !slices.ContainsFunc(synonyms[word], func(key sorted.Key) bool { return value.OfTag(key).Type != value.String }) {
				return nil, fmt.Errorf("a range needs whole numbers, and %s holds %s, which is equated with none", fault.Quote(f.Name), fault.Quote(value.OfTag(word).String()))
			}
		}
	}
	return keys, nil
}

// drawOn notes those of some answers that count for a value only through a link.
func (x *Run) drawOn(q *question, key sorted.Key, answers []answer) {
	for _, a := range answers {
		if a.key != key || a.field.Name != q.Name {
			x.sources = append(x.sources, Source{a.field.Name, value.OfTag(a.key).String(), q.Name, value.OfTag(key).String()})
		}
	}
}

// Sources returns what links have brought into the Run's results so far, in order.
func (x *Run) Sources() []Source {
	slices.SortFunc(x.sources, func(a, b Source) int {
		return cmp.Or(cmp.Compare(a.ForField, b.ForField), cmp.Compare(a.ForValue, b.ForValue), cmp.Compare(a.Field, b.Field), cmp.Compare(a.Value, b.Value))
	})
	x.sources = slices.Compact(x.sources)
	return x.sources
}
