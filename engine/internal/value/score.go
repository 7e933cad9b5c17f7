package value

import (
	"errors"
	"fmt"
	"math"
	"math/bits"

	"github.com/shortlist/shortlist/engine/internal/fault"
)

// A score is a number or a time, encoded as a uint64 that sorts as the value does. An integer or a
// time has its sign bit flipped, an unsigned integer is unchanged, and floatScore encodes a float.
// Scores are stored in files and cursors, so these encodings must never change.

var errNaN = errors.New("NaN is not a score")

// floatScore flips every bit of a negative float, and sets the sign bit of any other.
func floatScore(f float64) uint64 {
	if f < 0 {
		return ^math.Float64bits(f)
	}
	return math.Float64bits(f) | signBit // makes -0 and 0 one score
}

// OfScore returns the value of a score of type t.
func OfScore(t Type, score uint64) Value {
	switch {
	case t == Uint:
		return Value{Type: t, bits: score}
	case t == Float && score&signBit == 0:
		return Value{Type: t, bits: ^score}
	}
	return Value{Type: t, bits: score ^ signBit}
}

// Approximate returns a score as a float, for sums. A time counts as seconds since 1970.
func Approximate(t Type, score uint64) float64 {
	if t == Float {
		return OfScore(t, score).float()
	}
	if t == Uint {
		return float64(score)
	}
	signed := float64(int64(score ^ signBit))
	if t == Time {
		return signed / microsPerSecond
	}
	return signed
}

// SumScore returns the score of a sum. Opposite infinities add up to 0, as they do in Redis.
func SumScore(sum float64) uint64 {
	if math.IsNaN(sum) {
		sum = 0
	}
	return floatScore(sum)
}

// Score returns v as a score of type t. It fails if t cannot hold v, except that a float field rounds.
func Score(t Type, v Value) (uint64, error) {
	switch {
	case t == Int && v.Type == Int:
		return v.bits ^ signBit, nil
	case t == Time && v.Type == Time && minTime <= int64(v.bits) && int64(v.bits) <= maxTime:
		return v.bits ^ signBit, nil
	case v.Type == String:
		return 0, mismatch(t, v)
	}
	score, side, err := nearest(t, v)
	switch {
	case err != nil:
		return 0, err
	case t == Time:
		return 0, errors.New("the time is outside the years 1 to 9999")
	case side != 0 && t != Float:
		return 0, fmt.Errorf("%s does not fit in a 64-bit %s", v, t)
	}
	return score, nil
}

// Add returns a score plus delta. For a time, delta is in nanoseconds, as a time.Duration is.
func Add(t Type, score uint64, delta Value) (uint64, error) {
	if t == Float {
		return addFloat(score, delta)
	}
	size, negative, err := splitSign(t, delta)
	if err != nil {
		return 0, err
	}
	if t == Time {
		size /= nanosPerMicro
	}

	// Integer scores differ by as much as their values do, so the sum can be taken on the score.
	var sum, carry uint64
	if negative {
		sum, carry = bits.Sub64(score, size, 0)
	} else {
		sum, carry = bits.Add64(score, size, 0)
	}
	// minTime itself is refused, because it is the zero time, which means "no value".
	outsideTimes := t == Time && (Micros(sum) <= minTime || Micros(sum) > maxTime)
	if carry != 0 || outsideTimes {
		return 0, overflow(OfScore(t, score), delta)
	}
	return sum, nil
}

func addFloat(score uint64, delta Value) (uint64, error) {
	deltaScore, err := Score(Float, delta)
	if err != nil {
		return 0, err
	}
	old := OfScore(Float, score)
	sum := old.float() + OfScore(Float, deltaScore).float()
	becameInfinite := math.IsInf(sum, 0) && !math.IsInf(old.float(), 0)
	if math.IsNaN(sum) || becameInfinite {
		return 0, overflow(old, delta)
	}
	return floatScore(sum), nil
}

// splitSign returns the absolute value and the sign of a delta for a field of type t. The delta must
// be a whole number.
func splitSign(t Type, delta Value) (size uint64, negative bool, err error) {
	negativeInt := delta.Type == Int && int64(delta.bits) < 0
	negativeFloat := delta.Type == Float && delta.float() < 0
	if negativeInt || negativeFloat {
		score, err := Score(Int, delta)
		return signBit - score, true, err // signBit is the score of 0
	}
	size, err = Score(Uint, delta)
	if err != nil && t != Uint {
		// The message should not speak of unsigned integers to a field that is signed.
		_, err = Score(Int, delta)
	}
	return size, false, err
}

func overflow(old, delta Value) error { return fmt.Errorf("adding %s to %s overflows", delta, old) }

// Micros returns a time's score as microseconds since 1970.
func Micros(score uint64) int64 { return int64(score ^ signBit) }

// TimeScore is the inverse of Micros.
func TimeScore(micros int64) uint64 { return uint64(micros) ^ signBit }

// mismatch returns the error for a value that is of the wrong type for a score of type t.
func mismatch(t Type, v Value) error {
	wanted := "a number"
	if t == Time {
		wanted = "a time, such as 2026-01-31 or 2026-01-31T09:30:00Z"
	}
	if !v.Type.Valid() {
		return fmt.Errorf("the value is not %s", wanted)
	}
	return fmt.Errorf("the %s %s is not %s", v.Type, fault.Quote(v.String()), wanted)
}
