// Package cell reads numbers, dates and flags as people and spreadsheets write them.
//
// Some cells can be read in two ways, such as 1,234 and 03/04/2020. The parsers never guess: each is
// told which format to use, and a Detector finds the format that a whole column allows.
//
// The text of an error is the rest of a sentence that starts with the cell, such as "is not a date".
package cell

import (
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/width"
)

// A Mark is a decimal mark: the character before a number's fraction.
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
	// Unit is a currency or a percent sign, or "".
	Unit string
}

var (
	errNotPointNumber = errors.New("is not a number such as 1234.5 or 1,234.5")
	errNotCommaNumber = errors.New("is not a number such as 1234,5 or 1.234,5")
	errRounded        = errors.New("would be rounded: a column is exact only if all its cells are signed 64-bit integers")
	errRange          = errors.New("is too large for a number")

	pointPattern = numberPattern(`\.`, ",")
	commaPattern = numberPattern(",", `\.`)

	asciiPunctuation = strings.NewReplacer("−", "-", "\u00a0", " ", "\u202f", " ", "\u2009", " ", "’", "'")
)

// numberPattern matches numbers with a decimal mark. Thousands may be separated by the other mark, by
// spaces or by apostrophes, but by only one of those in a number. The last group has three digits.
// With the other mark, the earlier groups may have two, as in India.
func numberPattern(mark, other string) *regexp.Regexp {
	whole := `\d+`
	for _, s := range []string{other, " ", "'"} {
		whole += `|[1-9]\d{0,2}(?:` + s + `\d{3})+`
	}
	whole += `|[1-9]\d?(?:` + other + `\d\d)+` + other + `\d{3}`
	return regexp.MustCompile(`^[-+]?(?:(?:` + whole + `)(?:` + mark + `\d*)?|` + mark + `\d+)(?:[eE][-+]?\d+)?$`)
}

// ParseNumber reads a number with the given decimal mark, and perhaps separators of thousands and a unit.
func ParseNumber(text string, mark Mark) (Number, error) {
	text, unit, err := toGoSyntax(text, mark)
	if err != nil {
		return Number{}, err
	}
	if !strings.ContainsAny(text, ".eE") {
		n, err := strconv.ParseInt(text, 10, 64)
		if err != nil {
			return Number{}, errRounded
		}
		return Number{Float: float64(n), Int: n, Whole: true, Unit: unit}, nil
	}
	f, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return Number{}, errRange
	}
	return Number{Float: f, Unit: unit}, nil
}

// toGoSyntax checks a number, and returns it with a decimal point and no separators of thousands.
func toGoSyntax(text string, mark Mark) (number, unit string, err error) {
	// The commonest cells, such as 12 and 12.5, are decided without a regular expression.
	whole, fraction, hasPoint := strings.Cut(text, ".")
	if plainInteger(whole) && (!hasPoint || allDigits(fraction)) {
		if !hasPoint || mark != Comma {
			return text, "", nil
		}
		// With a decimal comma, a point can only separate thousands.
		if len(fraction) != 3 {
			return "", "", errNotCommaNumber
		}
	}

	text, unit = cutUnit(asciiPunctuation.Replace(width.Fold.String(text)))
	if mark == Comma && !commaPattern.MatchString(text) {
		return "", "", errNotCommaNumber
	}
	if mark != Comma && !pointPattern.MatchString(text) {
		return "", "", errNotPointNumber
	}
	return strings.Map(func(r rune) rune {
		switch {
		case r == rune(mark):
			return '.'
		case strings.ContainsRune(".,' ", r):
			return -1 // drops the separator
		}
		return r
	}, text), unit, nil
}

// AsFloat returns the number for a column that has fractions. It fails for an integer that a float
// cannot hold exactly.
func (n Number) AsFloat() (float64, error) {
	if n.Whole && (n.Float >= math.MaxInt64 || int64(n.Float) != n.Int) {
		return 0, errRounded
	}
	return n.Float, nil
}

func plainInteger(text string) bool { return allDigits(strings.TrimPrefix(text, "-")) }

func allDigits(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return r < '0' || r > '9' })
}
