package value

import (
	"cmp"
	"math"
	"math/big"
)

// This file compares scores with values of other types, exactly. A value may fall between two scores,
// as 2.5 does in an integer field, or beyond them all. It is therefore located by a neighbouring score
// and a side, which is -1, 0 or 1 as the value is below that score, equal to it or above it.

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
	if low != high {
		return low < high
	}
	return lowSide < highSide
}

// Compare returns the scores of type t that stand in a relation to v. The comparison is exact even
// when t cannot hold v. Text is read as a number or a time.
func Compare(t Type, relation Relation, v Value) (Range, error) {
	none := Range{Low: 1}
	score, side, err := nearest(t, v)
	if err != nil {
		return none, err
	}
	switch relation {
	case Equal:
		if side == 0 {
			return Range{score, score}, nil
		}
	case AtLeast, Above:
		scoreMatches := side < 0 || (side == 0 && relation == AtLeast)
		if scoreMatches {
			return Range{score, math.MaxUint64}, nil
		}
		if score < math.MaxUint64 {
			return Range{score + 1, math.MaxUint64}, nil
		}
	case AtMost, Below:
		scoreMatches := side > 0 || (side == 0 && relation == AtMost)
		if scoreMatches {
			return Range{0, score}, nil
		}
		if score > 0 {
			return Range{0, score - 1}, nil
		}
	}
	return none, nil
}

// nearest returns a score of type t such that no other lies between it and v, and the side of it that
// v is on.
func nearest(t Type, v Value) (score uint64, side int, err error) {
	if v.Type == String {
		parsed, ok := parseScore(t, v.text)
		if !ok {
			return 0, 0, mismatch(t, v)
		}
		// Parsing as a float may have rounded the text across an integer, so it is read again exactly.
		size := math.Abs(parsed.float())
		if parsed.Type == Float && t != Float && size > 0 && size <= 1<<64 {
			if exact, ok := new(big.Rat).SetString(v.text); ok {
				score, side = nearestToRatio(t, exact)
				return score, side, nil
			}
		}
		v = parsed
	}
	isNumber := v.Type == Int || v.Type == Uint || v.Type == Float
	switch {
	case t == Time && v.Type == Time:
		return v.bits ^ signBit, 0, nil
	case t == Time || !isNumber:
		return 0, 0, mismatch(t, v)
	case v.Type == Float && math.IsNaN(v.float()):
		return 0, 0, errNaN
	case t != Float:
		score, side = nearestInteger(t, v)
		return score, side, nil
	case v.Type == Float:
		return floatScore(v.float()), 0, nil
	}

	// v is an integer for a float field, and above 2^53 it may fall between two floats. Converting its
	// float back to an integer shows which way it was rounded.
	exact, _ := nearestInteger(v.Type, v)
	rounded := Approximate(v.Type, exact)
	back, backSide := nearestInteger(v.Type, ofFloat(rounded))
	side = cmp.Compare(exact, back)
	if side == 0 {
		side = -backSide // not 0 if the float lies beyond the largest integer
	}
	return floatScore(rounded), side, nil
}

// nearestInteger is nearest for a number v, and a t that is Int or Uint.
func nearestInteger(t Type, v Value) (score uint64, side int) {
	if v.Type == Float {
		f := v.float()
		floor := math.Floor(f)
		var whole Value
		switch {
		case floor >= 1<<64:
			return math.MaxUint64, 1
		case floor < math.MinInt64:
			return 0, -1
		case floor < 0:
			whole = Value{Type: Int, bits: uint64(int64(floor))}
		default:
			whole = Value{Type: Uint, bits: uint64(floor)}
		}
		score, side = nearestInteger(t, whole)
		return score, cmp.Or(side, cmp.Compare(f, floor))
	}
	// With the top bit set, a Uint is above every Int, and an Int is below every Uint.
	outOfRange := v.Type != t && v.bits&signBit != 0
	switch {
	case outOfRange && t == Int:
		return math.MaxUint64, 1
	case outOfRange:
		return 0, -1
	case t == Int:
		return v.bits ^ signBit, 0
	}
	return v.bits, 0
}

// nearestToRatio is nearestInteger for an exact fraction.
func nearestToRatio(t Type, exact *big.Rat) (score uint64, side int) {
	floor := new(big.Int).Div(exact.Num(), exact.Denom())
	whole, fits := parseInteger(floor.String())
	if !fits {
		whole = ofFloat(math.Inf(floor.Sign()))
	}
	score, side = nearestInteger(t, whole)
	if side == 0 && !exact.IsInt() {
		side = 1
	}
	return score, side
}
