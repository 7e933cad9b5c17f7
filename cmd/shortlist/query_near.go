package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/shortlist/shortlist/engine"
)

// parseNear returns the order that --near asks for. Its text is [FIELD=]LAT,LNG.
func parseNear(text string, fields []engine.FieldStats) (order engine.Order, err error) {
	equals := strings.LastIndexByte(text, '=')
	first, second, _ := strings.Cut(text[equals+1:], ",")
	lat, latErr := strconv.ParseFloat(strings.TrimSpace(first), 64)
	lng, lngErr := strconv.ParseFloat(strings.TrimSpace(second), 64)
	if latErr != nil || lngErr != nil {
		return order, fmt.Errorf("--near %q is not a latitude and a longitude, such as 48.85,2.35", text)
	}
	field := text[:max(0, equals)]
	if field == "" {
		field, err = onlyPoint(fields)
	}
	return engine.Nearest(field, engine.LatLng{Lat: lat, Lng: lng}), err
}

func onlyPoint(fields []engine.FieldStats) (string, error) {
	var points []string
	for _, f := range fields {
		if f.Traits().Located {
			points = append(points, f.Name)
		}
	}
	switch len(points) {
	case 0:
		return "", errors.New("--near needs a point field, and there is none; build makes one with --point")
	case 1:
		return points[0], nil
	}
	return "", fmt.Errorf("there are the points %q; say which, as --near FIELD=LAT,LNG", points)
}

// distancesOf returns the last sort value of each item, which is nil for one with no place.
func distancesOf(page engine.Page[string]) (metres []*float64) {
	for _, values := range page.SortValues {
		var distance *float64
		if last := values[len(values)-1]; !last.Missing {
			distance = &last.Number
		}
		metres = append(metres, distance)
	}
	return metres
}

func formatDistance(metres *float64) string {
	switch {
	case metres == nil:
		return ""
	case *metres < 999.5:
		return fmt.Sprintf("%.0f m", *metres)
	}
	return fmt.Sprintf("%.1f km", *metres/1000)
}
