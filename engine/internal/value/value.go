// Package value turns Go values and filter text into the keys that the index stores, and back.
// Every encoding keeps the order of what it encodes.
package value

import (
	"encoding/hex"
	"math"
	"reflect"
	"strconv"
	"strings"
	"time"
)

// MaxLength is the most bytes in an id, a tag value or a name.
const MaxLength = 4096

// A Type is the kind of a value. The numbers are stored in files.
type Type uint8

// The types. Uint is only for the unsigned types that do not fit in an int64.
const (
	Int Type = iota + 1
	Uint
	Float
	Time
	String
	UUID
	Bool
)

// Valid reports whether t is one of the types.
func (t Type) Valid() bool { return t >= Int && t <= Bool }

func (t Type) String() string {
	return [...]string{"unsupported value", "integer", "unsigned integer", "float", "time", "string", "UUID", "boolean"}[t]
}

// A Value is an id, tag value, score or bound. The zero Value stands for a Go type that is none.
type Value struct {
	Type Type
	bits uint64 // an integer, the bits of a float, microseconds since 1970, or 1 for true
	text string // a string, or the 16 bytes of a UUID
}

// TypeFor returns the Type of a Go type, or 0.
func TypeFor[V any]() Type {
	var zero V
	return Of(zero).Type
}

// Of wraps a Go value. Named types count as their underlying type.
func Of[V any](v V) Value {
	if t, ok := any(v).(time.Time); ok {
		return ofTime(t)
	}
	switch r := reflect.ValueOf(v); r.Kind() {
	case reflect.Int, reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64:
		return Value{Type: Int, bits: uint64(r.Int())}
	case reflect.Uint8, reflect.Uint16, reflect.Uint32:
		return Value{Type: Int, bits: r.Uint()}
	case reflect.Uint, reflect.Uint64, reflect.Uintptr:
		return Value{Type: Uint, bits: r.Uint()}
	case reflect.Float64:
		return ofFloat(r.Float())
	case reflect.Float32:
		// Widen by way of the decimal, or float32(4.1) would fail the filter "at least 4.1".
		f, _ := strconv.ParseFloat(strconv.FormatFloat(r.Float(), 'g', -1, 32), 64)
		return ofFloat(f)
	case reflect.String:
		return Value{Type: String, text: r.String()}
	case reflect.Bool:
		if r.Bool() {
			return Value{Type: Bool, bits: 1}
		}
		return Value{Type: Bool}
	case reflect.Array:
		var id [16]byte
		if r.Len() == len(id) && r.Index(0).Kind() == reflect.Uint8 {
			for i := range id {
				id[i] = byte(r.Index(i).Uint())
			}
			return Value{Type: UUID, text: string(id[:])}
		}
	}
	return Value{}
}

func ofFloat(f float64) Value { return Value{Type: Float, bits: math.Float64bits(f)} }

// The times that can be scores, in microseconds since 1970: the years 1 to 9999.
const (
	firstTime = -62135596800 * 1_000_000
	lastTime  = 253402300800*1_000_000 - 1
)

// ofTime maps every time outside the range of scores to the microsecond just outside it.
func ofTime(t time.Time) Value {
	micros := t.UnixMicro()
	if seconds := t.Unix(); seconds < firstTime/1_000_000 {
		micros = firstTime - 1
	} else if seconds > lastTime/1_000_000 {
		micros = lastTime + 1
	}
	return Value{Type: Time, bits: uint64(micros)}
}

func (v Value) float() float64 { return math.Float64frombits(v.bits) }

// Parts returns all that a Value has beside its type.
func (v Value) Parts() (bits uint64, text string) { return v.bits, v.text }

// OfParts is the inverse of Parts.
func OfParts(t Type, bits uint64, text string) Value { return Value{t, bits, text} }

// Len returns the length of a string value.
func (v Value) Len() int { return len(v.text) }

// Absent reports whether v means "no value": the empty string or the zero time.
func (v Value) Absent() bool {
	return v.Type == String && v.text == "" || v.Type == Time && int64(v.bits) == firstTime
}

// String returns the text that reads back as v.
func (v Value) String() string {
	switch v.Type {
	case Int:
		return strconv.FormatInt(int64(v.bits), 10)
	case Uint:
		return strconv.FormatUint(v.bits, 10)
	case Float:
		if size := math.Abs(v.float()); size >= 1<<53 && size <= 1<<64 {
			return strconv.FormatFloat(v.float(), 'f', 0, 64) // every digit, since an integer field reads them exactly
		}
		return strconv.FormatFloat(v.float(), 'g', -1, 64)
	case Time:
		return time.UnixMicro(int64(v.bits)).UTC().Format(time.RFC3339Nano)
	case UUID:
		h := hex.EncodeToString([]byte(v.text))
		return h[:8] + "-" + h[8:12] + "-" + h[12:16] + "-" + h[16:20] + "-" + h[20:]
	case Bool:
		return strconv.FormatBool(v.bits != 0)
	}
	return v.text
}

// parseWhole reads an integer written the one way that String writes it, so "007" is not one.
func parseWhole(text string) (Value, bool) {
	digits := strings.TrimPrefix(text, "-")
	if digits == "" || len(digits) > 20 || digits[0] == '0' && text != "0" {
		return Value{}, false
	}
	for i := range len(digits) {
		if digits[i] < '0' || digits[i] > '9' {
			return Value{}, false
		}
	}
	return parseInteger(text)
}

func parseInteger(text string) (Value, bool) {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return Value{Type: Int, bits: uint64(n)}, true
	}
	n, err := strconv.ParseUint(text, 10, 64)
	return Value{Type: Uint, bits: n}, err == nil
}

func parseUUID(text string) (Value, bool) {
	raw, err := hex.DecodeString(strings.ReplaceAll(text, "-", ""))
	return Value{Type: UUID, text: string(raw)}, err == nil && len(raw) == 16
}

// parseTime reads RFC 3339 or a leading part of it, which means that period's start in UTC.
func parseTime(text string) (Value, bool) {
	text = strings.Replace(text, " ", "T", 1)
	// Each failed try allocates, so the short layouts are tried only at their own length.
	for _, layout := range [...]string{"2006", "2006-01", time.DateOnly, "2006-01-02T15:04", time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04Z07:00"} {
		if len(layout) <= len("2006-01-02T15:04") && len(layout) != len(text) {
			continue
		}
		if t, err := time.Parse(layout, text); err == nil {
			return ofTime(t), true
		}
	}
	// String writes every time after the year 9999 so, and time.Parse takes four digits only.
	beyond := Value{Type: Time, bits: lastTime + 1}
	return beyond, text == beyond.String()
}
