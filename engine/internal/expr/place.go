package expr

import (
	"regexp"
	"strconv"
	"strings"
)

// A LatLng is a place, in degrees. The field that it is used with checks its range.
type LatLng struct{ Lat, Lng float64 }

// String returns what ParseLatLng reads.
func (p LatLng) String() string { return decimal(p.Lat) + "," + decimal(p.Lng) }

func decimal(f float64) string { return strconv.FormatFloat(f, 'f', -1, 64) }

// ParseLatLng reads a latitude, a comma and a longitude.
func ParseLatLng(text string) (place LatLng, ok bool) {
	first, second, _ := strings.Cut(text, ",")
	lat, latErr := strconv.ParseFloat(strings.TrimSpace(first), 64)
	lng, lngErr := strconv.ParseFloat(strings.TrimSpace(second), 64)
	return LatLng{Lat: lat, Lng: lng}, latErr == nil && lngErr == nil
}

// An Area is a circle for OpWithin, or a box for OpInBox.
type Area struct {
	Centre LatLng
	Metres float64

	SouthWest, NorthEast LatLng
}

// Within returns the filter for a point field's place being in a circle.
func Within(field string, centre LatLng, metres float64) *Filter {
	return leaf(&Filter{Op: OpWithin, Field: field, Area: &Area{Centre: centre, Metres: metres}})
}

// InBox returns the filter for a point field's place being in a box.
func InBox(field string, southWest, northEast LatLng) *Filter {
	return leaf(&Filter{Op: OpInBox, Field: field, Area: &Area{SouthWest: southWest, NorthEast: northEast}})
}

func (f *Filter) writeArea(text Writer) {
	text.WriteString(quoteName(f.Field))
	if a := f.Area; f.Op == OpWithin {
		text.WriteString(":within(" + a.Centre.String() + "," + decimal(a.Metres) + "m)")
	} else {
		text.WriteString(":box(" + a.SouthWest.String() + "," + a.NorthEast.String() + ")")
	}
}

// areaStart matches the start of an area. Without the comma, the text would be the value "within" or "box"
// and then a condition in brackets, and it keeps that meaning.
var areaStart = regexp.MustCompile(`^(within|box)\(\s*[-+.\w]+\s*,`)

func (p *parser) atArea() bool {
	return (p.at("within(") || p.at("box(")) && areaStart.MatchString(p.rest)
}

// area reads what follows the colon in at:within(48.85,2.35,25km) or at:box(48,2,49,3).
func (p *parser) area(field string) *Filter {
	if p.at("within(") {
		const usage = "expected a latitude, a longitude and a radius in m, km or mi, as in within(48.85,2.35,25km)"
		p.skip("within(")
		centre := p.latLng(usage)
		p.expect(",", usage)
		f := Within(field, centre, p.metres(usage))
		p.expect(")", usage)
		return f
	}
	const usage = "expected the south, west, north and east in degrees, as in box(48,2,49,3)"
	p.skip("box(")
	southWest := p.latLng(usage)
	p.expect(",", usage)
	f := InBox(field, southWest, p.latLng(usage))
	p.expect(")", usage)
	return f
}

func (p *parser) latLng(usage string) (place LatLng) {
	place.Lat = p.number(usage)
	p.expect(",", usage)
	place.Lng = p.number(usage)
	return place
}

var metresPerUnit = map[string]float64{"m": 1, "km": 1000, "mi": 1609.344}

func (p *parser) metres(usage string) float64 {
	amount := p.number(usage)
	unit := p.peekWord(endsValue)
	metres, known := metresPerUnit[unit]
	if !known {
		p.fail("%s", usage)
		return 0
	}
	p.skip(unit)
	p.skipSpace()
	return amount * metres
}

// number reads a number and the spaces around it. It stops before a unit.
func (p *parser) number(usage string) float64 {
	p.skipSpace()
	word := p.peekWord(func(r rune) bool { return r == 'k' || r == 'm' || endsValue(r) })
	number, err := strconv.ParseFloat(word, 64)
	if err != nil {
		p.fail("%s", usage)
		return 0
	}
	p.skip(word)
	p.skipSpace()
	return number
}
