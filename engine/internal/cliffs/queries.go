package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/shortlist/shortlist/engine"
)

// A query is an engine.Query with the text of its order, so that it can be printed.
type query struct {
	engine.Query
	order string
}

func (q query) String() string {
	return fmt.Sprintf("%s; order %s; offset %d, limit %d, total %t", q.Where, q.order, q.Offset, q.Limit, !q.SkipTotal)
}

// A domain is a field whose values are the numbers below size.
type domain struct {
	field string
	size  int
}

// A queryMaker generates random queries. The same seed gives the same queries.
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

// logUniform returns a random number below n, with every order of magnitude equally likely.
func (m *queryMaker) logUniform(n int) int { return int(math.Pow(float64(n+1), m.Float64())) - 1 }

// next returns a query of 1 to 8 conditions. Half of the queries have an offset of 0, and the rest a
// random offset within their matches.
func (m *queryMaker) next(ctx context.Context, view engine.View[int64]) (query, error) {
	var q query
	conditions := 1 + m.IntN(8)
	q.Where = m.filter(conditions, true)
	q.Limit = oneOf(m, 10, 20, 20, 100)
	q.SkipTotal = m.IntN(2) == 0
	orderKind := m.IntN(10)
	switch orderKind {
	case 0:
		q.order = "id"
	case 1:
		first, firstName := m.sortKey(oneOf(m, "locale", "active", "weekly", "discount"))
		second, secondName := m.sortKey(oneOf(m, "created", "price"))
		q.Order = first.Then(second)
		q.order = firstName + "," + secondName
	default:
		q.Order, q.order = m.sortKey(oneOf(m, m.scores...).field)
	}
	matches, err := view.Count(ctx, q.Where)
	q.Offset = oneOf(m, 0, 0, m.logUniform(matches), m.IntN(matches+1))
	return q, err
}

// sortKey returns an order by a field in a random direction, and the order's text.
func (m *queryMaker) sortKey(field string) (engine.Order, string) {
	ascending := m.IntN(2) == 0
	if ascending {
		return engine.Asc(field), field
	}
	return engine.Desc(field), "-" + field
}

// filter returns a tree with the given number of conditions. Five times in six its root is an AND if
// preferAnd is set, and an OR if not. The children of an AND prefer OR, and the reverse.
func (m *queryMaker) filter(conditions int, preferAnd bool) engine.Filter {
	if conditions == 1 {
		return m.condition()
	}
	and := preferAnd
	flip := m.IntN(6) == 0
	if flip {
		and = !and
	}
	var parts []engine.Filter
	for left := conditions; left > 0; {
		size := min(oneOf(m, 1, 1, 2, 3), left, conditions-1)
		part := m.filter(size, !and)
		negate := m.IntN(5) == 0
		if negate {
			part = engine.Not(part)
		}
		parts = append(parts, part)
		left -= size
	}
	if and {
		return engine.And(parts...)
	}
	return engine.Or(parts...)
}

// condition returns a test of a flag, of one or many values of a tag, or of a range of a score.
func (m *queryMaker) condition() engine.Filter {
	tag := oneOf(m, m.tags...)
	score := oneOf(m, m.scores...)
	conditionKind := m.IntN(10)
	switch conditionKind {
	case 0, 1:
		return engine.Is(oneOf(m, "active", "active", "archived", "hot"), m.IntN(4) > 0)
	case 2, 3, 4:
		return engine.Is(tag.field, m.logUniform(tag.size))
	case 5, 6:
		values := make([]int, 2+m.logUniform(min(tag.size/2, 10_000)))
		for i := range values {
			values[i] = m.IntN(tag.size)
		}
		return engine.Is(tag.field, values...)
	case 7:
		return engine.AtLeast(score.field, oneOf(m, m.IntN(score.size), score.size-m.logUniform(score.size)))
	case 8:
		return engine.AtMost(score.field, oneOf(m, m.IntN(score.size), m.logUniform(score.size)))
	}
	low := m.IntN(score.size)
	return engine.And(engine.AtLeast(score.field, low), engine.AtMost(score.field, low+m.logUniform(score.size)))
}
