package point

import "math"

const (
	earthRadius = 6_371_008.8
	// farthest is the distance between antipodes.
	farthest = math.Pi * earthRadius
	// slack is far more than the rounding error of any distance, in metres. Bounds are widened by it.
	slack = 0.001
)

// An origin is a point from which distances are measured, in metres along a great circle.
type origin struct {
	point
	lat, sinLat, cosLat float64 // in radians
}

func newOrigin(p point) origin {
	o := origin{point: p, lat: latitude(p.y)}
	o.sinLat, o.cosLat = math.Sincos(o.lat)
	return o
}

// latitude returns that of a line of the grid, in radians.
func latitude(y int64) float64 { return float64(y-quarterTurn) * radiansPerStep }

// stepsTo returns how many steps of longitude there are to a meridian, the shorter way round.
func (o *origin) stepsTo(x int64) int64 {
	steps := max(x-o.x, o.x-x)
	return min(steps, fullTurn-steps)
}

func (o *origin) distanceTo(p point) float64 {
	return o.distance(latitude(p.y), float64(o.stepsTo(p.x))*radiansPerStep)
}

// distance returns how far it is to a place, given its latitude and its difference in longitude.
func (o *origin) distance(lat, lngApart float64) float64 {
	cosines := o.cosLat * math.Cos(lat)
	h := haversine(lat-o.lat) + cosines*haversine(lngApart)
	if h <= 0.5 {
		return 2 * earthRadius * math.Asin(math.Sqrt(h))
	}
	// The formula loses half its digits near the antipode, so the far half is measured from there.
	h = haversine(lat+o.lat) + cosines*haversine(math.Pi-lngApart)
	return farthest - 2*earthRadius*math.Asin(math.Sqrt(h))
}

func haversine(angle float64) float64 {
	sine := math.Sin(angle / 2)
	return sine * sine
}

// leastDistanceTo returns how far it is to the nearest place in a rectangle.
func (o *origin) leastDistanceTo(r rect) float64 {
	if r.west <= o.x && o.x <= r.east {
		steps := max(0, r.south-o.y, o.y-r.north)
		return float64(steps) * radiansPerStep * earthRadius
	}

	// The nearest place lies on the nearer of the two meridians.
	steps := min(o.stepsTo(r.west), o.stepsTo(r.east))
	lngApart := float64(steps) * radiansPerStep
	south, north := latitude(r.south), latitude(r.north)
	if steps >= quarterTurn {
		// A meridian on the far side is farthest somewhere along it, and so nearest at an end.
		return min(o.distance(south, lngApart), o.distance(north, lngApart))
	}
	nearestLat := math.Atan2(o.sinLat, o.cosLat*math.Cos(lngApart))
	return o.distance(min(max(nearestLat, south), north), lngApart)
}

// greatestDistanceTo returns how far it is to the farthest place in a rectangle, which is the nearest to
// the antipode.
func (o *origin) greatestDistanceTo(r rect) float64 {
	opposite := origin{point: o.antipode(), lat: -o.lat, sinLat: -o.sinLat, cosLat: o.cosLat}
	return farthest - opposite.leastDistanceTo(r)
}
