package value

import (
	"encoding/hex"
	"strconv"
	"strings"
	"time"
)

// parseScore reads text for a field of type t: as a time for a time field, and otherwise as a number.
func parseScore(t Type, text string) (Value, bool) {
	if t == Time {
		return parseTime(text)
	}
	if v, ok := parseInteger(text); ok {
		return v, true
	}
	f, err := strconv.ParseFloat(text, 64)
	return ofFloat(f), err == nil
}

// parseCanonicalInteger reads an integer only if it is written as [Value.String] would write it. It
// refuses "007", "+7" and "-0".
func parseCanonicalInteger(text string) (Value, bool) {
	const maxDigits = len("18446744073709551615")
	digits := strings.TrimPrefix(text, "-")
	if digits == "" || len(digits) > maxDigits {
		return Value{}, false
	}
	if digits[0] == '0' && text != "0" {
		return Value{}, false
	}
	for i := range len(digits) {
		if digits[i] < '0' || digits[i] > '9' {
			return Value{}, false
		}
	}
	return parseInteger(text)
}

// parseInteger reads an Int, or a Uint if the number is too large for that.
func parseInteger(text string) (Value, bool) {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return Value{Type: Int, bits: uint64(n)}, true
	}
	n, err := strconv.ParseUint(text, 10, 64)
	return Value{Type: Uint, bits: n}, err == nil
}

func parseUUID(text string) (Value, bool) {
	raw, err := hex.DecodeString(strings.ReplaceAll(text, "-", ""))
	return Value{Type: UUID, text: string(raw)}, err == nil && len(raw) == uuidBytes
}

// minuteLayout is the longest of the timeLayouts that match text of only one length.
const minuteLayout = "2006-01-02T15:04"

// A timeLayout is one way to write a time.
type timeLayout struct {
	format string
	// next returns the start of the following period. It is nil if the text is one moment.
	next func(time.Time) time.Time
}

var timeLayouts = [...]timeLayout{
	{"2006", nextYear}, {"2006-01", nextMonth}, {time.DateOnly, nextDay}, {"2006-01-02T15", nextHour}, {minuteLayout, nextMinute},
	{time.RFC3339, nil}, {"2006-01-02T15:04:05", nil}, {"2006-01-02T15:04Z07:00", nextMinute}, {"2006-01-02T15Z07:00", nextHour},
}

// parseTimeText reads RFC 3339, or a prefix of it. A prefix means the start of that period in UTC.
func parseTimeText(text string) (time.Time, timeLayout, bool) {
	text = strings.ToUpper(text) // RFC 3339 allows t and z, and time.Parse does not
	text = strings.Replace(text, " ", "T", 1)
	for _, layout := range &timeLayouts {
		// Each failed try allocates, so a layout of fixed length is tried only on text of that length.
		fixedLength := len(layout.format) <= len(minuteLayout)
		if fixedLength && len(layout.format) != len(text) {
			continue
		}
		if t, err := time.Parse(layout.format, text); err == nil {
			return t, layout, true
		}
	}
	return time.Time{}, timeLayout{}, false
}

func parseTime(text string) (Value, bool) {
	if t, _, ok := parseTimeText(text); ok {
		return ofTime(t), true
	}
	// Every time after the year 9999 is this one Value. Its text must read back, but time.Parse refuses
	// a year of five digits.
	beyond := Value{Type: Time, bits: maxTime + 1}
	return beyond, strings.EqualFold(strings.Replace(text, " ", "T", 1), beyond.String())
}
