package value

import (
	"encoding/binary"
	"fmt"
	"reflect"

	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/sorted"
)

const signBit = 1 << 63

// ID returns the key of v among ids of type t. Text is read as that type, and an integer as text.
// An integer outside the range of t is not possible as an id, which is no error.
func ID(t Type, v Value) (key sorted.Key, possible bool, err error) {
	given, ok := v, true
	switch {
	case t == String:
		return sorted.Key{S: v.String()}, true, nil
	case v.Type == String && t == UUID:
		v, ok = parseUUID(v.text)
	case v.Type == String:
		v, ok = parseInteger(v.text)
	}
	if !ok || (t == UUID) != (v.Type == UUID) {
		return key, false, fmt.Errorf("%s is not an id here: the collection has %s ids", fault.Quote(given.String()), t)
	}
	if t == UUID {
		return sorted.Key{N: binary.BigEndian.Uint64([]byte(v.text[:8])), S: v.text[8:]}, true, nil
	}
	n, side := nearestInteger(t, v)
	return sorted.Key{N: n}, side == 0, nil
}

// OfID is the inverse of ID.
func OfID(t Type, key sorted.Key) Value {
	switch t {
	case String:
		return Value{Type: t, text: key.S}
	case UUID:
		var id [16]byte
		putUUID(id[:], key)
		return Value{Type: t, text: string(id[:])}
	}
	return OfScore(t, key.N)
}

func putUUID(dst []byte, key sorted.Key) {
	binary.BigEndian.PutUint64(dst, key.N)
	copy(dst[8:], key.S)
}

// StoreID sets *dst to an id of type t, and reports whether it fits. Any id fits in a string.
func StoreID[K any](dst *K, t Type, key sorted.Key) bool {
	if plain, ok := any(dst).(*int64); ok { // the commonest, without reflection
		*plain = int64(key.N ^ signBit)
		return true
	}
	switch r := reflect.ValueOf(dst).Elem(); {
	case r.CanInt():
		r.SetInt(int64(key.N ^ signBit))
		return r.Int() == int64(key.N^signBit)
	case r.CanUint():
		n := OfScore(t, key.N).bits
		r.SetUint(n)
		return r.Uint() == n
	case r.Kind() == reflect.String:
		r.SetString(OfID(t, key).String())
	default:
		putUUID(r.Bytes(), key)
	}
	return true
}
