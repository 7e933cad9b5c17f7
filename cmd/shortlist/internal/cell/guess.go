package cell

import "strings"

// IsNumberOrTime reports whether a cell is a number or a date in some format. A column's name seldom is.
func IsNumberOrTime(text string) bool {
	point, pointErr := ParseNumber(text, Point)
	comma, commaErr := ParseNumber(text, Comma)
	if point.Unit != "" || comma.Unit != "" {
		return false // A column may well be named "10%" or "USD 2020".
	}
	_, dayErr := ParseTime(text, DateFormat{Order: DayFirst, ShortYears: true})
	_, monthErr := ParseTime(text, DateFormat{Order: MonthFirst, ShortYears: true})
	return pointErr == nil || commaErr == nil || dayErr == nil || monthErr == nil
}

// LooksLikeCode reports whether a cell would lose something if it were read as a number: a postcode's
// leading zero, the dots of an IP address or a phone number's plus.
func LooksLikeCode(text string) bool {
	const shortestPhone = len("+1234567")
	leadingZero := len(text) > 1 && text[0] == '0' && allDigits(text[1:2])
	ipAddress := strings.Count(text, ".") == 3 && !strings.Contains(text, ",")
	phoneNumber := len(text) >= shortestPhone && text[0] == '+' && !strings.ContainsAny(text, ".,")
	return leadingZero || ipAddress || phoneNumber
}
