package engine_test

import (
	"cmp"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/shortlist/shortlist/engine"
)

type shop struct {
	ID     int
	At     engine.LatLng
	Online bool // it has no place
	Chain  int
}

type shops = engine.Collection[shop, int]

func defineShops(t require.TestingT, db *engine.DB) *shops {
	c, err := engine.Define(db, "shops", func(s shop) int { return s.ID },
		engine.Point("at", func(s shop) engine.LatLng { return s.At }).If(func(s shop) bool { return !s.Online }),
		engine.Tag("chain", func(s shop) int { return s.Chain }))
	require.NoError(t, err)
	return c
}

const (
	earthRadius   = 6_371_008.8
	halfWayAround = math.Pi * earthRadius
)

// haversine is the model's distance. Near the antipode the formula is out by up to 0.2 m, so the far half of
// the Earth is measured from there.
func haversine(a, b engine.LatLng) float64 {
	const radians = math.Pi / 180
	north, east := math.Sin((b.Lat-a.Lat)*radians/2), math.Sin((b.Lng-a.Lng)*radians/2)
	h := north*north + math.Cos(a.Lat*radians)*math.Cos(b.Lat*radians)*east*east
	if h > 0.9 {
		return halfWayAround - haversine(antipode(a), b)
	}
	return 2 * earthRadius * math.Asin(math.Sqrt(h))
}

func antipode(p engine.LatLng) engine.LatLng {
	return engine.LatLng{Lat: -p.Lat, Lng: p.Lng - math.Copysign(180, p.Lng)}
}

// A globe makes places in a few clusters, most of which lie where formulas go wrong.
type globe struct {
	*rand.Rand
	clusters []engine.LatLng
}

func newGlobe(seed uint64) globe {
	g := globe{Rand: rand.New(rand.NewPCG(seed, 0))}
	awkward := []engine.LatLng{{Lat: 90}, {Lat: -90, Lng: 33}, {Lat: 88, Lng: -170}, {Lat: -16, Lng: 180}, {Lat: 65, Lng: -180}, {}}
	for range 2 {
		p := engine.LatLng{Lat: 180*g.Float64() - 90, Lng: 360*g.Float64() - 180}
		g.clusters = append(g.clusters, p, antipode(p), awkward[g.IntN(len(awkward))])
	}
	return g
}

func (g globe) place() engine.LatLng {
	p := g.clusters[g.IntN(len(g.clusters))]
	spread := []float64{0, 1e-6, 1e-3, 0.3, 3, 60}[g.IntN(6)]
	p.Lat = min(max(p.Lat+spread*g.NormFloat64(), -90), 90)
	p.Lng = math.Remainder(p.Lng+spread*g.NormFloat64(), 360)
	return p
}

// A modelArea says how far a place is outside it, in metres or a little less. That is 0 inside.
type modelArea struct {
	filter    engine.Filter
	outsideBy func(engine.LatLng) float64
}

func (g globe) area(all []shop) modelArea {
	some := func() engine.LatLng { return all[g.IntN(len(all))].At } // so that items lie on the edge
	switch g.IntN(6) {
	case 0:
		return modelArea{outsideBy: nil}
	case 1, 2:
		return modelBox(some(), some())
	}
	centre := g.place()
	radius := []float64{0, 50, 30_000, 4e6, 1.3e7, halfWayAround - 100, math.Inf(1)}[g.IntN(7)]
	if g.IntN(2) == 0 {
		radius = haversine(centre, some())
	}
	return modelArea{engine.Within("at", centre, radius), func(p engine.LatLng) float64 { return max(0, haversine(centre, p)-radius) }}
}

func modelBox(a, b engine.LatLng) modelArea {
	south, north, west, east := min(a.Lat, b.Lat), max(a.Lat, b.Lat), a.Lng, b.Lng
	filter := engine.InBox("at", engine.LatLng{Lat: south, Lng: west}, engine.LatLng{Lat: north, Lng: east})
	return modelArea{filter, func(p engine.LatLng) float64 {
		nearest := engine.LatLng{Lat: min(max(p.Lat, south), north), Lng: p.Lng}
		spans := func(lng float64) bool {
			return west <= lng && lng <= east || west > east && (west <= lng || lng <= east)
		}
		// The date line has two longitudes, and a pole has all.
		if spans(p.Lng) || math.Abs(p.Lng) == 180 && spans(-p.Lng) || math.Abs(p.Lat) == 90 {
			return haversine(p, nearest)
		}
		return min(haversine(p, engine.LatLng{Lat: nearest.Lat, Lng: west}), haversine(p, engine.LatLng{Lat: nearest.Lat, Lng: east}))
	}}
}

// agedShops returns a collection that was rebuilt and then written to, and its shops in order of id.
func agedShops(t *rapid.T, g globe) (*shops, []shop) {
	size := rapid.SampledFrom([]int{2, 60, 700, 2000}).Draw(t, "shops")
	held := map[int]shop{}
	some := func(n int) (made []shop) {
		for range n {
			s := shop{ID: g.IntN(size), At: g.place(), Online: g.IntN(10) == 0, Chain: int(g.ExpFloat64() * 2)}
			held[s.ID], made = s, append(made, s)
		}
		return made
	}
	c := defineShops(t, engine.OpenMemory())
	require.NoError(t, c.Rebuild(t.Context(), engine.Slice(some(size))))
	for range 2 {
		gone := g.IntN(size)
		delete(held, gone)
		require.NoError(t, c.Delete(gone))
		require.NoError(t, c.Put(some(size/4+1)...))
	}
	return c, slices.SortedFunc(maps.Values(held), func(a, b shop) int { return a.ID - b.ID })
}

func TestPlacesAgreeWithModel(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		g := newGlobe(rapid.Uint64().Draw(t, "seed"))
		c, all := agedShops(t, g)
		for range 5 {
			where, matches := g.filter(t, c, all)
			reparsed, err := engine.Parse(where.String())
			require.NoError(t, err)

			centre := g.place()
			byChain := g.IntN(2) == 0
			q := engine.Query{Where: reparsed, Order: engine.Nearest("at", centre), Limit: len(all), SortValues: true}
			if byChain {
				q.Order = q.Order.Then(engine.Asc("chain"))
			}
			whole, err := c.Find(t.Context(), q)
			require.NoError(t, err)
			require.Equal(t, slices.Sorted(maps.Keys(matches)), slices.Sorted(slices.Values(whole.IDs)), where)
			requireNearestFirst(t, whole, matches, centre, byChain)

			q.Offset, q.Limit, q.SkipTotal = g.IntN(2)*g.IntN(len(matches)+1), 1+g.IntN(30), g.IntN(2) == 0
			for plan, view := range c.View().EachPlan() {
				requirePagesOf(t, whole.IDs, view, q, plan)
				byID, err := view.Find(t.Context(), engine.Query{Where: where, Limit: len(all)})
				require.NoError(t, err)
				require.True(t, slices.Equal(slices.Sorted(maps.Keys(matches)), byID.IDs), "%s: %s", plan, where)
			}
		}
	})
}

// filter returns a random one and its matches. Only within 0.1 m outside an area's edge may the index decide.
func (g globe) filter(t *rapid.T, c *shops, all []shop) (engine.Filter, map[int]shop) {
	area := g.area(all)
	found, err := c.Find(t.Context(), engine.Query{Where: area.filter, Limit: len(all)})
	require.NoError(t, err)
	require.Len(t, found.IDs, found.Total)

	negated, chain := g.IntN(4) == 0, g.IntN(12)-6
	where := area.filter
	if negated {
		where = engine.Not(where)
	}
	if chain >= 0 {
		where = engine.And(where, engine.Is("chain", chain))
	}

	matches := map[int]shop{}
	for _, s := range all {
		_, inside := slices.BinarySearch(found.IDs, s.ID)
		switch {
		case area.outsideBy == nil:
			require.True(t, inside)
		case s.Online || area.outsideBy(s.At) > 0.1:
			require.False(t, inside, "%v in %s", s, area.filter)
		case area.outsideBy(s.At) == 0:
			require.True(t, inside, "%v in %s", s, area.filter)
		}
		if inside != negated && (chain < 0 || s.Chain == chain) {
			matches[s.ID] = s
		}
	}
	return where, matches
}

func requireNearestFirst(t *rapid.T, page engine.Page[int], byID map[int]shop, centre engine.LatLng, byChain bool) {
	distance := func(i int) float64 {
		if page.SortValues[i][0].Missing {
			return math.Inf(1)
		}
		return page.SortValues[i][0].Number
	}
	for i, id := range page.IDs {
		s := byID[id]
		require.Equal(t, s.Online, page.SortValues[i][0].Missing)
		if !s.Online {
			require.InDelta(t, haversine(centre, s.At), distance(i), 0.02, "from %v to %v", centre, s.At)
		}
		if i == 0 {
			continue
		}
		before := byID[page.IDs[i-1]]
		tie := cmp.Compare(before.ID, s.ID)
		if byChain {
			tie = cmp.Or(cmp.Compare(before.Chain, s.Chain), tie)
		}
		require.Negative(t, cmp.Or(cmp.Compare(distance(i-1), distance(i)), tie))
	}
}

// requirePagesOf checks a query's page, the two after it, and the rank of the first id of each.
func requirePagesOf(t *rapid.T, all []int, view engine.View[int], q engine.Query, plan string) {
	start := q.Offset
	for range 3 {
		page, err := view.Find(t.Context(), q)
		require.NoError(t, err)
		end := min(start+q.Limit, len(all))
		require.Equal(t, all[start:end], page.IDs, "%s: %s", plan, q.Where)
		require.True(t, q.SkipTotal || page.Total == len(all))
		require.Equal(t, end == len(all), page.Next == "")
		if page.Next == "" {
			return
		}
		rank, _, err := view.Rank(t.Context(), q, page.IDs[0])
		require.NoError(t, err)
		require.Equal(t, start, rank, plan)
		q.Offset, q.After, start = 0, page.Next, end
	}
}
