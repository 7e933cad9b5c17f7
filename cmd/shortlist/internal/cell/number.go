// Package cell reads numbers, dates and flags as people and spreadsheets write them.
//
// Some cells have two readings, such as 1,234 and 03/04/2020. The parsers never guess: each is told
// which reading to take, and a Trial finds the one that a whole column allows.
//
// An error is the rest of a sentence that starts with the cell.
package cell

import (
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/width"
)

// A Mark is the character before a number's fraction.
type Mark byte

// The marks.
const (
	Point Mark = '.'
	Comma Mark = ','
)

// A Number is a cell's value.
type Number struct {
	Float float64
	Int   int64
	// Whole is set if the cell is written as an integer, which Int then holds exactly.
	Whole bool
}

var (
	errNotPointed = errors.New("is not a number such as 1234.5 or 1,234.5")
	errNotComma   = errors.New("is not a number such as 1234,5 or 1.234,5")
	errRounded    = errors.New("would be rounded: a column is exact only if all its cells are signed 64-bit integers")
	errRange      = errors.New("is too large for a number")

	// The groups of thousands have one separator. The last has three digits, and the others may have
	// two, as in India.
	pointed = numberPattern(`\.`, ",")
	comma   = numberPattern(",", `\.`)

	plainSigns = strings.NewReplacer("−", "-", "\u00a0", " ", "\u202f", " ", "\u2009", " ", "’", "'")
)

func numberPattern(mark, other string) *regexp.Regexp {
	whole := `\d+`
	for _, s := range []string{other, " ", "'"} {
		whole += `|[1-9]\d{0,2}(?:` + s + `\d{3})+`
	}
	whole += `|[1-9]\d?(?:` + other + `\d\d)+` + other + `\d{3}`
	return regexp.MustCompile(`^[-+]?(?:(?:` + whole + `)(?:` + mark + `\d*)?|` + mark + `\d+)(?:[eE][-+]?\d+)?$`)
}

// ParseNumber reads a number with the given decimal mark, and perhaps separators of thousands.
func ParseNumber(text string, mark Mark) (Number, error) {
	// The commonest cells, such as 12 and 12.5, are spared the patterns.
	whole, fraction, hasPoint := strings.Cut(text, ".")
	plain := plainInteger(whole) && (!hasPoint || digits(fraction))
	if plain && hasPoint && mark == Comma && len(fraction) != 3 {
		return Number{}, errNotComma
	}
	if !plain || hasPoint && mark == Comma {
		pattern, mismatch := pointed, errNotPointed
		if mark == Comma {
			pattern, mismatch = comma, errNotComma
		}
		if text = plainSigns.Replace(width.Fold.String(text)); !pattern.MatchString(text) {
			return Number{}, mismatch
		}
		text = strings.Map(func(r rune) rune {
			if r == rune(mark) {
				return '.'
			} else if strings.ContainsRune(".,' ", r) {
				return -1
			}
			return r
		}, text)
	}
	if !strings.ContainsAny(text, ".eE") {
		n, err := strconv.ParseInt(text, 10, 64)
		if err != nil {
			return Number{}, errRounded
		}
		return Number{Float: float64(n), Int: n, Whole: true}, nil
	}
	f, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return Number{}, errRange
	}
	return Number{Float: f}, nil
}

// AsFloat returns the number for a column that has fractions, unless that would change an integer.
func (n Number) AsFloat() (float64, error) {
	if n.Whole && (n.Float >= math.MaxInt64 || int64(n.Float) != n.Int) {
		return 0, errRounded
	}
	return n.Float, nil
}

func plainInteger(text string) bool { return digits(strings.TrimPrefix(text, "-")) }

func digits(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return r < '0' || r > '9' })
}

// Code reports whether a cell has digits that reading it as a number would lose, as a postcode's
// leading zero, a phone number's plus or the dots of an IP address.
func Code(text string) bool {
	const shortestPhone = len("+1234567")
	return len(text) > 1 && text[0] == '0' && digits(text[1:2]) || strings.Count(text, ".") == 3 && !strings.Contains(text, ",") ||
		len(text) >= shortestPhone && text[0] == '+' && !strings.ContainsAny(text, ".,")
}
