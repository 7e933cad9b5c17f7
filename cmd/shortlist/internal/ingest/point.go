package ingest

import (
	"fmt"
	"math"
	"regexp"
	"strings"

	"github.com/shortlist/shortlist/cmd/shortlist/internal/cell"
	"github.com/shortlist/shortlist/cmd/shortlist/internal/table"
	"github.com/shortlist/shortlist/engine"
)

// A point is one engine field that two columns make.
type point struct {
	name     string
	lat, lng int // indexes into Plan.fields
}

// defaultPointName is that of a point whose flag gives none.
const defaultPointName = "at"

// These kinds are not among the Kinds and have no define, because each is half of a point.
var (
	latitudeKind  = &Kind{Flag: "point", parse: coordinateParser("latitude", 90)}
	longitudeKind = &Kind{Flag: "point", parse: coordinateParser("longitude", 180)}
)

func coordinateParser(what string, limit float64) func(*field, *value, table.Cell) error {
	return func(_ *field, v *value, c table.Cell) error {
		// No coordinate has thousands, so either mark is the decimal one.
		mark := cell.Point
		if strings.Contains(c.Text, ",") {
			mark = cell.Comma
		}
		number, err := cell.ParseNumber(c.Text, mark)
		if err != nil || math.Abs(number.Float) > limit {
			return fmt.Errorf("is no %s, which is a number of degrees from -%g to %[2]g", what, limit)
		}
		v.number = number
		return nil
	}
}

// splitPoint reads the argument of --point, which is [NAME=]LAT,LNG.
func splitPoint(argument string) (name string, columns []string) {
	name, list, named := strings.Cut(argument, "=")
	if !named {
		name, list = defaultPointName, argument
	}
	return name, strings.Split(list, ",")
}

func (p *Plan) addPoint(argument string) error {
	name, columns := splitPoint(argument)
	if len(columns) != 2 || name == "" {
		return fmt.Errorf("--point %q must name two columns, as in at=latitude,longitude; #N is column N", argument)
	}
	p.points = append(p.points, point{name: name, lat: len(p.fields), lng: len(p.fields) + 1})
	if err := p.addField(columns[0], latitudeKind); err != nil {
		return err
	}
	return p.addField(columns[1], longitudeKind)
}

func (pt point) define() engine.Field[*item] {
	place := func(it *item) engine.LatLng {
		return engine.LatLng{Lat: it.values[pt.lat].number.Float, Lng: it.values[pt.lng].number.Float}
	}
	return engine.Point(pt.name, place).If(func(it *item) bool { return it.values[pt.lat].present && it.values[pt.lng].present })
}

// checkPoints refuses a row that has only one half of a point.
func (l *loader[K]) checkPoints(line int) error {
	for _, pt := range l.points {
		filled, empty := pt.lat, pt.lng
		if l.item.values[filled].cells == 0 {
			filled, empty = empty, filled
		}
		if !l.item.values[filled].present || l.item.values[empty].cells > 0 {
			continue
		}
		label := l.table.Label(l.fields[filled].column)
		cause := fmt.Errorf("line %d, column %s is half a point, since column %s is empty", line, label, l.table.Label(l.fields[empty].column))
		if err := l.skipOrFail("cell", "in column "+label, cause); err != nil {
			return err
		}
	}
	return nil
}

var (
	latitudeName  = regexp.MustCompile(`(?i)^(|.*[^a-z])(lat|latitude)$`)
	longitudeName = regexp.MustCompile(`(?i)^(|.*[^a-z])(lng|lon|long|longitude)$`)
)

// suggestPoint points out two proposed fields whose names suit a point, and are otherwise alike.
func (p *Plan) suggestPoint() {
	longitudes := map[string]string{} // by the start of the name
	for _, f := range p.fields {
		if parts := longitudeName.FindStringSubmatch(f.name); parts != nil && f.kind == numberKind {
			longitudes[parts[1]] = f.name
		}
	}
	for _, f := range p.fields {
		if parts := latitudeName.FindStringSubmatch(f.name); parts != nil && f.kind == numberKind && longitudes[parts[1]] != "" {
			p.note("To list items near a place, give --point %q in place of those two numbers.", f.name+","+longitudes[parts[1]])
			return
		}
	}
}
