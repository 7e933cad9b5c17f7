package value

import (
	"encoding/binary"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/fold"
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
func Tag(t Type, folded bool, v Value) (key sorted.Key, present bool, err error) {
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
	if folded {
		text = fold.Tag(text)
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
