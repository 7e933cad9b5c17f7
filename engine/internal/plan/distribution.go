package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/shortlist/shortlist/engine/internal/expr"
	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/schema"
	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/sorted"
)

// An answer is one stored value of one measure, and how many in a scope gave it.
type answer struct {
	field  *state.Field
	number uint32
	key    sorted.Key
	count  int
}

// A line is one value of a distribution, with the answers that count for it.
type line struct {
	key     sorted.Key
	count   int
	answers []answer
}

// Distribution counts the matches by their answers to a measure, in the order of tag values. Base is
// how many gave any.
func (x *Run) Distribution(where *expr.Filter, measure string) (base int, counts []ValueCount, err error) {
	n, q := x.filter(where), x.measureNamed(measure)
	if x.err != nil {
		return 0, nil, x.err
	}
	lines, base := x.distribute(n, q)
	return base, x.report(q, lines), x.err
}

// measureNamed returns a question whose answers can be counted, or else fails the Run.
func (x *Run) measureNamed(name string) *question {
	q, err := x.question(name)
	if err == nil && !q.Kind.Tagged() {
		err = fault.Query("cannot count the answers to %s, a %s field: a measure is a tag, a flag or dynamic", fault.Quote(name), q.Kind)
	}
	x.fail(err)
	return q
}

// report returns lines as counts, and notes their sources.
func (x *Run) report(q *question, lines []line) []ValueCount {
	slices.SortFunc(lines, func(a, b line) int { return a.key.Compare(b.key) })
	counts := make([]ValueCount, len(lines))
	for i, l := range lines {
		counts[i] = ValueCount{value.OfTag(l.key).String(), l.count}
		x.drawOn(q, l.key, l.answers)
	}
	return counts
}

// given returns the answers to a question that any of a node's rows gave, and how many rows gave any.
func (x *Run) given(n *node, q *question) (answers []answer, base int) {
	for _, f := range q.fields {
		tallies := x.tally(n, &f.Tags, 0)
		answers = slices.Grow(answers, len(tallies))
		for _, t := range tallies {
			answers = append(answers, answer{f, t.number, f.Tags.Values.Key(t.number), t.count})
		}
	}
	base, exclusive := sumOf(answers)
	if !exclusive {
		base = x.countBoth(n, x.answered(q))
	}
	return answers, base
}

// sumOf adds up answers, and reports whether nobody can have given two of them.
func sumOf(answers []answer) (sum int, exclusive bool) {
	exclusive = true
	for i, a := range answers {
		sum, exclusive = sum+a.count, exclusive && (i == 0 || a.field == answers[0].field && !a.field.Tags.Many())
	}
	return sum, exclusive
}

func (x *Run) countBoth(n, other *node) int {
	both := x.both(n, other, true)
	count := x.count(both)
	if both != n {
		x.discard(both)
	}
	return count
}

// distribute returns the lines that count any of a node's rows, in no order, and how many rows are in any.
func (x *Run) distribute(n *node, q *question) (lines []line, base int) {
	answers, base := x.given(n, q)
	lines = make([]line, 0, len(answers))
	if !q.linked {
		for i, a := range answers {
			lines = append(lines, line{a.key, a.count, answers[i : i+1]})
		}
		return lines, base
	}

	byValue := make(map[sorted.Key][]answer, len(answers))
	for _, a := range answers {
		byValue[a.key] = append(byValue[a.key], a)
	}
	add := func(l line) {
		var exclusive bool
		if l.count, exclusive = sumOf(l.answers); !exclusive {
			l.count = x.countBoth(n, x.ofAnswers(q, l.answers))
		}
		if l.count > 0 {
			lines = append(lines, l)
		}
	}
	x.fail(q.classify())
	for _, c := range q.classes {
		l := line{key: c.Members[0]}
		for _, key := range c.Covered {
			l.answers = append(l.answers, byValue[key]...)
		}
		add(l)
	}
	for key, alike := range byValue {
		if !q.values.Has(key) {
			add(line{key: key, answers: alike})
		}
	}
	return lines, base
}

// ofAnswers returns the node for the rows that gave any of some answers to a question.
func (x *Run) ofAnswers(q *question, answers []answer) *node {
	n := x.newNode(union)
	for _, f := range q.fields {
		part := x.newTagged(&f.Tags)
		for _, a := range answers {
			if a.field == f {
				part.numbers = append(part.numbers, a.number)
			}
		}
		x.allow(n, x.finishTagged(part))
	}
	return x.finishUnion(n)
}

// Measures returns the names of the dynamic fields that any match has answered, each with its base.
func (x *Run) Measures(where *expr.Filter) (asked []ValueCount, err error) {
	n := x.filter(where)
	for _, f := range x.v.Fields {
		if f.Kind == schema.Dynamic && f.Unbuilt && x.v.Live.Len() > 0 {
			x.fail(fmt.Errorf("%w: the dynamic field %q is new or changed since the last rebuild", fault.ErrNotBuilt, f.Name))
		}
	}
	x.settle(n)
	b := x.borrow()
	for f := range x.v.Dynamic {
		q, err := x.question(f.Name)
		if x.fail(err); x.stopped() {
			break
		}
		var base int
		if len(q.fields) == 1 {
			base = x.countIn(n, f.Members(), b)
		} else {
			base = x.countBoth(n, x.answered(q))
		}
		if base > 0 {
			asked = append(asked, ValueCount{f.Name, base})
		}
	}
	slices.SortFunc(asked, func(a, b ValueCount) int { return cmp.Compare(a.Value, b.Value) })
	return asked, x.err
}
