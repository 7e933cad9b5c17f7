package aggregate

import (
	"slices"

	"github.com/shortlist/shortlist/engine/internal/harmony"
	"github.com/shortlist/shortlist/engine/internal/match"
	"github.com/shortlist/shortlist/sorted"
)

// A Survey counts respondents by their answers to measures, following the links between those.
type Survey struct {
	Counter *Counter
	// Sources collects what the links bring in.
	Sources *harmony.Sources
}

// A category is one value of a distribution, with the stored answers that count for it.
type category struct {
	key     sorted.Key
	count   int
	answers []harmony.Answer
}

// Distribution counts a node's rows by their answers to a measure, in the order of tag values. base is
// how many gave any answer.
func (s Survey) Distribution(n *match.Node, m *harmony.Measure) (base int, counts []ValueCount) {
	categories, base := s.categorize(n, m)
	return base, s.report(m, categories)
}

// Answers returns the values of a distribution, and for each the stored answers that count for it.
func (s Survey) Answers(n *match.Node, m *harmony.Measure) (counts []ValueCount, answers map[string][]harmony.Answer) {
	categories, _ := s.categorize(n, m)
	answers = make(map[string][]harmony.Answer, len(categories))
	for _, c := range categories {
		answers[textOf(c.key)] = c.answers
	}
	return s.report(m, categories), answers
}

// report sorts categories by value, notes their sources, and returns them as counts.
func (s Survey) report(m *harmony.Measure, categories []category) []ValueCount {
	slices.SortFunc(categories, func(a, b category) int { return a.key.Compare(b.key) })
	counts := make([]ValueCount, len(categories))
	for i, c := range categories {
		counts[i] = ValueCount{Value: textOf(c.key), Count: c.count}
		s.Sources.Add(m, c.key, c.answers)
	}
	return counts
}

// categorize returns, in no order, the categories that count any of a node's rows. base is how many rows
// are in any.
func (s Survey) categorize(n *match.Node, m *harmony.Measure) (categories []category, base int) {
	answers, base := s.answers(n, m)
	categories = make([]category, 0, len(answers))
	if !m.Linked {
		for i, answer := range answers {
			categories = append(categories, category{key: answer.Key, count: answer.Count, answers: answers[i : i+1]})
		}
		return categories, base
	}

	add := func(key sorted.Key, answers []harmony.Answer) {
		count, exclusive := sumOf(answers)
		if !exclusive {
			count = match.CountBoth(n, m.AnyOf(n.Env(), answers))
		}
		if count > 0 {
			categories = append(categories, category{key: key, count: count, answers: answers})
		}
	}
	byValue := make(map[sorted.Key][]harmony.Answer, len(answers))
	for _, answer := range answers {
		byValue[answer.Key] = append(byValue[answer.Key], answer)
	}

	// Each class of linked values is one category, and so is each value that has no link.
	classes, err := m.Classes()
	n.Env().Fail(err)
	for _, class := range classes {
		var covered []harmony.Answer
		for _, key := range class.Covered {
			covered = append(covered, byValue[key]...)
		}
		add(class.Members[0], covered)
	}
	for key, alike := range byValue {
		if !m.Values.Has(key) {
			add(key, alike)
		}
	}
	return categories, base
}

// answers returns the stored answers to a measure that any of a node's rows gave, with their counts.
// base is how many rows gave any.
func (s Survey) answers(n *match.Node, m *harmony.Measure) (answers []harmony.Answer, base int) {
	for i := range m.Fields {
		f := &m.Fields[i]
		dictionary := &f.Tags().Postings().Values
		counts := s.Counter.count(n, f.Tags(), 0)
		answers = slices.Grow(answers, len(counts))
		for _, c := range counts {
			answers = append(answers, harmony.Answer{Field: f, Code: c.code, Key: dictionary.Key(c.code), Count: c.count})
		}
	}
	base, exclusive := sumOf(answers)
	if !exclusive {
		base = match.CountBoth(n, m.Answered(n.Env()))
	}
	return answers, base
}

// sumOf adds up the counts of some answers, and reports whether nobody can have given two of them.
func sumOf(answers []harmony.Answer) (sum int, exclusive bool) {
	oneField := true
	for _, answer := range answers {
		sum += answer.Count
		oneField = oneField && answer.Field == answers[0].Field
	}
	return sum, len(answers) <= 1 || oneField && !answers[0].Field.Tags().MultiValued()
}

// Base returns how many of a node's rows answered a measure.
func Base(n *match.Node, m *harmony.Measure) int {
	env := n.Env()
	if len(m.Fields) != 1 {
		return match.CountBoth(n, m.Answered(env))
	}
	b := env.Borrow()
	defer env.Release(b)
	return n.CountIn(m.Fields[0].Members(), b)
}
