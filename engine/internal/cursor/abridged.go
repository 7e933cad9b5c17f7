package cursor

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/match"
	"github.com/shortlist/shortlist/engine/internal/order"
	"github.com/shortlist/shortlist/engine/internal/value"
)

// An abridged value is a mark, a digest of the whole value, and then the value cut to a prefix. The rest is
// found again in the index when the cursor is used. These sizes are in cursors, and must never change.
const (
	prefixBytes = 1024
	digestBytes = 16
	// abridgedMark is the varint of 2^28. A whole value starts with its length, and none was ever so long.
	abridgedMark = "\x80\x80\x80\x80\x01"
)

var errAmbiguous = fmt.Errorf("%w: its item has changed or gone, and other items have a value that starts with the same %d bytes", fault.ErrCursor, prefixBytes)

func digestOf(v order.Value) []byte {
	sum := sha256.Sum256([]byte(v.S))
	return sum[:digestBytes]
}

func appendAbridged(b []byte, v order.Value) []byte {
	b = append(b, abridgedMark...)
	b = append(b, digestOf(v)...)
	v.S = v.S[:prefixBytes]
	return appendValue(b, v)
}

// cutDigest splits off the digest of an abridged value. If the next value is whole, the digest is nil.
func cutDigest(b []byte) (digest, rest []byte) {
	rest, marked := bytes.CutPrefix(b, []byte(abridgedMark))
	if !marked || len(rest) < digestBytes {
		return nil, b
	}
	return rest[:digestBytes], rest[digestBytes:]
}

// complete replaces the abridged value of one key in a position, whose earlier values must be whole. It
// fails if it cannot tell on which side of the position some match lies.
func complete(o *order.Ordering, position []order.Value, key int, digest []byte, matches *match.Node) error {
	prefix := position[key]
	extends := func(v order.Value) bool {
		return v.N == prefix.N && len(v.S) > len(prefix.S) && strings.HasPrefix(v.S, prefix.S)
	}

	// Usually the cursor's own item still has the value.
	if row, exists := o.IDs.Row(position[len(o.Keys)].Key); exists {
		if v := o.Keys[key].Value(row); extends(v) && bytes.Equal(digestOf(v), digest) {
			position[key] = v
			return nil
		}
	}

	// Otherwise only the matches that tie with the position so far, and share the prefix, are in doubt.
	env := matches.Env()
	rows := candidates(&o.Keys[key], prefix, matches).List()
	defer rows.Release(env)
	ambiguous := false
	for _, row := range rows.List {
		v := o.Keys[key].Value(row)
		if !extends(v) || !ties(o, row, position[:key]) {
			continue
		}
		if env.Stopped() {
			break
		}
		if bytes.Equal(digestOf(v), digest) {
			position[key] = v
			return nil
		}
		ambiguous = true
	}
	if ambiguous {
		return errAmbiguous
	}
	position[key].S += "\x00" // any value that extends the prefix has the same matches before it
	return nil
}

// candidates narrows some matches to those that may have a value with a prefix, if that is cheap.
func candidates(key *order.Key, prefix order.Value, matches *match.Node) *match.Node {
	if key.Stored == nil || !key.Stable() {
		return matches
	}
	return match.Both(matches, match.OfRange(matches.Env(), key.Stored, value.Range{Low: prefix.N, High: prefix.N}))
}

// ties reports whether a row has some values for the first keys of an ordering.
func ties(o *order.Ordering, row uint32, values []order.Value) bool {
	for i, v := range values {
		own := o.Keys[i].Value(row)
		if own.Missing != v.Missing || !own.Missing && own.Key != v.Key {
			return false
		}
	}
	return true
}
