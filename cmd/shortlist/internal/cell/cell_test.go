package cell

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestNumbers(t *testing.T) {
	const none = -999.0
	for text, want := range map[string][2]float64{ // with a decimal point, and with a comma
		"12": {12, 12}, "-0012": {-12, -12}, "+5": {5, 5}, "−3": {-3, -3}, "１２．５": {12.5, none},
		"1,234": {1234, 1.234}, "1.234": {1.234, 1234}, "0,123": {none, 0.123}, "1234,567": {none, 1234.567},
		"1,234.5": {1234.5, none}, "1.234,5": {none, 1234.5}, "1\u202f234,5": {none, 1234.5}, "1’234.5": {1234.5, none},
		"12,34,567": {1234567, none}, "1.234.567": {none, 1234567}, ".5": {0.5, none}, "1,5E3": {none, 1500},
		"1,23,4": {none, none}, "1,234 567": {none, none}, "12 34": {none, none}, "1_000": {none, none}, "0x10": {none, none},
		"NaN": {none, none}, "inf": {none, none}, "1e999": {none, none}, "(5": {none, none}, "(-5)": {none, none}, "$5€": {none, none}, "ABC 5": {none, none}, "5 kg": {none, none},
		"5%": {5, 5}, "(5)": {-5, -5}, "US$1,250.00": {1250, none}, "-$3.50": {-3.5, none}, "$-3.50": {-3.5, none}, "($20.00)": {-20, none},
		"12,50\u00a0€": {none, 12.5}, "CHF 1'200.50": {1200.5, none}, "99 kr": {99, 99},
		"-":                   {none, none},
		"9223372036854775808": {none, none},
	} {
		for i, mark := range []Mark{Point, Comma} {
			n, err := ParseNumber(text, mark)
			if err != nil {
				n.Float = none
			}
			assert.Equal(t, want[i], n.Float, "%q with %c", text, mark)
		}
	}
	for text, exact := range map[string]bool{"9007199254740992": true, "9007199254740993": false, "9223372036854775807": false} {
		n, err := ParseNumber(text, Point)
		require.NoError(t, err)
		_, err = n.AsFloat()
		assert.Equal(t, exact, err == nil, text)
	}
}

func TestTimes(t *testing.T) {
	for want, texts := range map[string][]string{
		"2020-01-01T00:00:00Z": {"2020"},
		"2020-03-01T00:00:00Z": {"2020-03", "2020/3", "03/2020", "Mar 2020", "March, 2020", "2020年3月1日"},
		"2020-04-03T00:00:00Z": {
			"2020-04-03", "2020-4-3", "2020.04.03", "20200403", "03/04/2020", "3. 4. 2020", "3 Apr 2020", "03-APR-2020", "Apr. 3rd, 2020",
			"Friday, April 3, 2020", "3/4/2020 12:00 AM", "2020-04-02T19:00-05:00",
		},
		"2020-04-03T21:30:05.25Z": {
			"2020-04-03T21:30:05.25Z", "2020-04-03 21:30:05,25", "2020-04-03 23:30:05.25+02", "3 Apr 2020 at 9:30:05.25\u202fp.m.",
			"Fri, 03 Apr 2020 21:30:05.25 GMT", "2020-04-03 16:30:05.25 -0500 EST",
			"2020/04/04 3:00:05.25 AM GMT+5:30", "2020/04/03 6:30:05.25 PM GMT-3", "Fri Apr 03 2020 23:30:05.25 GMT+0200 (Central European Summer Time)",
		},
	} {
		for _, text := range texts {
			got, err := ParseTime(text, DateFormat{Order: DayFirst})
			require.NoError(t, err, text)
			assert.Equal(t, want, got.Format(time.RFC3339Nano), text)
		}
	}
	for cause, texts := range map[string][]string{
		"is not a date":        {"2000-", "1990-06-", "1985-010-04", "201-10-04", "1996-02-02[", "2020.5", "May", "3 Ma 2020", "12:30", "1-2", "1992-044"},
		"day of the calendar":  {"2021-02-29", "2020-13", "31/04/2020", "2020-00-01"},
		"count of days":        {"46027", "46027.5", "1700000000"},
		"year of two digits":   {"3/4/20", "3-Apr-20"},
		"names its time zone":  {"2020-04-03 10:00 CST"},
		"no such time of day":  {"2020-04-03 25:00", "2020-04-03 13:00 pm"},
		"outside the years 1 ": {"0000", "9999-12-31T23:00:00-05:00"},
	} {
		for _, text := range texts {
			_, err := ParseTime(text, DateFormat{Order: DayFirst})
			assert.ErrorContains(t, err, cause, text)
		}
	}
	for order, want := range map[Order]string{DayFirst: "2005-04-03", MonthFirst: "2005-03-04", YearFirst: "2003-04-05"} {
		got, err := ParseTime("03/04/05", DateFormat{order, true})
		require.NoError(t, err)
		assert.Equal(t, want, got.Format(time.DateOnly))
	}
}
