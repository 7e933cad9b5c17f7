package measure_test

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/measure"
)

type respondent struct {
	ID      int
	Region  string
	Spend   int
	Weight  float64
	Answers map[string][]string
}

func respondentID(r respondent) int { return r.ID }

func (r respondent) answers() iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for _, name := range slices.Sorted(maps.Keys(r.Answers)) {
			for _, value := range r.Answers[name] {
				if !yield(name, value) {
					return
				}
			}
		}
	}
}

var (
	regionField  = engine.Tag("region", func(r respondent) string { return r.Region })
	spendField   = engine.Number("spend", func(r respondent) int { return r.Spend })
	weightField  = engine.Number("weight", func(r respondent) float64 { return r.Weight })
	answersField = engine.Dynamic("", respondent.answers)
)

// A panel is respondents with their store.
type panel struct {
	*measure.Store[int]
	people *engine.Collection[respondent, int]
}

func newPanel(t require.TestingT, db *engine.DB, fields ...engine.Field[respondent]) panel {
	if fields == nil {
		fields = []engine.Field[respondent]{regionField, spendField, weightField, answersField}
	}
	people, err := engine.Define(db, "people", respondentID, fields...)
	require.NoError(t, err)
	return panel{measure.New(people), people}
}

// saying returns a respondent from pairs such as "ease=7".
func saying(id int, pairs ...string) respondent {
	r := respondent{ID: id, Answers: map[string][]string{}}
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		r.Answers[name] = append(r.Answers[name], value)
	}
	return r
}

func holding(t *testing.T, people ...respondent) panel {
	p := newPanel(t, engine.OpenMemory())
	require.NoError(t, p.people.Put(people...))
	return p
}

func open(t *testing.T, path string, options ...engine.Option) *engine.DB {
	db, err := engine.Open(path, options...)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	return db
}

// tab writes a distribution as its base and counts.
func tab[K engine.ID](t *testing.T, scope measure.Scope[K], name string) string {
	t.Helper()
	d, err := scope.Distribution(t.Context(), name)
	require.NoError(t, err)
	return fmt.Sprint(d.Base, d.Counts)
}
