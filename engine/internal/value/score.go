package value

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/big"
	"math/bits"
	"strconv"

	"github.com/shortlist/shortlist/engine/internal/fault"
)

// A score is stored as the uint64 that sorts as its value does: an integer or time with its sign
// bit flipped, an unsigned integer as it is, and a float by floatScore.

var errNaN = errors.New("NaN is not a score")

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
	switch v := OfScore(t, score); t {
	case Float:
		return v.float()
	case Uint:
		return float64(v.bits)
	case Time:
		return float64(int64(v.bits)) / 1e6
	default:
		return float64(int64(v.bits))
	}
}

// SumScore returns the score of a sum. Opposite infinities add up to 0, as they do in Redis.
func SumScore(sum float64) uint64 {
	if math.IsNaN(sum) {
		sum = 0
	}
	return floatScore(sum)
}

// Score returns v as a score of type t, which must be able to hold it.
func Score(t Type, v Value) (uint64, error) {
	switch {
	case t == Int && v.Type == Int, t == Time && v.Type == Time && firstTime <= int64(v.bits) && int64(v.bits) <= lastTime:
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
	old := OfScore(t, score)
	overflow := func() error { return fmt.Errorf("adding %s to %s overflows", delta, old) }
	if t == Float {
		d, err := Score(Float, delta)
		if err != nil {
			return 0, err
		}
		a, b := old.float(), OfScore(Float, d).float()
		if math.IsNaN(a+b) || math.IsInf(a+b, 0) && !math.IsInf(a, 0) {
			return 0, overflow()
		}
		return floatScore(a + b), nil
	}

	// Integer scores differ by what their values do, so the sum can be taken on the score.
	var size, carry uint64
	negative := delta.Type == Int && int64(delta.bits) < 0 || delta.Type == Float && delta.float() < 0
	if negative {
		signed, err := Score(Int, delta)
		if err != nil {
			return 0, err
		}
		size = signBit - signed
	} else if unsigned, err := Score(Uint, delta); err != nil {
		if t != Uint { // the message is to name the field's own type
			_, err = Score(Int, delta)
		}
		return 0, err
	} else {
		size = unsigned
	}
	if t == Time {
		size /= 1000
	}
	if negative {
		score, carry = bits.Sub64(score, size, 0)
	} else {
		score, carry = bits.Add64(score, size, 0)
	}
	if micros := int64(score ^ signBit); carry != 0 || t == Time && (micros <= firstTime || micros > lastTime) {
		return 0, overflow()
	}
	return score, nil
}

// A Relation compares a field with a value.
type Relation uint8

// The relations.
const (
	Equal Relation = iota
	AtLeast
	Above
	AtMost
	Below
)

// A Range is the scores from Low to High, both included.
type Range struct{ Low, High uint64 }

// Empty reports whether the range holds no score.
func (r Range) Empty() bool { return r.Low > r.High }

// Intersect returns the scores that are in both ranges.
func (r Range) Intersect(other Range) Range {
	return Range{max(r.Low, other.Low), min(r.High, other.High)}
}

// Ascend reports whether a is below b, as far as scores of type t can tell. Both must be valid bounds.
func Ascend(t Type, a, b Value) bool {
	if t != Time {
		t = Float // tells apart bounds that lie between the same two integers
	}
	low, lowSide, _ := nearest(t, a)
	high, highSide, _ := nearest(t, b)
	return cmp.Or(cmp.Compare(low, high), cmp.Compare(lowSide, highSide)) < 0
}

// Micros returns a time's score as microseconds since 1970.
func Micros(score uint64) int64 { return int64(score ^ signBit) }

// TimeScore is the inverse of Micros.
func TimeScore(micros int64) uint64 { return uint64(micros) ^ signBit }

// Compare returns the scores of type t that stand in a relation to v. The comparison is exact even
// when t cannot hold v. Text is read as a number or a time.
func Compare(t Type, relation Relation, v Value) (Range, error) {
	score, side, err := nearest(t, v)
	none := Range{Low: 1}
	switch {
	case err != nil || relation == Equal && side != 0:
		return none, err
	case relation == Equal:
		return Range{score, score}, nil
	case relation == AtLeast && side <= 0, relation == Above && side < 0:
		return Range{score, math.MaxUint64}, nil
	case relation == AtMost && side >= 0, relation == Below && side > 0:
		return Range{0, score}, nil
	case (relation == AtLeast || relation == Above) && score < math.MaxUint64:
		return Range{score + 1, math.MaxUint64}, nil
	case (relation == AtMost || relation == Below) && score > 0:
		return Range{0, score - 1}, nil
	}
	return none, nil
}

// nearest returns a score of type t with no other between it and v, and the side of it that v is on.
func nearest(t Type, v Value) (score uint64, side int, err error) {
	if v.Type == String {
		parsed, ok := parseScore(t, v.text)
		if !ok {
			return 0, 0, mismatch(t, v)
		}
		if size := math.Abs(parsed.float()); parsed.Type == Float && t != Float && size > 0 && size <= 1<<64 {
			if exact, ok := new(big.Rat).SetString(v.text); ok {
				score, side = nearestToRatio(t, exact)
				return score, side, nil
			}
		}
		v = parsed
	}
	switch {
	case t == Time && v.Type == Time:
		return v.bits ^ signBit, 0, nil
	case t == Time || v.Type != Int && v.Type != Uint && v.Type != Float:
		return 0, 0, mismatch(t, v)
	case v.Type == Float && math.IsNaN(v.float()):
		return 0, 0, errNaN
	case t != Float:
		score, side = nearestInteger(t, v)
		return score, side, nil
	case v.Type == Float:
		return floatScore(v.float()), 0, nil
	}
	// An integer above 2^53 may fall between two floats.
	exact, _ := nearestInteger(v.Type, v)
	f := Approximate(v.Type, exact)
	back, backSide := nearestInteger(v.Type, ofFloat(f))
	return floatScore(f), cmp.Or(cmp.Compare(exact, back), -backSide), nil
}

func nearestInteger(t Type, v Value) (score uint64, side int) {
	if v.Type == Float {
		f := v.float()
		switch whole := math.Floor(f); {
		case whole >= 1<<64:
			return math.MaxUint64, 1
		case whole < -(1 << 63):
			return 0, -1
		case whole < 0:
			score, side = nearestInteger(t, Value{Type: Int, bits: uint64(int64(whole))})
			return score, cmp.Or(side, cmp.Compare(f, whole))
		default:
			score, side = nearestInteger(t, Value{Type: Uint, bits: uint64(whole)})
			return score, cmp.Or(side, cmp.Compare(f, whole))
		}
	}
	switch {
	case v.Type != t && v.bits&signBit != 0 && t == Int:
		return math.MaxUint64, 1
	case v.Type != t && v.bits&signBit != 0:
		return 0, -1
	case t == Int:
		return v.bits ^ signBit, 0
	}
	return v.bits, 0
}

// nearestToRatio is nearestInteger for decimal text, which a float might round across an integer.
func nearestToRatio(t Type, exact *big.Rat) (score uint64, side int) {
	floor := new(big.Int).Div(exact.Num(), exact.Denom())
	whole, fits := parseInteger(floor.String())
	if !fits {
		whole = ofFloat(math.Inf(floor.Sign()))
	}
	if score, side = nearestInteger(t, whole); side == 0 && !exact.IsInt() {
		side = 1
	}
	return score, side
}

// parseScore reads text for a field of type t.
func parseScore(t Type, text string) (Value, bool) {
	if t == Time {
		return parseTime(text)
	}
	if v, ok := parseInteger(text); ok {
		return v, true
	}
	f, err := strconv.ParseFloat(text, 64)
	return ofFloat(f), err == nil
}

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
