package engine_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine"
)

func TestBadQueriesNameTheirCause(t *testing.T) {
	c := newModel(intIDs).define(t, engine.OpenMemory())
	require.NoError(t, c.Put(thing{Color: "red"}))
	deep, doubled := engine.Has("color"), engine.Has("color")
	long := engine.Asc("score")
	for range 101 {
		long = long.Then(long)
		deep = engine.Not(deep)
		doubled = engine.Or(doubled, engine.Not(doubled)) // would have 2^101 conditions
	}
	for cause, q := range map[string]engine.Query{
		`unknown field "scroe"; the nearest is "score"`:             {Order: engine.Desc("scroe")},
		`unknown field "Color"; the nearest is "color"`:             {Where: engine.Has("Color")},
		`cannot order by "labels", a tags field`:                    {Order: engine.Asc("labels")},
		`a range needs whole numbers, and it holds "red"`:           {Where: engine.AtLeast("color", 3)},
		`flag field "active": a range needs whole numbers`:          {Where: engine.Above("active", 0)},
		`flag field "active": "yes" is neither true nor false`:      {Where: engine.Is("active", "yes")},
		`number field "score": the string "high" is not a number`:   {Where: engine.Is("score", "high")},
		`number field "score": the boolean "true" is not a number`:  {Where: engine.Is("score", true)},
		`time field "created": the integer "5" is not a time`:       {Where: engine.Below("created", 5)},
		`time field "created": the string "1/2/26" is not a time`:   {Where: engine.Below("created", "1/2/26")},
		`number field "rating": NaN`:                                {Where: engine.AtMost("rating", math.NaN())},
		`tag field "size": a tag cannot equal the float 1.5`:        {Where: engine.Is("size", 1.5)},
		`"x" is not an id here: the collection has integer ids`:     {Where: engine.IDs("x")},
		`only a text field can be searched`:                         {Where: engine.Contains("color", "r")},
		`a text can only be searched`:                               {Where: engine.Is("title", "r")},
		`cannot weigh "color", a tag field`:                         {Order: engine.Weighted(map[string]float64{"color": 1})},
		`the weight of "score" is NaN`:                              {Order: engine.Weighted(map[string]float64{"score": math.NaN()})},
		`more than the limit of 16 keys`:                            {Order: long},
		`cannot count the values of "score"`:                        {Facets: []engine.Facet{{Field: "score"}}},
		`two facets are on "color"`:                                 {Facets: []engine.Facet{{Field: "color"}, {Field: "color"}}},
		`the limit -1 of facet "color"`:                             {Facets: []engine.Facet{{Field: "color", Limit: -1}}},
		`cannot make buckets of "color"`:                            {Facets: []engine.Facet{engine.Buckets("color", 1)}},
		`the edge 1 is not above 1`:                                 {Facets: []engine.Facet{engine.Buckets("score", 1, 1)}},
		`need from 1 to 1000 edges`:                                 {Facets: []engine.Facet{engine.Buckets[int]("score")}},
		`cannot cap by "labels"`:                                    {Cap: engine.Cap{Field: "labels", Max: 1}},
		`has a Max of 0`:                                            {Cap: engine.Cap{Field: "color"}},
		`Per needs an order that starts with a time`:                {Cap: engine.Cap{Field: "color", Max: 1, Per: time.Hour}, Order: engine.Asc("score")},
		`the offset -1 is negative`:                                 {Offset: -1},
		`the limit -1 is negative`:                                  {Limit: -1},
		`deeper than the limit of 100`:                              {Where: deep},
		`more than the limit of 20000 conditions`:                   {Where: doubled},
		`more than the limit of 1000000 values`:                     {Where: engine.Is("size", make([]int8, 1_000_001)...)},
		`longer than the limit of 4096 bytes`:                       {Where: engine.Not(engine.Is("color", strings.Repeat("x", 4097)))},
		`"color" is a tag field and needs a value: write color:VAL`: engine.Intersect("color"),
		`"active" is a flag field, and only a score's name`:         engine.Intersect("-active"),
		`"-color:red": only a score's name`:                         engine.Intersect("-color:red"),
		`write both with a minus or neither`:                        engine.Intersect("-score", "rating"),
	} {
		_, err := c.Find(t.Context(), q)
		require.ErrorIs(t, err, engine.ErrQuery, cause)
		require.ErrorContains(t, err, cause)
		_, err = c.Explain(t.Context(), q)
		require.ErrorContains(t, err, cause)
		yielded := 0
		for _, err := range c.All(t.Context(), q) {
			require.ErrorContains(t, err, cause)
			yielded++
		}
		assert.Equal(t, 1, yielded)
	}
}

func TestAFilterBuiltInALoopStaysShallow(t *testing.T) {
	var all engine.Filter
	some := engine.None()
	for id := range 1000 {
		all, some = engine.And(all, engine.Has("score")), engine.Or(some, engine.IDs(id))
	}
	assert.Equal(t, 999, find(t, holding(t, numbered(2000)...), engine.Query{Where: engine.And(all, some)}).Total)
}

func TestBadDefinitionsNameTheirCause(t *testing.T) {
	db := engine.OpenMemory()
	for cause, fields := range map[string][]engine.Field[entry]{
		`two fields are named "tag"`:    {tagField, scoreField, tagField.Fold()},
		`the name is empty`:             {engine.Flag("", func(entry) bool { return true })},
		`field "x" has a nil function`:  {engine.Flag[entry]("x", nil)},
		`field "tag" has a nil`:         {tagField.If(nil)},
		`field "" has a nil function`:   {{}},
		`and Fold is only for tags`:     {scoreField.Fold()},
		`longer than the limit of 4096`: {engine.Flag(strings.Repeat("x", 4097), func(entry) bool { return true })},
	} {
		_, err := engine.Define(db, "entries", entryID, fields...)
		require.ErrorContains(t, err, cause)
	}
	assert.Empty(t, db.Collections())
	define(t, db)
	_, err := engine.Define(db, "entries", entryID)
	require.ErrorContains(t, err, "already defined")
	_, err = engine.Define(db, "", entryID)
	require.ErrorContains(t, err, "the name is empty")
	_, err = db.View("entrees")
	require.ErrorIs(t, err, engine.ErrNotFound)
	require.ErrorContains(t, err, `the nearest is "entries"`)
}

func TestBadItemsChangeNothing(t *testing.T) {
	path := tempPath(t)
	fields := []engine.Field[entry]{
		tagField,
		engine.Number("inverse", func(e entry) int64 { return 1 / (e.Score + 1) }),
		engine.Time("at", func(e entry) time.Time { return time.Unix(e.Score, 0) }),
	}
	db := open(t, path)
	c := define(t, db, fields...)
	require.NoError(t, c.Put(entry{ID: 1}))
	for cause, bad := range map[string]entry{
		`item "3", field "inverse": panic: runtime error: integer divide by zero`: {ID: 3, Score: -1},
		`item "3", field "at": the time is outside the years 1 to 9999`:           {ID: 3, Score: 1 << 60},
		`longer than the limit of 4096 bytes`:                                     {ID: 3, Tag: strings.Repeat("x", 4097)},
	} {
		require.ErrorContains(t, c.Put(entry{ID: 2}, bad), cause)
		require.ErrorContains(t, c.Rebuild(t.Context(), engine.Slice([]entry{{ID: 2}, bad})), cause)
	}
	require.ErrorContains(t, pauseRebuild(t.Context(), c, numbered(5)...).end(assert.AnError), "the source failed after 5 items")
	require.ErrorContains(t, c.Rebuild(t.Context(), func(func(entry, error) bool) { panic("no table") }), "panic: no table")
	require.ErrorContains(t, c.Rebuild(t.Context(), nil), "nil")

	assert.Equal(t, []int{1}, where(t, c, ""))
	require.NoError(t, db.Close())
	assert.Equal(t, []int{1}, where(t, define(t, open(t, path), fields...), ""))
}
