package counter

import (
	"math"
	"math/bits"
)

// A decaySum is the sum of amount × 2^(time ÷ half-life) over an item's events. Dividing every item's by the
// same 2^(now ÷ half-life) would give the decayed scores, so these are in the same order at any time.
//
// It is a floating-point number whose exponent has 64 bits, so it neither overflows nor loses precision
// with age. Its arithmetic gives the same bits on every processor, as replicas need.
type decaySum struct {
	mantissa float64 // 0, or from a half up to 1, of either sign
	exponent int64
}

func normalized(mantissa float64, exponent int64) decaySum {
	if mantissa == 0 {
		return decaySum{}
	}
	fraction, shift := math.Frexp(mantissa)
	return decaySum{mantissa: fraction, exponent: exponent + int64(shift)}
}

// plus returns the sum with one more event.
func (s decaySum) plus(e event, halfLife int64) decaySum {
	whole, fraction := halfLives(e.at, halfLife)
	term := normalized(float64(e.amount)*exp2(fraction), whole)
	if term.mantissa == 0 {
		return s
	}
	if s.mantissa == 0 {
		return term
	}
	exponent := max(s.exponent, term.exponent)
	return normalized(s.over(exponent)+term.over(exponent), exponent)
}

// over returns the sum divided by a power of two.
func (s decaySum) over(exponent int64) float64 {
	const beyondFloats = 2000
	return math.Ldexp(s.mantissa, int(min(max(s.exponent-exponent, -beyondFloats), beyondFloats)))
}

// at returns the decayed score at a time.
func (s decaySum) at(now, halfLife int64) float64 {
	whole, fraction := halfLives(now, halfLife)
	return s.over(whole) / exp2(fraction)
}

// halfLives splits a time into whole half-lives since the epoch, and a fraction of one.
func halfLives(at, halfLife int64) (whole int64, fraction float64) {
	whole = floorDiv(at, halfLife)
	return whole, float64(at-whole*halfLife) / float64(halfLife)
}

// exp2 returns 2^x for x from 0 to 1, by Taylor's series. math.Exp2 differs between processors in its last
// bit. The conversions keep the compiler from fusing a product with a sum, which only some processors do.
func exp2(x float64) float64 {
	const terms = 17
	y := x * math.Ln2
	sum := 1.0
	for n := terms; n > 0; n-- {
		sum = 1 + float64(sum*float64(y/float64(n)))
	}
	return sum
}

// score returns 64 bits in the order of the sums: a sign, an exponent that is wide enough for any event,
// and as much of the mantissa as then fits. That is 38 bits for a half-life of six hours, and 23 for a second.
func (s decaySum) score(halfLife int64) uint64 {
	const (
		zero         = 1 << 63
		mantissaBits = 52
		// Amounts raise an exponent by up to 64 and more, and amounts that cancel lower it.
		margin = 256
	)
	if s.mantissa == 0 {
		return zero
	}
	bound := lastTime/halfLife + margin
	exponent := uint64(min(max(s.exponent, -bound), bound) + bound + 1)
	fractionBits := min(63-bits.Len64(uint64(2*bound+2)), mantissaBits)

	// Rounding makes equal sums tie even if they were added up in different orders. It may carry into the
	// exponent, which is still in order.
	fraction := uint64(math.Round(math.Ldexp(2*math.Abs(s.mantissa)-1, fractionBits)))
	magnitude := exponent<<fractionBits + fraction
	if s.mantissa < 0 {
		return zero - magnitude
	}
	return zero + magnitude
}
