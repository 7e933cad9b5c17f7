package point

import (
	"fmt"
	"math"

	"github.com/shortlist/shortlist/engine/internal/expr"
	"github.com/shortlist/shortlist/engine/internal/value"
)

// The grid has a line for each ten-millionth of a degree, which is at most 1.1 cm.
const (
	stepsPerDegree = 1e7
	quarterTurn    = 90 * stepsPerDegree
	halfTurn       = 180 * stepsPerDegree
	fullTurn       = 360 * stepsPerDegree
	radiansPerStep = math.Pi / halfTurn

	// These are the values of y at the poles.
	southPole = 0
	northPole = halfTurn
)

// A point is a place on the grid. x counts steps east from the date line, and y north from the South Pole.
//
// Each place has one point: x is below fullTurn, and is 0 at the poles.
type point struct{ x, y int64 }

// ValueOf returns the value that a field stores for a place.
func ValueOf(place expr.LatLng) (value.Value, error) {
	p, err := pointAt(place)
	return value.Of(p.code()), err
}

// pointAt returns the point that is nearest to a place.
func pointAt(place expr.LatLng) (point, error) {
	if err := check(place); err != nil {
		return point{}, err
	}
	p := round(place)
	if p.x == fullTurn || p.isPole() {
		p.x = 0
	}
	return p, nil
}

// check refuses a place that is out of range. The tests are written so that NaN fails them.
func check(place expr.LatLng) error {
	if inRange := math.Abs(place.Lat) <= 90; !inRange {
		return fmt.Errorf("the latitude is %v, and must be from -90 to 90", place.Lat)
	}
	if inRange := math.Abs(place.Lng) <= 180; !inRange {
		return fmt.Errorf("the longitude is %v, and must be from -180 to 180", place.Lng)
	}
	return nil
}

func round(place expr.LatLng) point {
	return point{
		x: int64(math.Round(place.Lng*stepsPerDegree)) + halfTurn,
		y: int64(math.Round(place.Lat*stepsPerDegree)) + quarterTurn,
	}
}

func (p point) latLng() expr.LatLng {
	return expr.LatLng{Lat: float64(p.y-quarterTurn) / stepsPerDegree, Lng: float64(p.x-halfTurn) / stepsPerDegree}
}

func (p point) isPole() bool { return p.y == southPole || p.y == northPole }

func (p point) isValid() bool { return p.x < fullTurn && p.y <= northPole && (p.x == 0 || !p.isPole()) }

// antipode returns the point on the other side of the Earth.
func (p point) antipode() point { return point{x: (p.x + halfTurn) % fullTurn, y: northPole - p.y} }

// code returns the point's position along the Z-order curve: the bits of x and y, interleaved.
// It is stored in files.
func (p point) code() uint64 { return spread(uint64(p.x)) | spread(uint64(p.y))<<1 }

func decode(code uint64) point { return point{x: int64(compact(code)), y: int64(compact(code >> 1))} }

// spread moves bit i of a 32-bit number to bit 2i.
func spread(n uint64) uint64 {
	n = (n | n<<16) & 0x0000ffff0000ffff
	n = (n | n<<8) & 0x00ff00ff00ff00ff
	n = (n | n<<4) & 0x0f0f0f0f0f0f0f0f
	n = (n | n<<2) & 0x3333333333333333
	return (n | n<<1) & 0x5555555555555555
}

// compact is the inverse of spread. It ignores the odd bits.
func compact(n uint64) uint64 {
	n &= 0x5555555555555555
	n = (n | n>>1) & 0x3333333333333333
	n = (n | n>>2) & 0x0f0f0f0f0f0f0f0f
	n = (n | n>>4) & 0x00ff00ff00ff00ff
	n = (n | n>>8) & 0x0000ffff0000ffff
	return (n | n>>16) & 0x00000000ffffffff
}

// A rect is the points from one corner to the other, edges included. It never crosses the date line.
type rect struct{ west, south, east, north int64 }

func (r rect) overlaps(other rect) bool {
	return r.west <= other.east && other.west <= r.east && r.south <= other.north && other.south <= r.north
}

func (r rect) covers(other rect) bool {
	return r.west <= other.west && other.east <= r.east && r.south <= other.south && other.north <= r.north
}

func (r rect) contains(p point) bool {
	return r.covers(rect{west: p.x, south: p.y, east: p.x, north: p.y})
}

// longerSide returns the greater of the width and the height, in points.
func (r rect) longerSide() int64 { return max(r.east-r.west, r.north-r.south) + 1 }
