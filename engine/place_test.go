package engine_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine"
)

var (
	paris  = engine.LatLng{Lat: 48.8566, Lng: 2.3522}
	london = engine.LatLng{Lat: 51.5074, Lng: -0.1278}
	suva   = engine.LatLng{Lat: -18.1416, Lng: 178.4419}
	apia   = engine.LatLng{Lat: -13.8333, Lng: -171.7667}
)

func someShops(t *testing.T, db *engine.DB) *shops {
	c := defineShops(t, db)
	require.NoError(t, c.Put(
		shop{ID: 1, At: paris}, shop{ID: 2, At: london, Chain: 1}, shop{ID: 3, At: suva}, shop{ID: 4, At: apia, Chain: 1},
		shop{ID: 5}, shop{ID: 6, Online: true}, shop{ID: 7, At: engine.LatLng{Lat: 90, Lng: 77}}, shop{ID: 8, At: engine.LatLng{Lng: 180}},
	))
	return c
}

func TestPlacesInFilterText(t *testing.T) {
	c := someShops(t, engine.OpenMemory())
	for text, want := range map[string][]int{
		"at:within(48.8566,2.3522,343km)":      {1},
		"at:within( 48.8566, 2.3522, 344 km )": {1, 2},
		"at:within(48.8566,2.3522,214mi)":      {1, 2},
		"at:within(0,0,0m)":                    {5},
		"at:within(-16,180,1e3km) chain:1":     {4},
		"at:within(89.99,-100,2km)":            {7},
		"at:within(0,0,20000km)":               {1, 2, 3, 4, 5, 7},
		"at:box(-20,170,-10,-170)":             {3, 4},
		"at:box(-1,179,1,180)":                 {8},
		"at:box(-1,-180,1,-179)":               {8},
		"at:box(80,-10,90,10)":                 {7},
		"NOT at:box(-90,-180,90,180)":          {6},
		`at:"48.8566,2.3522","0,-180"`:         {1, 8},
		"NOT at":                               {6},
		"chain:within(at) OR chain:box(at)":    {},
	} {
		where, err := engine.Parse(text)
		require.NoError(t, err, text)
		page, err := c.Find(t.Context(), engine.Query{Where: where})
		require.NoError(t, err, text)
		assert.Equal(t, want, page.IDs, text)
	}
}

func TestBadPlacesInQueriesAreExplained(t *testing.T) {
	c := someShops(t, engine.OpenMemory())
	for text, want := range map[string]string{
		"at:within(1,2,3)":       "a radius in m, km or mi",
		"at:within(1,2)":         "a radius in m, km or mi",
		"at:box(1,2,3)":          "south, west, north and east",
		"at:within(91,2,3m)":     "the latitude is 91",
		"at:within(NaN,2,3m)":    "the latitude is NaN",
		"at:within(1,2,-3m)":     "the radius is -3",
		"at:within(1,2,NaNm)":    "the radius is NaN",
		"at:box(1,2,3,181)":      "the longitude is 181",
		"at:box(3,2,1,4)":        "is north of its north",
		"at:48.85,2.35":          "write one in quotes",
		"at>3":                   "places have no order",
		"chain:within(1,2,3km)":  "only a point field",
		"chain:box(-1,-2,1,2.5)": "only a point field",
	} {
		where, err := engine.Parse(text)
		if err == nil {
			_, err = c.Count(t.Context(), where)
		}
		require.ErrorIs(t, err, engine.ErrQuery, text)
		assert.ErrorContains(t, err, want)
	}
	for want, order := range map[string]engine.Order{
		"only a point has a place": engine.Nearest("chain", paris),
		"the longitude is +Inf":    engine.Nearest("at", engine.LatLng{Lng: math.Inf(1)}),
		"without a centre":         engine.Asc("at"),
	} {
		_, err := c.Find(t.Context(), engine.Query{Order: order})
		require.ErrorIs(t, err, engine.ErrQuery)
		assert.ErrorContains(t, err, want)
	}
}

func TestABadPlaceNamesItsItem(t *testing.T) {
	c := someShops(t, engine.OpenMemory())
	for _, at := range []engine.LatLng{{Lat: 90.000001}, {Lng: -180.5}, {Lat: math.NaN()}, {Lng: math.NaN()}} {
		var bad *engine.ItemError
		require.ErrorAs(t, c.Put(shop{ID: 42, At: at}), &bad)
		assert.Equal(t, "42", bad.ID)
		assert.Equal(t, "at", bad.Field)
	}
}

func TestPlacesWithFacetsCapsAndCursorsAcrossARestart(t *testing.T) {
	path := tempPath(t)
	db := open(t, path)
	q := engine.Query{
		Where: engine.Within("at", london, 6e6), Order: engine.ParseOrder("at@51.5074,-0.1278"),
		Facets: []engine.Facet{{Field: "chain"}}, Cap: engine.Cap{Field: "chain", Max: 2}, Limit: 2, SortValues: true,
	}
	c := someShops(t, db)
	page, err := c.Find(t.Context(), q)
	require.NoError(t, err)
	assert.Equal(t, []int{2, 1}, page.IDs)
	assert.Equal(t, 3, page.Total)
	assert.InDelta(t, 343_556.5, page.SortValues[1][0].Number, 0.1)
	assert.Equal(t, []engine.ValueCount{{Value: "0", Count: 3}, {Value: "1", Count: 1}}, page.Facets["chain"])
	stamp, err := c.Stamp(t.Context(), q)
	require.NoError(t, err)

	elsewhere := q
	elsewhere.Order = engine.Nearest("at", paris)
	other, err := c.Stamp(t.Context(), elsewhere)
	require.NoError(t, err)
	assert.NotEqual(t, stamp, other)
	elsewhere.After = page.Next
	_, err = c.Find(t.Context(), elsewhere)
	require.ErrorIs(t, err, engine.ErrCursor)

	require.NoError(t, db.Close())
	q.After = page.Next
	page, err = defineShops(t, open(t, path)).Find(t.Context(), q)
	require.NoError(t, err)
	assert.Equal(t, []int{7}, page.IDs)
}

func TestAFieldKeepsANameThatLooksLikeADistanceKey(t *testing.T) {
	c := define(t, engine.OpenMemory(), engine.Number("a@1,2", func(e entry) int64 { return e.Score }))
	require.NoError(t, c.Put(entry{ID: 1, Score: 9}, entry{ID: 2, Score: 3}))
	assert.Equal(t, []int{2, 1}, ordered(t, c, engine.ParseOrder("a@1,2")))
}

func TestPlacesDoNotVisitEveryItem(t *testing.T) {
	const items = 100_000
	random := rand.New(rand.NewPCG(1, 1))
	all := make([]shop, items)
	for i := range all {
		all[i] = shop{ID: i, At: engine.LatLng{Lat: paris.Lat + random.NormFloat64(), Lng: paris.Lng + random.NormFloat64()}, Chain: i % 4}
	}
	all[7].Chain = 99
	c := defineShops(t, engine.OpenMemory())
	require.NoError(t, c.Rebuild(t.Context(), engine.Slice(all)))
	nearest := engine.Nearest("at", paris)
	deep, err := c.Find(t.Context(), engine.Query{Order: nearest, Offset: items / 2})
	require.NoError(t, err)

	for name, test := range map[string]struct {
		engine.Query
		most int
	}{
		"first page":       {engine.Query{Order: nearest}, 500},
		"from far away":    {engine.Query{Order: engine.Nearest("at", suva)}, 500},
		"under a tag":      {engine.Query{Order: nearest, Where: engine.Is("chain", 1)}, 1000},
		"under a rare tag": {engine.Query{Order: nearest, Where: engine.Is("chain", 99)}, 10},
		"by a deep cursor": {engine.Query{Order: nearest, After: deep.Next}, items / 5},
		"a wide total":     {engine.Query{Order: nearest, Where: engine.Within("at", paris, 200_000)}, items / 10},
	} {
		explanation, err := c.Explain(t.Context(), test.Query)
		require.NoError(t, err)
		work := explanation.Work
		assert.Less(t, max(work.RowsWalked, work.RowsProbed, work.RowsListed, work.RowsScored), test.most, name)
	}

	// A small circle's matches are quicker to find than a search from the centre is to start.
	for _, metres := range []float64{1000, 3000, 5000, 7000} {
		for _, skipTotal := range []bool{false, true} {
			q := engine.Query{Order: nearest, Where: engine.Within("at", paris, metres), SkipTotal: skipTotal}
			explanation, err := c.Explain(t.Context(), q)
			require.NoError(t, err)
			assert.Positive(t, explanation.Work.RowsScored)
			assert.Zero(t, explanation.Work.RowsWalked, "%g m, SkipTotal: %t", metres, skipTotal)
		}
	}
}
