package value

import (
	"encoding/binary"
	"fmt"
	"reflect"

	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/sorted"
)

// signBit is flipped in an int64 to give a uint64 that sorts the same way.
const signBit = 1 << 63

// ID returns the key of v among ids of type t. Text is parsed as that type, and for string ids any
// value counts as its text. If v is a number that t cannot hold, no item can have it as an id. That is
// not an error, but possible is false.
func ID(t Type, v Value) (key sorted.Key, possible bool, err error) {
	given := v
	ok := true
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
	if t == String {
		return Value{Type: t, text: key.S}
	}
	if t == UUID {
		var id [uuidBytes]byte
		putUUID(id[:], key)
		return Value{Type: t, text: string(id[:])}
	}
	return OfScore(t, key.N)
}

// putUUID writes the UUID of a key, whose N is its first 8 bytes and whose S is the rest.
func putUUID(dst []byte, key sorted.Key) {
	binary.BigEndian.PutUint64(dst, key.N)
	copy(dst[8:], key.S)
}

// StoreID sets *dst to an id of type t, and reports whether it fits. Any id fits in a string.
func StoreID[K any](dst *K, t Type, key sorted.Key) bool {
	if plain, ok := any(dst).(*int64); ok { // the commonest type needs no reflection
		*plain = int64(key.N ^ signBit)
		return true
	}
	r := reflect.ValueOf(dst).Elem()
	switch {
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

// StoreIDs sets ids[i] to the id of rows[i], which must fit.
func StoreIDs[K any](ids []K, t Type, keys *sorted.Keys, rows []uint32) {
	plain, ok := any(ids).([]int64) // the commonest type is read a batch at a time
	if !ok {
		for i, row := range rows {
			StoreID(&ids[i], t, keys.Key(row))
		}
		return
	}
	var space [32]uint64
	for start := 0; start < len(rows); start += len(space) {
		batch := rows[start:min(start+len(space), len(rows))]
		for i, n := range keys.Gather(space[:], batch) {
			plain[start+i] = int64(n ^ signBit)
		}
	}
}
