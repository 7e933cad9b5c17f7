package cell

import (
	"cmp"
	"errors"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// An Order is that of the day, month and year in a date such as 03/04/2020.
type Order string

// The orders. A date that starts with a year of four digits, or names its month, needs none.
const (
	DayFirst   Order = "dmy"
	MonthFirst Order = "mdy"
	YearFirst  Order = "ymd"
)

// A Calendar says how to read dates.
type Calendar struct {
	Order Order
	// ShortYears allows years of two digits, for 1969 to 2068.
	ShortYears bool
}

var (
	// ErrShortYear is a date whose century, and the place of whose year, only the user can confirm.
	ErrShortYear = errors.New("has a year of two digits; to read those as 1969 to 2068, give --date-order dmy, mdy or ymd")

	errNotTime = errors.New("is not a date such as 2026-01-31, 31 Jan 2026 or 2026-01-31T09:30:00Z")
	errCount   = errors.New("is a count of days or seconds, not a date; save the column as dates, or index it with --number")
	errNoDay   = errors.New("is not a day of the calendar")
	errZone    = errors.New("names its time zone, and such names have several meanings; write an offset such as -05:00")

	// Lower case throughout. The parts are the date, clock, half of the day, offset and name of the zone.
	clockPattern = regexp.MustCompile(`^(.+?)(?:t|,? +(?:at )?)(\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?) ?(?:([ap])\.?m\.?)? ?(?:(?:utc|gmt)?([-+]\d\d(?::?\d\d)?))? ?([a-z]{1,5})?$`)
	weekday      = regexp.MustCompile(`^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +`)
	datePattern  = regexp.MustCompile(`^(\d+|[a-z]+)(?:st|nd|rd|th)?(?:([-/.]|[.,]? +)(\d+|[a-z]+)(?:st|nd|rd|th)?(?:(?:[-/.]|[.,]? +)(\d+))?)?$`)
	plainDates   = strings.NewReplacer("\u00a0", " ", "\u202f", " ", "年", "-", "月", "-", "日", "")
)

// ParseTime reads a date, with or without a time of day. A bare year or month is its start. It is in
// UTC unless it has an offset.
func ParseTime(text string, c Calendar) (time.Time, error) {
	t, err := parseTime(text, c)
	if t = t.UTC(); err == nil && (t.Year() < 1 || t.Year() > 9999) {
		return time.Time{}, errors.New("is outside the years 1 to 9999")
	}
	return t, err
}

func parseTime(text string, c Calendar) (time.Time, error) {
	if len(text) >= len(time.DateOnly) && text[4] == '-' { // the commonest, without the patterns
		layout := time.RFC3339
		if len(text) == len(time.DateOnly) {
			layout = time.DateOnly
		} else if len(text) == len(time.DateTime) {
			layout = time.DateTime
		}
		if t, err := time.Parse(layout, text); err == nil {
			return t, nil
		}
	}
	const longest = 80
	if len(text) > longest {
		return time.Time{}, errNotTime
	}
	text = weekday.ReplaceAllString(plainDates.Replace(strings.ToLower(text)), "")
	parts := clockPattern.FindStringSubmatch(text)
	if parts == nil {
		return c.day(text)
	}
	day, err := c.day(parts[1])
	if err != nil {
		return day, err
	}
	since, err := sinceMidnight(parts[2], parts[3], parts[4], parts[5])
	return day.Add(since), err
}

// sinceMidnight returns how long after the start of the day in UTC a time is.
func sinceMidnight(clock, half, offset, zone string) (time.Duration, error) {
	if offset == "" && zone != "" && zone != "z" && zone != "utc" && zone != "gmt" {
		return 0, errZone
	}
	layout := "15:04"
	if half != "" {
		layout = "3:04"
	}
	if strings.Count(clock, ":") == 2 {
		layout += ":05"
	}
	if half != "" {
		layout, clock = layout+"pm", clock+half+"m"
	}
	offset = strings.ReplaceAll(cmp.Or(offset, "+00"), ":", "")
	t, err := time.Parse(layout+"-0700"[:len(offset)], clock+offset)
	if err != nil {
		return 0, errors.New("has no such time of day")
	}
	return t.Sub(time.Date(0, 1, 1, 0, 0, 0, 0, time.UTC)), nil
}

func (c Calendar) day(text string) (time.Time, error) {
	parts := datePattern.FindStringSubmatch(text)
	if parts == nil {
		return time.Time{}, errNotTime
	}
	first, separator, second, third := parts[1], parts[2], parts[3], parts[4]
	isYear := func(part string) bool { return len(part) == 4 && digits(part) }
	switch {
	case second == "" && isYear(text):
		return c.date(first, "1", "1")
	case second == "" && len(text) == len("20260131") && digits(text):
		return c.date(first[:4], first[4:6], first[6:])
	case third == "" && len(first) > 4 && digits(first) && (second == "" || separator == "."):
		return time.Time{}, errCount
	case third == "" && isYear(first) && separator != ".": // 2026.5 may be half a year
		return c.date(first, second, "1")
	case third == "" && isYear(second):
		return c.date(second, first, "1")
	case third == "":
		return time.Time{}, errNotTime
	case !digits(first):
		return c.date(third, first, second)
	case isYear(first), c.Order == YearFirst && !isYear(third):
		return c.date(first, second, third)
	case !digits(second), c.Order == DayFirst:
		return c.date(third, second, first)
	case c.Order == MonthFirst:
		return c.date(third, first, second)
	}
	return time.Time{}, errors.New("does not start with its year")
}

func (c Calendar) date(year, month, day string) (time.Time, error) {
	m := monthNumber(month)
	if m == 0 && !digits(month) || len(month) > 2 && digits(month) || !digits(day) || len(day) > 2 || len(year) != 4 && len(year) != 2 {
		return time.Time{}, errNotTime
	}
	layout := "2006 1 2"
	if len(year) == 2 {
		if layout = "06 1 2"; !c.ShortYears {
			return time.Time{}, ErrShortYear
		}
	}
	t, err := time.Parse(layout, year+" "+strconv.Itoa(m)+" "+day)
	if err != nil {
		return t, errNoDay
	}
	return t, nil
}

// monthNumber reads digits, or three or more letters of an English name. It returns 0 for anything else.
func monthNumber(text string) int {
	for m := time.January; m <= time.December && len(text) >= 3; m++ {
		if strings.HasPrefix(strings.ToLower(m.String()), text) {
			return int(m)
		}
	}
	n, _ := strconv.Atoi(text)
	return n
}

// Typed reports whether a cell is a number or a date under some reading, which a column's name seldom is.
func Typed(text string) bool {
	_, pointErr := ParseNumber(text, Point)
	_, commaErr := ParseNumber(text, Comma)
	_, dayErr := ParseTime(text, Calendar{DayFirst, true})
	_, monthErr := ParseTime(text, Calendar{MonthFirst, true})
	return pointErr == nil || commaErr == nil || dayErr == nil || monthErr == nil
}
