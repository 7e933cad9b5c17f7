package measure_test

import (
	"maps"
	"slices"
	"strconv"

	"github.com/shortlist/shortlist/engine/measure"
)

// This file holds the plain model: a map of respondents and a set of links, searched on every use.
type model struct {
	people map[int]respondent
	links  map[measure.Link]bool
	known  map[string]bool // the dynamic names
}

// reach returns what a value covers through the links of some fields. The field "" links measures.
func (m *model) reach(from string, fields ...string) []string {
	found := []string{from}
	for i := 0; i < len(found); i++ {
		for l := range m.links {
			if !slices.Contains(fields, l.Field) {
				continue
			}
			if l.From == found[i] && !slices.Contains(found, l.To) {
				found = append(found, l.To)
			}
			if l.BothWays && l.To == found[i] && !slices.Contains(found, l.From) {
				found = append(found, l.From)
			}
		}
	}
	return found
}

// A question is a measure as the links have it.
type question struct {
	measures []string
	covers   map[string][]string // by value
	class    map[string][]string // by value: those that mean the same, with their name first
}

func (m *model) question(name string, harmonized bool) question {
	q := question{measures: []string{name}, covers: map[string][]string{}, class: map[string][]string{}}
	var linked []string
	if harmonized {
		q.measures = m.reach(name, "")
		linked = q.measures
	}
	for _, v := range values {
		q.covers[v] = m.reach(v, linked...)
	}
	second := func(v string) bool {
		return slices.ContainsFunc(slices.Collect(maps.Keys(m.links)), func(l measure.Link) bool {
			return l.BothWays && l.To == v && slices.Contains(linked, l.Field)
		})
	}
	for _, v := range values {
		class := slices.DeleteFunc(slices.Clone(values), func(w string) bool {
			return !slices.Contains(q.covers[v], w) || !slices.Contains(q.covers[w], v)
		})
		if i := slices.IndexFunc(class, func(w string) bool { return !second(w) }); i > 0 {
			class = slices.Concat(class[i:i+1], class[:i], class[i+1:])
		}
		q.class[v] = class
	}
	return q
}

// values are all that answers and links use, in natural order.
var values = func() (all []string) {
	for n := -2; n < 30; n++ {
		all = append(all, strconv.Itoa(n))
	}
	return append(all, "a", "b", "c")
}()

func (q question) given(r respondent) (answers []string) {
	for _, name := range q.measures {
		if answers = append(answers, r.Answers[name]...); name == "region" && r.Region != "" {
			answers = append(answers, r.Region)
		}
	}
	return answers
}

func (q question) is(r respondent, wanted ...string) bool {
	return slices.ContainsFunc(q.given(r), func(answer string) bool {
		return slices.ContainsFunc(wanted, func(v string) bool { return slices.Contains(q.covers[v], answer) })
	})
}

// lines returns the respondents who count for each line, and those who count for any.
func (q question) lines(people []respondent) (names []string, counted [][]respondent, base []respondent) {
	base = those(people, func(r respondent) bool { return len(q.given(r)) > 0 })
	byAnswer := map[string][]int{}
	for i, r := range base {
		for _, answer := range q.given(r) {
			byAnswer[answer] = append(byAnswer[answer], i)
		}
	}
	for _, v := range values {
		var places []int
		for _, answer := range q.covers[v] {
			places = append(places, byAnswer[answer]...)
		}
		if slices.Sort(places); q.class[v][0] == v && len(places) > 0 {
			var line []respondent
			for _, i := range slices.Compact(places) {
				line = append(line, base[i])
			}
			names, counted = append(names, v), append(counted, line)
		}
	}
	return names, counted, base
}

// number returns the number that an answer means, if any.
func (q question) number(answer string) (int, bool) {
	for _, v := range q.class[answer] {
		if n, err := strconv.Atoi(v); err == nil {
			return n, true
		}
	}
	return 0, false
}

func (q question) numeric(people []respondent) bool {
	return !slices.ContainsFunc(people, func(r respondent) bool {
		return slices.ContainsFunc(q.given(r), func(answer string) bool {
			_, isNumber := q.number(answer)
			return !isNumber
		})
	})
}

func those(people []respondent, pass func(respondent) bool) (passed []respondent) {
	for _, r := range people {
		if pass(r) {
			passed = append(passed, r)
		}
	}
	return passed
}

func (m *model) everyone() (people []respondent) {
	for _, id := range slices.Sorted(maps.Keys(m.people)) {
		people = append(people, m.people[id])
	}
	return people
}
