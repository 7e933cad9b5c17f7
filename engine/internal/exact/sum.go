// Package exact adds floats without rounding, so that a total does not depend on the order of its terms.
package exact

import (
	"math"
	"math/big"
	"math/bits"
	"slices"
)

const (
	digitBits = 32
	digitMask = 1<<digitBits - 1

	fractionBits = 52
	exponentBias = 1023
)

// A Sum is a fixed-point number as wide as its terms need, which is known as a superaccumulator. It takes
// up to 2³¹ terms. The zero Sum is 0, and a Sum must not be copied.
type Sum struct {
	// digits[i] counts units of 2^(digitBits*(first+i)). Each has spare bits, so adding never carries.
	digits []int64
	first  int
	// infinite is the sum of the terms that are not finite.
	infinite float64
}

// Add adds a float.
func (s *Sum) Add(x float64) {
	if math.IsInf(x, 0) || math.IsNaN(x) {
		s.infinite += x
		return
	}
	mantissa, exponent := split(x)
	s.add(mantissa, exponent, x < 0)
}

// AddProduct adds the product of two finite floats.
func (s *Sum) AddProduct(x, y float64) {
	xMantissa, xExponent := split(x)
	yMantissa, yExponent := split(y)
	high, low := bits.Mul64(xMantissa, yMantissa)
	negative := x < 0 != (y < 0)
	s.add(low, xExponent+yExponent, negative)
	s.add(high, xExponent+yExponent+64, negative)
}

// AddScaled adds a 128-bit integer times 2^exponent.
func (s *Sum) AddScaled(high, low uint64, exponent int) {
	s.add(low, exponent, false)
	s.add(high, exponent+64, false)
}

// AddSum adds another Sum.
func (s *Sum) AddSum(other *Sum) {
	s.infinite += other.infinite
	if len(other.digits) == 0 {
		return
	}
	digits := s.window(other.first, len(other.digits))
	for i, digit := range other.digits {
		digits[i] += digit
	}
}

// split returns the integer and the power of two whose product is the magnitude of a finite float.
func split(x float64) (mantissa uint64, exponent int) {
	magnitude := math.Float64bits(math.Abs(x))
	mantissa = magnitude & (1<<fractionBits - 1)
	biased := int(magnitude >> fractionBits)
	if biased > 0 {
		mantissa |= 1 << fractionBits
	}
	return mantissa, max(biased, 1) - exponentBias - fractionBits
}

func (s *Sum) add(magnitude uint64, exponent int, negative bool) {
	if magnitude == 0 {
		return
	}
	shift := exponent & (digitBits - 1)
	high, low := bits.Mul64(magnitude, 1<<shift)
	sign := int64(1)
	if negative {
		sign = -1
	}
	digits := s.window((exponent-shift)/digitBits, 3)
	digits[0] += sign * int64(low&digitMask)
	digits[1] += sign * int64(low>>digitBits)
	digits[2] += sign * int64(high)
}

// window returns so many digits from a place, and widens the sum if it lacks any.
func (s *Sum) window(first, count int) []int64 {
	if len(s.digits) == 0 {
		s.first = first
	}
	if first < s.first {
		s.digits = slices.Concat(make([]int64, s.first-first), s.digits)
		s.first = first
	}
	start := first - s.first
	if missing := start + count - len(s.digits); missing > 0 {
		s.digits = append(s.digits, make([]int64, missing)...)
	}
	return s.digits[start : start+count]
}

// Big returns the sum of the finite terms.
func (s *Sum) Big() *big.Float {
	var total, digit big.Int
	for _, d := range slices.Backward(s.digits) {
		total.Lsh(&total, digitBits)
		total.Add(&total, digit.SetInt64(d))
	}
	sum := new(big.Float).SetInt(&total)
	return sum.SetMantExp(sum, digitBits*s.first)
}

// Float64 returns the sum, rounded once.
func (s *Sum) Float64() float64 {
	if s.infinite != 0 || len(s.digits) == 0 {
		return s.infinite
	}
	rounded, _ := s.Big().Float64()
	return rounded
}
