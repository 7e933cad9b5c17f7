package cell

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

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
	if len(unit) == 3 && strings.Trim(unit, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") == "" {
		code, err := currency.ParseISO(unit)
		if err != nil || !strings.Contains(text, " ") { // CUP-12 is a product, and not Cuban pesos.
			return text, ""
		}
		unit = fmt.Sprint(currency.Symbol(code))
	}
	return strings.Repeat("-", len(parts[1])) + parts[2] + parts[4], bareSigns.Replace(unit)
}

// bareSigns makes USD, US$ and $ one unit. Any other country's dollar differs from a bare $.
var bareSigns = strings.NewReplacer("US$", "$", "JP¥", "¥")
