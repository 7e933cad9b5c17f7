package tabulate

import (
	"bytes"
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"

	"github.com/shortlist/shortlist/engine/internal/aggregate"
)

var leadingNumber = regexp.MustCompile(`^[-+]?\d+(,\d{3})*(\.\d+)?`)

// Natural sorts counts in place as a reader expects. Values that start with a number come first, by
// that number, since a collation knows neither signs nor fractions. So do bands of money. The rest are
// alphabetical, with runs of digits read as numbers.
func Natural(counts []aggregate.ValueCount) []aggregate.ValueCount {
	if ascendingIntegers(counts) {
		return counts
	}
	type keyed struct {
		aggregate.ValueCount
		number float64
		key    []byte
	}
	collator := collate.New(language.Und, collate.Numeric)
	space := new(collate.Buffer)
	all := make([]keyed, len(counts))
	for i, count := range counts {
		all[i] = keyed{count, numberOf(count.Value), collator.KeyFromString(space, count.Value)}
	}
	slices.SortFunc(all, func(a, b keyed) int {
		return cmp.Or(cmp.Compare(a.number, b.number), bytes.Compare(a.key, b.key), strings.Compare(a.Value, b.Value))
	})
	for i := range all {
		counts[i] = all[i].ValueCount
	}
	return counts
}

// numberOf returns the number by which a value is ordered, or infinity if it has none.
func numberOf(text string) float64 {
	if amount, found := moneyBand(text); found {
		return amount
	}
	digits := strings.ReplaceAll(leadingNumber.FindString(text), ",", "")
	number, err := strconv.ParseFloat(digits, 64)
	if err != nil {
		return math.Inf(1)
	}
	return number
}

// ascendingIntegers reports whether the values are integers in order. The index gives scales and ages that
// way, and they need no collating.
func ascendingIntegers(counts []aggregate.ValueCount) bool {
	previous := math.MinInt32
	for _, count := range counts {
		n, err := strconv.Atoi(count.Value)
		if err != nil || n <= previous || n > math.MaxInt32 {
			return false
		}
		previous = n
	}
	return true
}
