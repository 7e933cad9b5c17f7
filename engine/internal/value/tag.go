package value

import (
	"encoding/binary"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/sorted"
)

// A tag value is text, so 7 and "7" are the same value. Its key puts whole numbers first, in numeric order:
//
//	an int64           {the number with its sign bit flipped, ""}
//	a larger uint64    {textN, largeUintPrefix + 8 big-endian bytes}
//	any other text     {textN, the text}, after escapePrefix if it starts with a zero byte
//
// These constants are stored in files and cursors, and must never change.
const (
	textN           = math.MaxUint64
	largeUintPrefix = "\x00\x00"
	escapePrefix    = "\x00\x01"
)

// Tag returns the key of v in a tag field of type t. The empty string has no key, so present is false for it.
func Tag(t Type, fold bool, v Value) (key sorted.Key, present bool, err error) {
	switch {
	case v.Type == Bool:
		return sorted.Key{N: textN, S: strconv.FormatBool(v.bits != 0)}, true, nil
	case v.Type == Float || v.Type == Time:
		return key, false, fmt.Errorf("a tag cannot equal the %s %s", v.Type, v)
	case t == Bool && v.String() != "true" && v.String() != "false":
		return key, false, fmt.Errorf("%s is neither true nor false", fault.Quote(v.String()))
	case v.Type == Int || v.Type == Uint:
		return integerTag(v), true, nil
	case t == UUID && v.Type == String:
		if id, ok := parseUUID(v.text); ok {
			v = id
		}
	}
	text := v.String()
	if fold {
		text = Fold(text)
	}
	if whole, ok := parseCanonicalInteger(text); ok {
		return integerTag(whole), true, nil
	}
	if strings.HasPrefix(text, "\x00") {
		text = escapePrefix + text
	}
	return sorted.Key{N: textN, S: text}, text != "", nil
}

func integerTag(v Value) sorted.Key {
	if v.Type == Uint && v.bits > math.MaxInt64 {
		return sorted.Key{N: textN, S: string(binary.BigEndian.AppendUint64([]byte(largeUintPrefix), v.bits))}
	}
	return sorted.Key{N: v.bits ^ signBit}
}

// OfTag returns the value of a tag's key: a whole number if it is one, or else a string.
func OfTag(key sorted.Key) Value {
	if key.S == "" {
		return OfScore(Int, key.N)
	}
	if raw, ok := strings.CutPrefix(key.S, largeUintPrefix); ok && len(raw) == 8 {
		return Value{Type: Uint, bits: binary.BigEndian.Uint64([]byte(raw))}
	}
	return Value{Type: String, text: strings.TrimPrefix(key.S, escapePrefix)}
}

// FoldTag returns the key that a value has in a folded field. A value that folds to the empty string
// keeps its key.
func FoldTag(key sorted.Key) sorted.Key {
	if folded, present, _ := Tag(String, true, OfTag(key)); present {
		return folded
	}
	return key
}

// WordTags returns the span of the tag values that are not whole numbers.
func WordTags() sorted.Span {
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

// WholeTags returns the span of the whole-number tag values that stand in a relation to v.
func WholeTags(relation Relation, v Value) (sorted.Span, error) {
	signed, err := Compare(Int, relation, v)
	if err != nil {
		return sorted.Span{}, err
	}
	unsigned, _ := Compare(Uint, relation, v)
	if signed.Empty() && unsigned.Empty() {
		return sorted.Span{}.Before(sorted.Position{}), nil // an empty span
	}
	lowest, highest := OfScore(Int, signed.Low), OfScore(Uint, unsigned.High)
	if signed.Empty() {
		lowest = OfScore(Uint, unsigned.Low)
	} else if unsigned.Empty() {
		highest = OfScore(Int, signed.High)
	}
	end := integerTag(highest)
	end.S += "\x00" // the least key above the highest
	return sorted.Span{}.From(sorted.Position{Key: integerTag(lowest)}).Before(sorted.Position{Key: end}), nil
}

// Fold returns the form of a text that ignores case, Unicode form and outer spaces.
func Fold(text string) string {
	if isASCII(text) {
		return strings.ToLower(strings.TrimSpace(text))
	}
	text = norm.NFKD.String(text)
	text = cases.Fold().String(text)
	text = norm.NFKC.String(text)
	return strings.TrimSpace(text)
}

func isASCII(text string) bool {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}
