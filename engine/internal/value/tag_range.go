package value

import (
	"math"
	"strings"

	"github.com/shortlist/shortlist/sorted"
)

// TextTags returns the span of the tag values that are not whole numbers.
func TextTags() sorted.Span {
	return sorted.Span{}.From(sorted.Position{Key: sorted.Key{N: textN, S: escapePrefix}})
}

// TagsStarting returns spans that hold, among others, every tag value whose text starts with prefix.
func TagsStarting(prefix string) []sorted.Span {
	at := func(text string) sorted.Position { return sorted.Position{Key: sorted.Key{N: textN, S: text}} }
	if prefix == "" || prefix[0] == 0 {
		return []sorted.Span{{}}
	}
	texts := sorted.Span{}.From(at(prefix))
	if end := []byte(prefix); end[len(end)-1] < math.MaxUint8 {
		end[len(end)-1]++
		texts = texts.Before(at(string(end)))
	}
	mayStartNumber := strings.Trim(prefix, "-0123456789") == ""
	if !mayStartNumber {
		return []sorted.Span{texts}
	}
	// Whole numbers are not in the order of their text, so all of them are included.
	numbers := sorted.Span{}.Before(at(escapePrefix))
	return []sorted.Span{numbers, texts}
}

// A TagRange is the tag values from Low to High, both included. It is empty if High is below Low.
type TagRange struct {
	Low, High sorted.Key
}

// Empty reports whether no value lies in the range.
func (r TagRange) Empty() bool { return r.High.Compare(r.Low) < 0 }

// Holds reports whether a value lies in the range.
func (r TagRange) Holds(key sorted.Key) bool {
	return r.Low.Compare(key) <= 0 && key.Compare(r.High) <= 0
}

// Intersect returns the values that lie in both ranges.
func (r TagRange) Intersect(other TagRange) TagRange {
	if other.Low.Compare(r.Low) > 0 {
		r.Low = other.Low
	}
	if other.High.Compare(r.High) < 0 {
		r.High = other.High
	}
	return r
}

// Cover returns the least range that holds both.
func (r TagRange) Cover(other TagRange) TagRange {
	if other.Low.Compare(r.Low) < 0 {
		r.Low = other.Low
	}
	if other.High.Compare(r.High) > 0 {
		r.High = other.High
	}
	return r
}

// Span returns the range as a stretch of a dictionary.
func (r TagRange) Span() sorted.Span {
	end := r.High
	end.S += "\x00" // the least key above the highest
	return sorted.Span{}.From(sorted.Position{Key: r.Low}).Before(sorted.Position{Key: end})
}

// IntegerTags returns the range of the whole-number tag values that stand in a relation to v.
func IntegerTags(relation Relation, v Value) (TagRange, error) {
	signed, err := Compare(Int, relation, v)
	if err != nil {
		return TagRange{}, err
	}
	unsigned, _ := Compare(Uint, relation, v)
	if signed.Empty() && unsigned.Empty() {
		return TagRange{Low: sorted.Key{N: 1}}, nil // an empty range
	}
	lowest, highest := OfScore(Int, signed.Low), OfScore(Uint, unsigned.High)
	if signed.Empty() {
		lowest = OfScore(Uint, unsigned.Low)
	} else if unsigned.Empty() {
		highest = OfScore(Int, signed.High)
	}
	return TagRange{Low: integerTag(lowest), High: integerTag(highest)}, nil
}
