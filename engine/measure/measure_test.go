package measure_test

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/measure"
)

func TestSynonymsAreCountedOnce(t *testing.T) {
	p := holding(t, saying(1, "seat=sofa"), saying(2, "seat=sofa", "seat=couch"), saying(3, "seat=couch"), saying(4, "seat=settee"))
	require.NoError(t, p.Include("seat", "sofa", "couch"))
	require.NoError(t, p.Include("seat", "couch", "settee"))
	assert.Equal(t, "4 [{couch 3} {settee 1} {sofa 4}]", tab(t, p.Scoped(), "seat"))
	require.NoError(t, p.Include("seat", "settee", "sofa"))
	assert.Equal(t, "4 [{couch 4}]", tab(t, p.Scoped(), "seat"))
	require.NoError(t, p.Unlink("seat", "sofa", "couch"))
	assert.Equal(t, "4 [{couch 4} {settee 3} {sofa 2}]", tab(t, p.Scoped(), "seat"))
	assert.ErrorIs(t, p.Unlink("seat", "sofa", "couch"), engine.ErrNotFound)

	count, err := p.people.Count(t.Context(), engine.Is("seat", "couch"))
	require.NoError(t, err)
	assert.Equal(t, 2, count, "Find follows no link")
}

func TestResultsSayWhatTheyDrewOn(t *testing.T) {
	p := holding(t, saying(1, "land=UK", "q2=yes"), saying(2, "land=Wales", "q1=oui"), saying(3, "land=France", "q1=si"))
	require.NoError(t, errors.Join(p.Include("land", "UK", "Wales", "Scotland"), p.IncludeMeasure("q2", "q1"), p.Equate("q1", "yes", "oui", "si")))
	scope := p.Scoped(engine.Is("land", "UK"))
	want := []measure.Source{
		{Field: "land", Value: "Wales", ForField: "land", ForValue: "UK"}, {Field: "q1", Value: "oui", ForField: "q2", ForValue: "yes"},
	}
	d, err := scope.Distribution(t.Context(), "q2")
	require.NoError(t, err)
	assert.Equal(t, measure.Distribution{Base: 2, Counts: []engine.ValueCount{{Value: "yes", Count: 2}}, Sources: want}, d)
	table, err := p.Scoped(engine.Is("land", "UK")).Cross(t.Context(), "q2", "q2")
	require.NoError(t, err)
	assert.Equal(t, want, table.Sources)
	sources, err := scope.Scoped(engine.Has("q2")).Sources(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []measure.Source{want[0], {Field: "q1", ForField: "q2"}}, sources)
	assert.Equal(t, "2 [{yes 2}]", tab(t, p.Scoped(), "q1"), "q1 does not count q2")
}

func TestCompareAlignsItsLines(t *testing.T) {
	p := holding(t, saying(1, "brand=a", "ease=10"), saying(2, "brand=b", "ease=2"), saying(3, "brand=b", "ease=9"))
	c, err := p.Scoped(engine.Is("brand", "a")).Compare(t.Context(), "ease", engine.Is("brand", "b"))
	require.NoError(t, err)
	assert.Equal(t, "{{1 [{2 0} {9 0} {10 1}] []} {2 [{2 1} {9 1} {10 0}] []}}", fmt.Sprint(c))
}

func TestLinesComeInNaturalOrder(t *testing.T) {
	want := []string{"-10", "-2", "0", "0.25", "0.5", "2", "10 or younger", "12", "500", "1,000 or more", "$9,999", "$10,000", "apple", "Éclair", "q2", "Q10", "zebra"}
	r := saying(1)
	r.Answers["all"] = want
	d, err := holding(t, r).Scoped().Distribution(t.Context(), "all")
	require.NoError(t, err)
	for i, line := range d.Counts {
		assert.Equal(t, want[i], line.Value)
	}
	assert.Len(t, d.Counts, len(want))
}

func TestMeansAndRangesNeedNumbers(t *testing.T) {
	ctx, p := t.Context(), holding(t, saying(1, "age=12"), saying(2, "age=10 or younger"), saying(3, "stars=4.5"), saying(4, "odd=NaN"))
	_, err := p.Scoped().Mean(ctx, "age")
	assert.ErrorIs(t, err, engine.ErrQuery)
	assert.ErrorContains(t, err, `"10 or younger" is not a number`)
	_, err = p.Scoped().Mean(ctx, "odd")
	assert.ErrorContains(t, err, `"NaN" is not a number`)
	_, err = p.Scoped(engine.AtMost("age", 11)).Count(ctx)
	assert.ErrorContains(t, err, `"10 or younger"`)

	require.NoError(t, p.Equate("age", "10 or younger", "10"))
	ids, err := p.Scoped(engine.AtMost("age", 11)).IDs(ctx)
	require.NoError(t, err)
	assert.Equal(t, []int{2}, ids)
	for name, want := range map[string]string{"age": "2 11", "stars": "1 4.5", "spend": "4 0"} {
		a, err := p.Scoped().Mean(ctx, name)
		require.NoError(t, err)
		assert.Equal(t, want, fmt.Sprint(a.Base, a.Mean))
		a, err = p.Scoped(engine.None()).Mean(ctx, name)
		require.NoError(t, err)
		assert.Zero(t, a)
	}
	assert.Equal(t, "0 []", tab(t, p.Scoped(engine.None()), "age"))
}

func TestBadInputNamesItsCause(t *testing.T) {
	ctx, p := t.Context(), newPanel(t, engine.OpenMemory(), regionField.Fold(), spendField, answersField)
	require.NoError(t, p.IncludeMeasure("later", "sooner"), "links may come before the items")
	require.NoError(t, p.people.Put(saying(1, "ease_of_use=7")))
	_, unknown := p.Scoped().Distribution(ctx, "ease_of_sue")
	_, number := p.Scoped().Cross(ctx, "ease_of_use", "spend")
	_, scope := p.Scoped(engine.Is("regoin", "x")).Measures(ctx)
	_, order := p.people.Find(ctx, engine.Query{Order: engine.Asc("ease_of_use")})
	for _, c := range []struct {
		err   error
		cause string
	}{
		{unknown, `unknown field "ease_of_sue"; the nearest is "ease_of_use"`},
		{number, `"spend", a number field`},
		{scope, `the nearest is "region"`},
		{order, "may have several values"},
		{p.Equate("ease", "a", "b"), `unknown field "ease"`},
		{p.Equate("", "a", "b"), `unknown field ""`},
		{p.Equate("spend", "1", "2"), "only tags, flags and dynamic fields have links"},
		{p.Equate("region", "a", "b", " "), "is empty"},
		{p.Equate("region", "a"), "nothing to link"},
		{p.Include("region", "a", strings.Repeat("x", 11*4096+1)), "longer than the limit"},
		{p.IncludeMeasure("ease_of_use", "eas"), `unknown field "eas"`},
		{p.EquateMeasures("ease_of_use", "region"), "only one of them is folded"},
	} {
		assert.ErrorIs(t, c.err, engine.ErrQuery)
		assert.ErrorContains(t, c.err, c.cause)
	}
	links, err := p.Links()
	require.NoError(t, err)
	assert.Equal(t, []measure.Link{{From: "later", To: "sooner"}}, links)
	assert.Equal(t, "0 []", tab(t, p.Scoped(), "later"))

	cancelled, cancel := context.WithCancel(ctx)
	cancel()
	_, err = p.Scoped().Distribution(cancelled, "region")
	assert.ErrorIs(t, err, context.Canceled)
	_, err = measure.Scope[int]{}.Count(ctx)
	assert.ErrorContains(t, err, "no collection")
	assert.ErrorContains(t, measure.New[respondent, int](nil).Equate("a", "b", "c"), "no collection")
}

func TestResultsPastTheirLimitsAreRefused(t *testing.T) {
	p, chain := newPanel(t, engine.OpenMemory()), saying(0)
	for n := range 1500 {
		chain.Answers["n"] = append(chain.Answers["n"], strconv.Itoa(n))
		require.NoError(t, p.Include("region", strconv.Itoa(n), strconv.Itoa(n+1)))
	}
	require.NoError(t, p.people.Put(chain))
	_, err := p.Scoped().Cross(t.Context(), "n", "n")
	assert.ErrorContains(t, err, "limit of 1000000 cells")
	_, err = p.Scoped().Distribution(t.Context(), "region")
	assert.ErrorContains(t, err, "cover more than the limit")
}

func TestLinksFollowAChangedDefinition(t *testing.T) {
	path, people := filepath.Join(t.TempDir(), "index.db"), []respondent{saying(1, "q=Fox"), saying(2, "q=VIXEN")}
	db := open(t, path)
	p := newPanel(t, db)
	require.NoError(t, errors.Join(p.people.Put(people...), p.Equate("q", "FOX", "Vixen"), p.Equate("region", "a", "b"), db.Close()))

	db = open(t, path)
	p = newPanel(t, db, answersField.Fold())
	_, err := p.Scoped().Distribution(t.Context(), "q")
	require.ErrorIs(t, err, engine.ErrNotBuilt)
	_, err = p.Scoped().Measures(t.Context())
	require.ErrorIs(t, err, engine.ErrNotBuilt)
	require.NoError(t, p.people.Rebuild(t.Context(), engine.Slice(people)))
	assert.Equal(t, "2 [{fox 2}]", tab(t, p.Scoped(), "q"))
	require.NoError(t, errors.Join(p.Unlink("region", "b", "a"), db.Close()))

	db = open(t, path)
	untyped, err := measure.Named(db, "people")
	require.NoError(t, err)
	require.NoError(t, errors.Join(untyped.Equate("q", "Vixen", "Fox"), db.Close()))
	assert.ErrorIs(t, untyped.Equate("q", "a", "b"), engine.ErrClosed)

	db = open(t, path, engine.ReadOnly())
	untyped, err = measure.Named(db, "people")
	require.NoError(t, err)
	assert.Equal(t, "2 [{vixen 2}]", tab(t, untyped.Scoped(), "q"))
	assert.ErrorContains(t, untyped.Equate("q", "a", "b"), "read-only")
	assert.Equal(t, 1, db.Stats().Collections[0].Links)
}

func TestDynamicNames(t *testing.T) {
	path := filepath.Join(t.TempDir(), "index.db")
	db := open(t, path)
	_, err := engine.Define(db, "twice", respondentID, answersField, answersField)
	require.ErrorContains(t, err, `two dynamic fields have the prefix ""`)
	fields := []engine.Field[respondent]{regionField, answersField, engine.Dynamic("n.", func(r respondent) iter.Seq2[string, int] {
		if r.Spend == 0 {
			return nil
		}
		return maps.All(map[string]int{"spend": r.Spend})
	})}
	p := newPanel(t, db, fields...)
	for cause, r := range map[string]respondent{
		`the name "region" belongs to the tag field`:       saying(1, "region=x"),
		`the name "n.x" belongs to the dynamic field "n."`: saying(1, "n.x=x"),
		"the name is empty":                                saying(1, "=x"),
		`under "q": the value`:                             saying(1, "q="+strings.Repeat("x", 5000)),
	} {
		assert.ErrorContains(t, p.people.Put(saying(2, "fine=1"), r), cause)
	}
	flood := []respondent{saying(1), saying(2)}
	for n := range 100_001 {
		flood[n%2].Answers[strconv.Itoa(n)] = []string{"x"}
	}
	assert.ErrorContains(t, p.people.Put(flood...), "limit of 100000 names")
	assert.ErrorContains(t, p.people.Rebuild(t.Context(), engine.Slice(flood)), "limit of 100000 names")

	require.NoError(t, errors.Join(p.people.Put(saying(1, "gone=1", "blank="), respondent{ID: 2, Spend: 7}), p.people.Delete(1), db.Close()))
	p = newPanel(t, open(t, path), fields...)
	assert.Equal(t, "1 [{7 1}]", tab(t, p.Scoped(engine.AtLeast("n.spend", 7)), "n.spend"))
	assert.Equal(t, "0 []", tab(t, p.Scoped(), "gone"), "a name outlives its last item")
	for _, name := range []string{"fine", "blank"} {
		_, err = p.Scoped().Distribution(t.Context(), name)
		assert.ErrorIs(t, err, engine.ErrQuery)
	}

	q := engine.Query{Where: engine.Is("gone", 1)}
	before, err := p.people.Stamp(t.Context(), q)
	require.NoError(t, err)
	require.NoError(t, p.people.Put(saying(3, "gone=1")))
	after, err := p.people.Stamp(t.Context(), q)
	require.NoError(t, err)
	assert.NotEqual(t, before, after)
}

func TestAMeasureCostsMemoryByItsAnswers(t *testing.T) {
	const surveys, each = 500, 400
	db := engine.OpenMemory()
	p := newPanel(t, db, answersField)
	require.NoError(t, p.people.Rebuild(t.Context(), func(yield func(respondent, error) bool) {
		for id := range surveys * each {
			yield(saying(id, fmt.Sprintf("q%d=%d", id/each, id*id%7)), nil)
		}
	}))
	stats := db.Stats().Collections[0].Fields[0]
	assert.Equal(t, [2]int{surveys, surveys * each}, [2]int{stats.Names, stats.Items})
	assert.Less(t, stats.Bytes, 10*surveys*each, "no measure pays for the rows of other surveys")
}
