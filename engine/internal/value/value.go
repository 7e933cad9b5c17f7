// Package value turns Go values and filter text into the keys that the index stores, and back.
// Every encoding keeps the order of what it encodes.
package value

import (
	"encoding/hex"
	"math"
	"reflect"
	"strconv"
	"time"

	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/fold"
)

// MaxLength is the most bytes in an id, a tag value or a name.
const MaxLength = 4096

// MaxFoldedLength is the most bytes in the folded form of a tag value.
const MaxFoldedLength = fold.MaxGrowth * MaxLength

// TooLong returns the error for a value that is longer than a limit.
func TooLong(v Value, limit int) error {
	return fault.Limit("the value %s is longer than the limit of %d bytes", fault.Quote(v.String()), limit)
}

// uuidBytes is the length of a UUID.
const uuidBytes = 16

// A Type is the kind of a value.
type Type uint8

// The types. Their numbers are stored in files, shared logs and cursors, and must never change.
const (
	Int    Type = 1
	Uint   Type = 2 // only for the unsigned Go types that do not fit in an int64
	Float  Type = 3
	Time   Type = 4
	String Type = 5
	UUID   Type = 6
	Bool   Type = 7
)

// Valid reports whether t is one of the types.
func (t Type) Valid() bool { return t >= Int && t <= Bool }

func (t Type) String() string {
	return [...]string{"unsupported value", "integer", "unsigned integer", "float", "time", "string", "UUID", "boolean"}[t]
}

// A Value is an id, tag value, score or bound. The zero Value stands for a Go value of an
// unsupported type.
type Value struct {
	Type Type
	bits uint64 // an integer, the bits of a float, microseconds since 1970, or 1 for true
	text string // a string, or the 16 bytes of a UUID
}

// TypeFor returns the Type of a Go type, or 0 if that is unsupported.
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
		// Convert through decimal text. Otherwise float32(4.1) would fail the filter "at least 4.1".
		decimal := strconv.FormatFloat(r.Float(), 'g', -1, 32)
		f, _ := strconv.ParseFloat(decimal, 64)
		return ofFloat(f)
	case reflect.String:
		return Value{Type: String, text: r.String()}
	case reflect.Bool:
		if r.Bool() {
			return Value{Type: Bool, bits: 1}
		}
		return Value{Type: Bool}
	case reflect.Array:
		var id [uuidBytes]byte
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

const (
	microsPerSecond = 1_000_000
	nanosPerMicro   = 1000
)

// A time can be a score only within the years 1 to 9999. These are the first and last such times, in
// microseconds since 1970.
const (
	minTime = -62135596800 * microsPerSecond
	maxTime = 253402300800*microsPerSecond - 1
)

// ofTime wraps a time. One outside [minTime, maxTime] becomes the microsecond just outside that range,
// which still compares correctly with every score.
func ofTime(t time.Time) Value {
	micros := t.UnixMicro()
	seconds := t.Unix() // unlike micros, this cannot overflow
	switch {
	case seconds < minTime/microsPerSecond:
		micros = minTime - 1
	case seconds > maxTime/microsPerSecond:
		micros = maxTime + 1
	}
	return Value{Type: Time, bits: uint64(micros)}
}

func (v Value) float() float64 { return math.Float64frombits(v.bits) }

// Parts returns the content of a Value apart from its type, for encoding.
func (v Value) Parts() (bits uint64, text string) { return v.bits, v.text }

// OfParts is the inverse of Parts.
func OfParts(t Type, bits uint64, text string) Value { return Value{t, bits, text} }

// Len returns the length of a string value.
func (v Value) Len() int { return len(v.text) }

// Absent reports whether v means "no value": the empty string or the zero time.
func (v Value) Absent() bool {
	emptyString := v.Type == String && v.text == ""
	zeroTime := v.Type == Time && int64(v.bits) == minTime
	return emptyString || zeroTime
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
			// The shortest form would round these integers, and an integer field reads every digit.
			return strconv.FormatFloat(v.float(), 'f', 0, 64)
		}
		return strconv.FormatFloat(v.float(), 'g', -1, 64)
	case Time:
		return time.UnixMicro(int64(v.bits)).UTC().Format(time.RFC3339Nano)
	case UUID:
		h := hex.EncodeToString([]byte(v.text))
		return h[:8] + "-" + h[8:12] + "-" + h[12:16] + "-" + h[16:20] + "-" + h[20:]
	case Bool:
		return strconv.FormatBool(v.bits != 0)
	case String:
		return v.text
	}
	return v.text // the zero Value
}
