package cell

import (
	"cmp"
	"errors"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// An Order is the order of the day, month and year in a date such as 03/04/2020.
type Order string

// The orders. A date that starts with a year of four digits, or names its month, needs none.
const (
	DayFirst   Order = "dmy"
	MonthFirst Order = "mdy"
	YearFirst  Order = "ymd"
)

// A DateFormat says how to read dates.
type DateFormat struct {
	Order Order
	// ShortYears allows years of two digits, for 1969 to 2068.
	ShortYears bool
}

var (
	// ErrShortYear is a date with a year of two digits. Only the user can confirm its century, and
	// which of its parts is the year.
	ErrShortYear = errors.New("has a year of two digits; to read those as 1969 to 2068, give --date-order dmy, mdy or ymd")

	errNotTime = errors.New("is not a date such as 2026-01-31, 31 Jan 2026 or 2026-01-31T09:30:00Z")
	errCount   = errors.New("is a count of days or seconds, not a date; save the column as dates, or index it with --number")
	errNoDay   = errors.New("is not a day of the calendar")
	// ErrZone is a time with the name of a zone, and no offset.
	ErrZone = errors.New("names its time zone, and such names have several meanings; write an offset such as -05:00, or index the column with --tag")

	// The patterns match text in lower case. The groups of clockPattern are the date, the time of day,
	// the "a" or "p" of a.m. or p.m., the offset and the name of the zone.
	clockPattern = regexp.MustCompile(`^(.+?)(?:t|,? +(?:at )?)(\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?) ?(?:([ap])\.?m\.?)? ?(?:(?:utc|gmt)?([-+]\d\d?(?::?\d\d)?))? ?([a-z]{1,5}|\(.*\))?$`)
	weekday      = regexp.MustCompile(`^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +`)
	datePattern  = regexp.MustCompile(`^(\d+|[a-z]+)(?:st|nd|rd|th)?(?:([-/.]|[.,]? +)(\d+|[a-z]+)(?:st|nd|rd|th)?(?:(?:[-/.]|[.,]? +)(\d+))?)?$`)
	plainDates   = strings.NewReplacer("\u00a0", " ", "\u202f", " ", "年", "-", "月", "-", "日", "")
)

// ParseTime reads a date, with or without a time of day. A bare year or month is its start. It is in
// UTC unless it has an offset.
func ParseTime(text string, format DateFormat) (time.Time, error) {
	t, err := parseTime(text, format)
	if err != nil {
		return time.Time{}, err
	}
	t = t.UTC()
	if t.Year() < 1 || t.Year() > 9999 {
		return time.Time{}, errors.New("is outside the years 1 to 9999")
	}
	return t, nil
}

func parseTime(text string, format DateFormat) (time.Time, error) {
	if t, ok := parseISO(text); ok {
		return t, nil
	}
	const maxBytes = 80
	if len(text) > maxBytes {
		return time.Time{}, errNotTime
	}
	text = plainDates.Replace(strings.ToLower(text))
	text = weekday.ReplaceAllString(text, "")
	parts := clockPattern.FindStringSubmatch(text)
	if parts == nil {
		return format.parseDate(text)
	}
	day, err := format.parseDate(parts[1])
	if err != nil {
		return time.Time{}, err
	}
	since, err := sinceMidnight(parts[2], parts[3], parts[4], parts[5])
	return day.Add(since), err
}

// parseISO reads the commonest forms, which start like 2026-01-31, without a regular expression.
func parseISO(text string) (t time.Time, ok bool) {
	if len(text) < len(time.DateOnly) || text[4] != '-' {
		return time.Time{}, false
	}
	layout := time.RFC3339
	switch len(text) {
	case len(time.DateOnly):
		layout = time.DateOnly
	case len(time.DateTime):
		layout = time.DateTime
	}
	t, err := time.Parse(layout, text)
	return t, err == nil
}

// sinceMidnight returns how long after the start of the day in UTC a time is.
func sinceMidnight(clock, meridiem, offset, zone string) (time.Duration, error) {
	isUTC := zone == "" || zone == "z" || zone == "utc" || zone == "gmt"
	if offset == "" && !isUTC {
		return 0, ErrZone
	}
	layout := "15:04"
	if meridiem != "" {
		layout = "3:04"
	}
	if strings.Count(clock, ":") == 2 {
		layout += ":05"
	}
	if meridiem != "" {
		layout += "pm"
		clock += meridiem + "m"
	}
	offset = strings.ReplaceAll(cmp.Or(offset, "+00"), ":", "")
	if len(offset)%2 == 0 { // Its hour has one digit.
		offset = offset[:1] + "0" + offset[1:]
	}
	layout += "-0700"[:len(offset)] // the offset may have no minutes
	t, err := time.Parse(layout, clock+offset)
	if err != nil {
		return 0, errors.New("has no such time of day")
	}
	return t.Sub(time.Date(0, 1, 1, 0, 0, 0, 0, time.UTC)), nil
}

// parseDate reads a date of one, two or three parts, with no time of day.
func (f DateFormat) parseDate(text string) (time.Time, error) {
	parts := datePattern.FindStringSubmatch(text)
	if parts == nil {
		return time.Time{}, errNotTime
	}
	first, separator, second, third := parts[1], parts[2], parts[3], parts[4]
	switch {
	case second == "":
		return f.parseOnePart(text, first)
	case third == "":
		return f.parseTwoParts(first, separator, second)
	}
	return f.parseThreeParts(first, second, third)
}

func isYear(part string) bool { return len(part) == 4 && allDigits(part) }

// isCount reports whether a part is a number too long for a year, such as a spreadsheet's count of days.
func isCount(part string) bool { return len(part) > 4 && allDigits(part) }

// parseOnePart reads 2026 or 20260131. The part is the text without any suffix such as "th".
func (f DateFormat) parseOnePart(text, part string) (time.Time, error) {
	switch {
	case isYear(text):
		return f.date(text, "1", "1")
	case len(text) == len("20260131") && allDigits(text):
		return f.date(text[:4], text[4:6], text[6:])
	case isCount(part):
		return time.Time{}, errCount
	}
	return time.Time{}, errNotTime
}

// parseTwoParts reads a year and a month, in either order.
func (f DateFormat) parseTwoParts(first, separator, second string) (time.Time, error) {
	switch {
	case isCount(first) && separator == ".":
		return time.Time{}, errCount
	case isYear(first) && separator != ".": // 2026.5 may mean the middle of the year, and not May
		return f.date(first, second, "1")
	case isYear(second):
		return f.date(second, first, "1")
	}
	return time.Time{}, errNotTime
}

// parseThreeParts uses the format's Order only if the date itself does not show the order.
func (f DateFormat) parseThreeParts(first, second, third string) (time.Time, error) {
	switch {
	case !allDigits(first): // Jan 31 2026
		return f.date(third, first, second)
	case isYear(first), f.Order == YearFirst && !isYear(third): // 2026-01-31 or 26-01-31
		return f.date(first, second, third)
	case !allDigits(second), f.Order == DayFirst: // 31 Jan 2026 or 31/01/2026
		return f.date(third, second, first)
	case f.Order == MonthFirst: // 01/31/2026
		return f.date(third, first, second)
	}
	return time.Time{}, errors.New("does not start with its year")
}

// date checks the three parts of a date, and returns the start of that day in UTC.
func (f DateFormat) date(year, month, day string) (time.Time, error) {
	m := monthNumber(month)
	monthWellFormed := m != 0
	if allDigits(month) {
		monthWellFormed = len(month) <= 2
	}
	dayWellFormed := allDigits(day) && len(day) <= 2
	yearWellFormed := len(year) == 4 || len(year) == 2
	if !monthWellFormed || !dayWellFormed || !yearWellFormed {
		return time.Time{}, errNotTime
	}
	layout := "2006 1 2"
	if len(year) == 2 {
		if !f.ShortYears {
			return time.Time{}, ErrShortYear
		}
		layout = "06 1 2"
	}
	t, err := time.Parse(layout, year+" "+strconv.Itoa(m)+" "+day)
	if err != nil {
		return t, errNoDay
	}
	return t, nil
}

// monthNumber reads digits, or three or more letters of an English name. It returns 0 for anything else.
func monthNumber(text string) int {
	if len(text) >= 3 {
		for m := time.January; m <= time.December; m++ {
			if strings.HasPrefix(strings.ToLower(m.String()), text) {
				return int(m)
			}
		}
	}
	n, _ := strconv.Atoi(text)
	return n
}
