package point

import (
	"fmt"
	"math"
	"slices"

	"github.com/shortlist/shortlist/engine/internal/expr"
	"github.com/shortlist/shortlist/engine/internal/tuning"
)

// A shape is an area of the Earth, with its edge.
type shape interface {
	// bounds returns a box that the shape lies in.
	bounds() box
	contains(p point) bool
	// overlap says how much of a rectangle is in the shape. It may always answer partly.
	overlap(r rect) overlap
	// cost returns that of contains.
	cost() tuning.Cost
}

type overlap uint8

const (
	outside overlap = iota
	partly
	inside
)

// A box is a union of rectangles: one, or two across the date line, and one more for each pole that it touches.
type box []rect

func newBox(southWest, northEast expr.LatLng) (box, error) {
	if err := check(southWest); err != nil {
		return nil, err
	}
	if err := check(northEast); err != nil {
		return nil, err
	}
	if southWest.Lat > northEast.Lat {
		return nil, fmt.Errorf("the box's south, %v, is north of its north, %v", southWest.Lat, northEast.Lat)
	}
	low, high := round(southWest), round(northEast)
	if southWest.Lng > northEast.Lng {
		high.x += fullTurn
	}
	return boxOf(rect{west: low.x, south: low.y, east: high.x, north: high.y}), nil
}

// boxOf returns the box for a rectangle whose east may lie past the date line.
func boxOf(r rect) box {
	b := box{r}
	if r.east >= fullTurn {
		// If the west is on the date line too, this leaves the first rectangle empty.
		b[0].east = fullTurn - 1
		b = append(b, rect{west: 0, south: r.south, east: r.east - fullTurn, north: r.north})
	}
	// A pole has every longitude, but only one point.
	for _, pole := range [...]int64{southPole, northPole} {
		if r.south <= pole && pole <= r.north {
			b = append(b, rect{west: 0, south: pole, east: 0, north: pole})
		}
	}
	return b
}

func (b box) bounds() box { return b }

func (b box) contains(p point) bool {
	return slices.ContainsFunc(b, func(r rect) bool { return r.contains(p) })
}

func (b box) overlap(r rect) overlap {
	most := outside
	for _, part := range b {
		if part.covers(r) {
			return inside
		}
		if part.overlaps(r) {
			most = partly
		}
	}
	return most
}

func (box) cost() tuning.Cost { return tuning.ProbeBox }

func (b box) longerSide() (side int64) {
	for _, r := range b {
		side = max(side, r.longerSide())
	}
	return side
}

// gridTolerance is added to every radius, in metres. Rounding to the grid moves a place by up to 8 mm, and the
// centre too. An item on the edge must stay inside.
const gridTolerance = 0.017

// A circle is the places within a distance of its centre.
type circle struct {
	centre origin
	radius float64
	around box
}

func newCircle(centre expr.LatLng, metres float64) (*circle, error) {
	p, err := pointAt(centre)
	if err != nil {
		return nil, err
	}
	if valid := metres >= 0; !valid {
		return nil, fmt.Errorf("the radius is %v, and must be 0 metres or more", metres)
	}
	c := &circle{centre: newOrigin(p), radius: min(metres, farthest) + gridTolerance}
	c.around = boxOf(c.boundingRect())
	return c, nil
}

// boundingRect returns a rectangle around the circle, whose east may lie past the date line.
func (c *circle) boundingRect() rect {
	stepsIn := func(angle float64) int64 { return int64(angle/radiansPerStep) + 1 }
	angle := (c.radius + slack) / earthRadius
	r := rect{south: c.centre.y - stepsIn(angle), north: c.centre.y + stepsIn(angle)}
	if holdsPole := r.south <= southPole || r.north >= northPole; holdsPole {
		return rect{west: 0, south: max(r.south, southPole), east: fullTurn - 1, north: min(r.north, northPole)}
	}
	halfWidth := stepsIn(math.Asin(min(1, math.Sin(angle)/c.centre.cosLat)))
	r.west = (c.centre.x - halfWidth + fullTurn) % fullTurn
	r.east = r.west + 2*halfWidth
	return r
}

func (c *circle) bounds() box { return c.around }

func (c *circle) contains(p point) bool {
	return c.around.contains(p) && c.centre.distanceTo(p) <= c.radius
}

func (c *circle) overlap(r rect) overlap {
	inBounds := c.around.overlap(r)
	switch {
	case inBounds == outside || c.centre.leastDistanceTo(r) > c.radius+slack:
		return outside
	case inBounds == inside && c.centre.greatestDistanceTo(r) < c.radius-slack:
		return inside
	}
	return partly
}

func (*circle) cost() tuning.Cost { return tuning.MeasureDistance }
