package sorted

import (
	"cmp"
	"strings"
)

// A Key identifies a row. Keys compare by N and then by the bytes of S, so integers need no string.
type Key struct {
	N uint64
	S string
}

// Compare returns -1, 0 or 1 as k comes before other, equals it or comes after it.
func (k Key) Compare(other Key) int {
	if k.N != other.N {
		return cmp.Compare(k.N, other.N)
	}
	return strings.Compare(k.S, other.S)
}

// A Position is a point in an order: a score, and a key that breaks ties. In the order of [Keys] every score is 0.
type Position struct {
	Score uint64
	Key   Key
}

func (p Position) before(other Position) bool {
	if p.Score != other.Score {
		return p.Score < other.Score
	}
	return p.Key.Compare(other.Key) < 0
}

// A Span is a stretch of an order. The zero Span is all of it.
type Span struct {
	from, to Position // from is included and to is not
	bounded  bool     // whether to applies
}

// From returns the part of s at or after p.
func (s Span) From(p Position) Span {
	if s.from.before(p) {
		s.from = p
	}
	return s
}

// After returns the part of s after p.
func (s Span) After(p Position) Span {
	p.Key.S += "\x00" // the least key above p's
	return s.From(p)
}

// Before returns the part of s before p.
func (s Span) Before(p Position) Span {
	if !s.bounded || p.before(s.to) {
		s.to = p
		s.bounded = true
	}
	return s
}
