package workload

import (
	"fmt"
	"math/rand/v2"

	"github.com/shortlist/shortlist/engine"
)

// towns returns the centres of the clusters, in an area of about Europe's size. The first is the largest.
func towns() []engine.LatLng {
	random := rand.New(rand.NewPCG(7, 1))
	centres := make([]engine.LatLng, 2000)
	for i := range centres {
		centres[i] = engine.LatLng{Lat: 36 + 24*random.Float64(), Lng: -10 + 45*random.Float64()}
	}
	return centres
}

// Places returns one for each of so many petitions. That of id i is at index i-1. The sizes of the towns follow
// Zipf's law, and each spreads over about 10 km.
func Places(items int) []engine.LatLng {
	centres := towns()
	random := rand.New(rand.NewPCG(7, 2))
	town := rand.NewZipf(random, 1.1, 2, uint64(len(centres)-1))
	places := make([]engine.LatLng, items)
	for i := range places {
		centre := centres[town.Uint64()]
		places[i] = engine.LatLng{Lat: centre.Lat + 0.09*random.NormFloat64(), Lng: centre.Lng + 0.13*random.NormFloat64()}
	}
	return places
}

// DefinePlaced defines the list workload's collection with a point.
func DefinePlaced(db *engine.DB, places []engine.LatLng) (*engine.Collection[Petition, int64], error) {
	at := engine.Point("at", func(p Petition) engine.LatLng { return places[p.ID-1] })
	return engine.Define(db, "petitions", func(p Petition) int64 { return p.ID }, append(PetitionFields(), at)...)
}

// A Nearby asks for the nearest petitions within a circle.
type Nearby struct {
	Name   string
	Centre engine.LatLng
	Metres float64
	// Tagged narrows the query to the "broad" shape: active petitions of locale 0.
	Tagged bool
}

// NearbyQueries returns three circles around the fifth largest town, each alone and then under two tags.
func NearbyQueries() (all []Nearby) {
	for _, km := range []float64{1, 25, 500} {
		alone := Nearby{Name: fmt.Sprint(km, " km"), Centre: towns()[4], Metres: 1000 * km}
		tagged := alone
		tagged.Name += ", two tags"
		tagged.Tagged = true
		all = append(all, alone, tagged)
	}
	return all
}

// Query returns it as a Shortlist query.
func (n Nearby) Query() engine.Query {
	q := engine.Query{Where: engine.Within("at", n.Centre, n.Metres), Order: engine.Nearest("at", n.Centre), Limit: PageSize}
	if n.Tagged {
		q.Where = engine.And(Shapes(0)[0].Query().Where, q.Where)
	}
	return q
}
