package engine

import (
	"github.com/shortlist/shortlist/engine/internal/expr"
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/field/point"
	"github.com/shortlist/shortlist/engine/internal/mutation"
	"github.com/shortlist/shortlist/engine/internal/value"
)

// A LatLng is a place on Earth, in degrees. Lat is from -90 to 90, and Lng from -180 to 180.
type LatLng struct{ Lat, Lng float64 }

// Point indexes a place, to about a centimetre, for [Within], [InBox] and [Nearest]. A latitude or longitude
// that is out of range, or NaN, is an error. The zero LatLng is a place too: use [Field.If] for items with none.
func Point[T any](name string, get func(T) LatLng) Field[T] {
	f := Field[T]{def: field.Def{Name: name, Kind: point.Kind, Type: value.Uint}}
	if get != nil {
		f.read = func(item T, op *mutation.Op, to target) error {
			v, err := point.ValueOf(expr.LatLng(get(item)))
			if err != nil {
				return err
			}
			return to.schema.AppendValue(op, to.position, v)
		}
	}
	return f
}

// Within matches the items whose [Point] is at most so many metres from a centre. Distances are along a sphere
// of radius 6,371,008.8 m, and right to 0.1 m.
func Within(field string, centre LatLng, metres float64) Filter {
	return filterOf(expr.Within(field, expr.LatLng(centre), metres))
}

// InBox matches the items whose [Point] lies between two corners, edges included. The box crosses the date
// line if its west is greater than its east.
func InBox(field string, southWest, northEast LatLng) Filter {
	return filterOf(expr.InBox(field, expr.LatLng(southWest), expr.LatLng(northEast)))
}

// Nearest orders by the distance from a centre to a [Point], nearest first. It needs no [Within].
// [Query.SortValues] gives the distances, in metres.
func Nearest(field string, centre LatLng) Order {
	return orderOf(expr.Key{Kind: expr.ByDistance, Field: field, Centre: expr.LatLng(centre)})
}
