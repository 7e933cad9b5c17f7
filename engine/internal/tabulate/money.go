package tabulate

import (
	"math"
	"regexp"
	"strconv"
	"strings"
)

var (
	// money matches a value that starts with an amount, after any words that make it the open end of a scale.
	money = regexp.MustCompile(`^(?i)(?:(?P<below>less than|under|below|up to|<|≤)|more than|over|above|at least|>|≥)?\s*` +
		`(?P<minus>-)?(?:\pL{0,3}\p{Sc}\s?)?(?P<whole>\d+(?:[,.' \x{a0}\x{202f}]\d{3}\b)*)(?:[.,](?P<fraction>\d+))?`)
	currency = regexp.MustCompile(`\p{Sc}`)
	// multiple finds the k of "$40-75k", which is that of both amounts.
	multiple  = regexp.MustCompile(`^(?i)(?:\s*(?:[-–]|to)\s*\p{Sc}?([\d.]+))?\s?(k|mm?|million|bn?|billion)\b`)
	notDigits = regexp.MustCompile(`\D`)
)

// moneyBand returns where a value such as "$10,000 to $24,999" or "Less than $40k" lies on its scale.
func moneyBand(text string) (amount float64, found bool) {
	if !currency.MatchString(text) {
		return 0, false
	}
	parts := money.FindStringSubmatch(text)
	if parts == nil {
		return 0, false
	}
	part := func(name string) string { return parts[money.SubexpIndex(name)] }
	amount, _ = strconv.ParseFloat(part("minus")+notDigits.ReplaceAllString(part("whole"), "")+"."+part("fraction"), 64)
	if suffix := multiple.FindStringSubmatch(text[len(parts[0]):]); suffix != nil {
		// The k of "$500 to $1k" is only that of the second amount.
		if second, err := strconv.ParseFloat(suffix[1], 64); err != nil || amount <= second {
			amount *= map[byte]float64{'k': 1e3, 'm': 1e6, 'b': 1e9}[strings.ToLower(suffix[2])[0]]
		}
	}
	if part("below") != "" {
		return math.Nextafter(amount, math.Inf(-1)), true
	}
	return amount, true
}
