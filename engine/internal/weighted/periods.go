package weighted

import (
	"fmt"
	"sort"
	"time"

	"github.com/shortlist/shortlist/engine/internal/aggregate"
	"github.com/shortlist/shortlist/engine/internal/compile"
	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/match"
	"github.com/shortlist/shortlist/engine/internal/value"
)

// MaxPeriods is the most periods from the first respondent to the last.
const MaxPeriods = 10_000

// Periods is the Banding of a time by the calendar of a zone.
type Periods struct {
	Unit string // a key of calendarUnits
	Zone *time.Location
}

// A calendarUnit works on dates, each held as its midnight in UTC.
type calendarUnit struct {
	months, days int // its length
	name         func(date time.Time) string
	// offset returns how many months and days a date is after the start of its period.
	offset func(date time.Time) (months, days int)
}

var calendarUnits = map[string]calendarUnit{
	"day": {
		days:   1,
		name:   func(date time.Time) string { return date.Format(time.DateOnly) },
		offset: func(time.Time) (int, int) { return 0, 0 },
	},
	"week": {
		days: 7,
		name: func(date time.Time) string {
			year, week := date.ISOWeek()
			return fmt.Sprintf("%04d-W%02d", year, week)
		},
		offset: func(date time.Time) (int, int) { return 0, int(date.Weekday()+7-time.Monday) % 7 },
	},
	"month": {
		months: 1,
		name:   func(date time.Time) string { return date.Format("2006-01") },
		offset: func(date time.Time) (int, int) { return 0, date.Day() - 1 },
	},
	"quarter": {
		months: 3,
		name:   func(date time.Time) string { return fmt.Sprintf("%04d-Q%d", date.Year(), (date.Month()+2)/3) },
		offset: func(date time.Time) (int, int) { return int(date.Month()-1) % 3, date.Day() - 1 },
	},
	"year": {
		months: 12,
		name:   func(date time.Time) string { return date.Format("2006") },
		offset: func(date time.Time) (int, int) { return int(date.Month() - 1), date.Day() - 1 },
	},
}

func (p Periods) buckets(n *match.Node, f field.Field) (buckets []compile.Bucket, err error) {
	unit, known := calendarUnits[p.Unit]
	if !known {
		return nil, fault.Query("%s is not a period: use day, week, month, quarter or year", fault.Quote(p.Unit))
	}
	if !f.Kind.Temporal {
		return nil, fault.Query("cannot count %s, a %s field, by %s: that takes a time", fault.Quote(f.Name), f.Kind, p.Unit)
	}
	span := aggregate.Summarize(n, f)
	if span.Count == 0 {
		return nil, nil
	}

	year, month, day := span.Earliest.In(p.Zone).Date()
	date := time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
	months, days := unit.offset(date)
	date = date.AddDate(0, -months, -days)
	for start := span.Earliest; !start.After(span.Latest); {
		if len(buckets) == MaxPeriods {
			return nil, fault.Query("%s spans more than the limit of %d %ss", fault.Quote(f.Name), MaxPeriods, p.Unit)
		}
		next := date.AddDate(0, unit.months, unit.days)
		end := p.startOf(next)
		within := value.Range{Low: value.TimeScore(start.UnixMicro()), High: value.TimeScore(end.UnixMicro() - 1)}
		buckets = append(buckets, compile.Bucket{Name: unit.name(date), Within: within})
		date = next
		start = end
	}
	return buckets, nil
}

// startOf returns the first moment of a date in the zone.
func (p Periods) startOf(date time.Time) time.Time {
	// Midnight may be skipped or come twice, so this searches the seconds of the days around it.
	const day = 24 * 60 * 60
	before := date.Unix() - day
	seconds := sort.Search(2*day, func(i int) bool {
		_, offset := time.Unix(before+int64(i), 0).In(p.Zone).Zone()
		return i+offset >= day
	})
	return time.Unix(before+int64(seconds), 0)
}
