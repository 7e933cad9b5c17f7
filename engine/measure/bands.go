package measure

import (
	"cmp"
	"time"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/engine/internal/weighted"
)

// Bands cut a number or a time into ranges, for [Analysis.Banded].
type Bands struct {
	field   string
	banding weighted.Banding
}

// Edges returns the bands of [engine.Buckets]. The edges 30 and 50 give "..30", "30..50" and "50..", each
// from one edge up to but not including the next.
func Edges[V engine.Value](field string, edges ...V) Bands {
	values := make(weighted.Edges, len(edges))
	for i, edge := range edges {
		values[i] = value.Of(edge)
	}
	return Bands{field: field, banding: values}
}

// A Period is a unit of the calendar.
type Period string

// The periods, each with the name of one of its bands.
const (
	Day     Period = "day"     // 2026-03-09
	Week    Period = "week"    // 2026-W11, from Monday
	Month   Period = "month"   // 2026-03
	Quarter Period = "quarter" // 2026-Q1
	Year    Period = "year"    // 2026
)

// Periods returns the bands of a time by the calendar of a zone, or of UTC if that is nil.
func Periods(field string, period Period, zone *time.Location) Bands {
	return Bands{field: field, banding: weighted.Periods{Unit: string(period), Zone: cmp.Or(zone, time.UTC)}}
}
