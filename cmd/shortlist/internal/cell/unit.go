package cell

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/currency"
)

const unitPattern = `([A-Z]{0,3}\p{Sc}|[A-Z]{3}|kr\.?|zł|Kč|%)?`

// The groups are an opening bracket, a sign, a unit, the number, a unit and a closing bracket.
var amountPattern = regexp.MustCompile(`^(\(?)([-+]?) ?` + unitPattern + ` *([-+.,]?\d(?:.*\d)?) ?` + unitPattern + `(\)?)$`)

// cutUnit takes the currency or the percent sign off an amount, and turns an accountant's brackets into a minus.
// It returns any other text as it is.
func cutUnit(text string) (number, unit string) {
	parts := amountPattern.FindStringSubmatch(text)
	if parts == nil || len(parts[1]) != len(parts[6]) || (parts[3] != "" && parts[5] != "") {
		return text, ""
	}
	unit = cmp.Or(parts[3], parts[5])
	if code, err := currency.ParseISO(unit); err == nil {
		unit = unit[:2] + fmt.Sprint(currency.NarrowSymbol(code)) // USD is then the same as US$.
	} else if len(unit) == 3 && strings.Trim(unit, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") == "" {
		return text, ""
	}
	return strings.Repeat("-", len(parts[1])) + parts[2] + parts[4], unit
}

// SameUnit reports whether two units may be one. A bare sign such as $ may be any country's.
func SameUnit(a, b string) bool {
	bareSignOf := func(sign, other string) bool {
		return utf8.RuneCountInString(sign) == 1 && strings.HasSuffix(other, sign)
	}
	return a == b || bareSignOf(a, b) || bareSignOf(b, a)
}
