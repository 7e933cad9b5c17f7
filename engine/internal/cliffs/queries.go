package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/shortlist/shortlist/engine"
)

// A question is a query that can be printed.
type question struct {
	engine.Query
	order string
}

func (q question) String() string {
	return fmt.Sprintf("%s; order %s; offset %d, limit %d, total %t", q.Where, q.order, q.Offset, q.Limit, !q.SkipTotal)
}

// A domain is a field whose values are the numbers below size.
type domain struct {
	field string
	size  int
}

type queryMaker struct {
	*rand.Rand
	tags, scores []domain
}

func newQueryMaker(items int, seed uint64) *queryMaker {
	return &queryMaker{
		Rand:   rand.New(rand.NewPCG(seed, 2)),
		tags:   []domain{{"locale", 12}, {"country", 60}, {"campaign", 2000}, {"author", items / 10}, {"tier", 20}, {"month", 60}, {"labels", 200}},
		scores: []domain{{"weekly", 1000}, {"created", items}, {"updated", items}, {"price", prices}, {"margin", prices}, {"discount", 100}},
	}
}

func oneOf[T any](m *queryMaker, choices ...T) T { return choices[m.IntN(len(choices))] }

// magnitude returns a number below n whose every order of magnitude is as likely.
func (m *queryMaker) magnitude(n int) int { return int(math.Pow(float64(n+1), m.Float64())) - 1 }

// next draws a query of 1 to 8 conditions. Half start at the top, and the rest at any depth among the matches.
func (m *queryMaker) next(ctx context.Context, view engine.View[int64]) (question, error) {
	q := question{Query: engine.Query{Where: m.filter(1+m.IntN(8), true), Limit: oneOf(m, 10, 20, 20, 100), SkipTotal: m.IntN(2) == 0}}
	switch m.IntN(10) {
	case 0:
		q.order = "id"
	case 1:
		first, firstName := m.key(oneOf(m, "locale", "active", "weekly", "discount"))
		second, secondName := m.key(oneOf(m, "created", "price"))
		q.Order, q.order = first.Then(second), firstName+","+secondName
	default:
		q.Order, q.order = m.key(oneOf(m, m.scores...).field)
	}
	matches, err := view.Count(ctx, q.Where)
	q.Offset = oneOf(m, 0, 0, m.magnitude(matches), m.IntN(matches+1))
	return q, err
}

func (m *queryMaker) key(field string) (engine.Order, string) {
	if m.IntN(2) == 0 {
		return engine.Asc(field), field
	}
	return engine.Desc(field), "-" + field
}

// filter returns so many conditions, mostly ANDed at the top and ORed within that.
func (m *queryMaker) filter(conditions int, top bool) engine.Filter {
	if conditions == 1 {
		return m.condition()
	}
	and := top == (m.IntN(6) > 0)
	var parts []engine.Filter
	for left := conditions; left > 0; {
		size := min(oneOf(m, 1, 1, 2, 3), left, conditions-1)
		part := m.filter(size, !and)
		if m.IntN(5) == 0 {
			part = engine.Not(part)
		}
		parts, left = append(parts, part), left-size
	}
	if and {
		return engine.And(parts...)
	}
	return engine.Or(parts...)
}

func (m *queryMaker) condition() engine.Filter {
	tag, score := oneOf(m, m.tags...), oneOf(m, m.scores...)
	switch m.IntN(10) {
	case 0, 1:
		return engine.Is(oneOf(m, "active", "active", "archived", "hot"), m.IntN(4) > 0)
	case 2, 3, 4:
		return engine.Is(tag.field, m.magnitude(tag.size))
	case 5, 6:
		values := make([]int, 2+m.magnitude(min(tag.size/2, 10_000)))
		for i := range values {
			values[i] = m.IntN(tag.size)
		}
		return engine.Is(tag.field, values...)
	case 7:
		return engine.AtLeast(score.field, oneOf(m, m.IntN(score.size), score.size-m.magnitude(score.size)))
	case 8:
		return engine.AtMost(score.field, oneOf(m, m.IntN(score.size), m.magnitude(score.size)))
	}
	low := m.IntN(score.size)
	return engine.And(engine.AtLeast(score.field, low), engine.AtMost(score.field, low+m.magnitude(score.size)))
}
