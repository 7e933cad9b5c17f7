package measure_test

import (
	"bytes"
	"errors"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/internal/seam"
	"github.com/shortlist/shortlist/engine/measure"
)

// A machine does the same to a database and to the model.
type machine struct {
	panel
	model
	*rand.Rand
	db   *engine.DB
	path string
	size int
}

func TestResultsAgreeWithModel(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		dir, err := os.MkdirTemp("", "measure")
		require.NoError(t, err)
		m := &machine{
			model: model{people: map[int]respondent{}, links: map[measure.Link]bool{}, known: map[string]bool{}},
			Rand:  rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)), path: filepath.Join(dir, "index.db"),
			size: rapid.SampledFrom([]int{6, 6, 60, 60, 300, 300, 300, 2500}).Draw(t, "size"),
		}
		m.open(t)
		defer func() { require.NoError(t, errors.Join(m.db.Close(), os.RemoveAll(dir))) }()
		steps := []func(*rapid.T){m.put, m.put, m.delete, m.link, m.link, m.link, m.unlink, m.rebuild, m.reopen}
		m.put(t)
		for range rapid.IntRange(1, 8).Draw(t, "rounds") {
			for range 3 {
				steps[rapid.IntRange(0, len(steps)-1).Draw(t, "step")](t)
			}
			m.checkScope(t)
			m.checkAnalysis(t)
			m.checkFind(t)
		}
	})
}

func (m *machine) open(t *rapid.T) {
	var err error
	m.db, err = engine.Open(m.path, engine.LossWindow(time.Hour))
	require.NoError(t, err)
	m.panel = newPanel(t, m.db)
}

func (m *machine) reopen(t *rapid.T) {
	var backup bytes.Buffer
	if m.IntN(2) == 0 {
		require.NoError(t, m.db.Backup(&backup))
	}
	require.NoError(t, m.db.Close())
	if backup.Len() > 0 {
		require.NoError(t, os.WriteFile(m.path, backup.Bytes(), 0o600))
	}
	m.open(t)
}

// value is mostly one of a few, so that links meet.
func (m *machine) value() string { return []string{"-2", "1", "2", "10", "a", "b", "c"}[m.IntN(7)] }

func (m *machine) respondents() (people []respondent) {
	for range 1 + m.IntN(m.size) {
		r := respondent{ID: m.IntN(m.size) - 2, Spend: m.IntN(100), Answers: map[string][]string{}}
		answer := func(name string, share float64, value string) {
			if m.Float64() < share {
				r.Answers[name], m.known[name] = append(r.Answers[name], value), true
			}
		}
		r.Weight = float64(min(m.IntN(20), 1)) * math.Exp(m.NormFloat64())
		if m.IntN(5) > 0 {
			r.Region = m.value()
		}
		answer("age", 0.9, values[m.IntN(32)]) // has a column, until someone gives two
		answer("age", 0.0002, "1")
		answer("scale", 0.7, strconv.Itoa(1+m.IntN(2)))
		answer("rare", 0.01, m.value())
		answer("word", 0.5, m.value())
		for range 3 {
			answer("picks", 0.3, m.value())
			answer("scores", 0.3, values[m.IntN(6)])
		}
		people, m.model.people[r.ID] = append(people, r), r
	}
	return people
}

func (m *machine) put(t *rapid.T) { require.NoError(t, m.panel.people.Put(m.respondents()...)) }

func (m *machine) rebuild(t *rapid.T) {
	clear(m.model.people)
	clear(m.known)
	require.NoError(t, m.panel.people.Rebuild(t.Context(), engine.Slice(m.respondents())))
}

func (m *machine) delete(t *rapid.T) {
	ids := m.Perm(m.size)[:m.IntN(m.size)]
	require.NoError(t, m.panel.people.Update(func(tx *engine.Tx[respondent, int]) error {
		for _, id := range ids {
			delete(m.model.people, id)
		}
		return tx.Delete(ids...)
	}))
}

func (m *machine) name() string {
	names := append(slices.Sorted(maps.Keys(m.known)), "region")
	return names[m.IntN(len(names))]
}

func (m *machine) link(t *rapid.T) {
	for field := m.name(); m.IntN(4) > 0; {
		l := measure.Link{Field: field, From: m.value(), To: m.value(), BothWays: m.IntN(2) == 0}
		if m.IntN(5) == 0 {
			l.Field, l.From, l.To = "", m.name(), m.name()
		}
		switch {
		case l.Field == "" && l.BothWays:
			require.NoError(t, m.EquateMeasures(l.From, l.To))
		case l.Field == "":
			require.NoError(t, m.IncludeMeasure(l.From, l.To))
		case l.BothWays:
			require.NoError(t, m.Equate(l.Field, l.From, l.To))
		default:
			require.NoError(t, m.Include(l.Field, l.From, l.To))
		}
		if l.BothWays {
			delete(m.links, measure.Link{Field: l.Field, From: l.To, To: l.From, BothWays: true})
		}
		if l.From != l.To {
			m.links[l] = true
		}
	}
}

func (m *machine) unlink(t *rapid.T) {
	links, err := m.Links()
	require.NoError(t, err)
	require.ElementsMatch(t, slices.Collect(maps.Keys(m.links)), links)
	if len(links) > 0 {
		l := links[m.IntN(len(links))]
		require.NoError(t, m.Unlink(l.Field, l.From, l.To))
		maps.DeleteFunc(m.links, func(other measure.Link, _ bool) bool {
			return other.Field == l.Field && (other.From == l.From && other.To == l.To || other.BothWays && other.From == l.To && other.To == l.From)
		})
	}
}

func (m *machine) filter(depth int, harmonized bool) (engine.Filter, func(respondent) bool) {
	name := m.name()
	q := m.question(name, harmonized)
	switch form := m.IntN(5 + 4*min(depth, 1)); {
	case form == 0:
		return engine.Has(name), func(r respondent) bool { return len(q.given(r)) > 0 }
	case form == 1:
		bound := m.IntN(100)
		return engine.Below("spend", bound), func(r respondent) bool { return r.Spend < bound }
	case form == 2 && q.numeric(m.everyone()):
		from := m.IntN(14)
		return engine.AtLeast(name, from-2), func(r respondent) bool { return q.is(r, values[from:32]...) }
	case form < 5:
		wanted := []string{m.value(), m.value(), m.value()}[m.IntN(3):]
		return engine.Is(name, wanted...), func(r respondent) bool { return q.is(r, wanted...) }
	}
	a, passesA := m.filter(depth-1, harmonized)
	b, passesB := m.filter(depth-1, harmonized)
	switch m.IntN(3) {
	case 0:
		return engine.And(a, b), func(r respondent) bool { return passesA(r) && passesB(r) }
	case 1:
		return engine.Or(a, b), func(r respondent) bool { return passesA(r) || passesB(r) }
	}
	return engine.Not(a), func(r respondent) bool { return !passesA(r) }
}

func countsOf(names []string, counted [][]respondent) []engine.ValueCount {
	counts := []engine.ValueCount{}
	for i, name := range names {
		counts = append(counts, engine.ValueCount{Value: name, Count: len(counted[i])})
	}
	return counts
}

func idsOf(people []respondent) []int {
	ids := []int{}
	for _, r := range people {
		ids = append(ids, r.ID)
	}
	return ids
}

func (m *machine) checkScope(t *rapid.T) {
	where, passes := m.filter(2, true)
	people := those(m.everyone(), passes)
	if m.IntN(4) == 0 {
		where, people = engine.And(), m.everyone()
	}
	name, by := m.name(), m.name()
	t.Logf("%s by %s where %s; %v", name, by, where, m.links)
	q, other := m.question(name, true), m.question(by, true)
	names, counted, base := q.lines(people)
	table, asked := crossOf(q, other, people), []engine.ValueCount{}
	for _, name := range slices.Sorted(maps.Keys(m.known)) {
		if _, _, base := m.question(name, true).lines(people); len(base) > 0 {
			asked = append(asked, engine.ValueCount{Value: name, Count: len(base)})
		}
	}
	numeric, mean := q.numeric(people), meanOf(q, base)

	for plan, store := range m.EachPlan() {
		scope := store.Scoped(where)
		ids, err := scope.IDs(t.Context())
		require.NoError(t, err, plan)
		require.Equal(t, idsOf(people), ids, plan)
		count, err := scope.Count(t.Context())
		require.NoError(t, err, plan)
		require.Equal(t, len(people), count, plan)

		d, err := scope.Distribution(t.Context(), name)
		require.NoError(t, err, plan)
		require.Equal(t, len(base), d.Base, plan)
		require.Equal(t, countsOf(names, counted), d.Counts, plan)
		for _, line := range d.Counts[:min(2, len(d.Counts))] {
			count, err := scope.Scoped(engine.Is(name, line.Value)).Count(t.Context())
			require.NoError(t, err, plan)
			require.Equal(t, line.Count, count, "a count equals filtering on it")
		}

		crossed, err := scope.Cross(t.Context(), name, by)
		require.NoError(t, err, plan)
		crossed.Sources = nil
		require.Equal(t, table, crossed, plan)

		measures, err := scope.Measures(t.Context())
		require.NoError(t, err, plan)
		require.Equal(t, asked, measures, plan)

		if average, err := scope.Mean(t.Context(), name); numeric {
			require.NoError(t, err, plan)
			require.Equal(t, len(base), average.Base, plan)
			require.InDelta(t, mean, average.Mean, 1e-9, plan)
		} else {
			require.ErrorContains(t, err, "is not a number", plan)
		}
	}
}

func crossOf(q, by question, people []respondent) measure.Table {
	both := those(people, func(r respondent) bool { return len(q.given(r)) > 0 && len(by.given(r)) > 0 })
	rows, inRows, _ := q.lines(both)
	columns, inColumns, _ := by.lines(both)
	table := measure.Table{Base: len(both), Rows: countsOf(rows, inRows), Columns: countsOf(columns, inColumns), Counts: [][]int{}}
	for _, line := range inRows {
		counts := make([]int, len(columns))
		names, counted, _ := by.lines(line)
		for i, name := range names {
			counts[slices.Index(columns, name)] = len(counted[i])
		}
		table.Counts = append(table.Counts, counts)
	}
	return table
}

func meanOf(q question, base []respondent) (mean float64) {
	for _, r := range base {
		numbers := map[int]bool{}
		for _, answer := range q.given(r) {
			n, _ := q.number(answer)
			numbers[n] = true
		}
		for n := range numbers {
			mean += float64(n) / float64(len(numbers)*len(base))
		}
	}
	return mean
}

// checkFind holds dynamic fields to the meaning of tags in a plain query, which no link touches.
func (m *machine) checkFind(t *rapid.T) {
	where, passes := m.filter(2, false)
	people, name := those(m.everyone(), passes), m.name()
	names, counted, _ := m.question(name, false).lines(people)
	facet := countsOf(names, counted)
	slices.SortStableFunc(facet, func(a, b engine.ValueCount) int { return b.Count - a.Count })
	slices.SortStableFunc(people, func(a, b respondent) int { return a.Spend - b.Spend })
	for plan, view := range seam.EachPlan(m.panel.people.View()) {
		q := engine.Query{Where: where, Order: engine.Asc("spend"), Limit: math.MaxInt, Facets: []engine.Facet{{Field: name}}}
		page, err := view.Find(t.Context(), q)
		require.NoError(t, err, plan)
		require.Equal(t, idsOf(people), page.IDs, plan)
		require.Equal(t, facet, page.Facets[name], plan)
		q.Limit, q.SkipTotal, q.Facets = 3, true, nil
		page, err = view.Find(t.Context(), q)
		require.NoError(t, err, plan)
		require.Equal(t, idsOf(people[:min(3, len(people))]), page.IDs, plan)
	}
}
