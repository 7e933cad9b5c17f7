package sorted

import (
	"cmp"
	"strings"

	"github.com/shortlist/shortlist/index"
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

// A Position is a place in an order. In the order of [Keys] every score is 0.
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

// Scores returns the span of the scores in [lowest, highest].
func Scores(lowest, highest uint64) Span {
	return Span{from: Position{Score: lowest}, to: Position{Score: highest + 1}, bounded: highest+1 != 0}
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
	p.Key.S += "\x00"
	return s.From(p)
}

// Before returns the part of s before p.
func (s Span) Before(p Position) Span {
	if !s.bounded || p.before(s.to) {
		s.to, s.bounded = p, true
	}
	return s
}

// A Block is a run of neighbours in an order.
type Block struct {
	// Rows are in ascending order of position. They belong to the set and must not be changed.
	Rows []uint32
	// No row lies outside [First, Last].
	First, Last uint32
}

// Full reports whether the block holds every row from First to Last.
func (b Block) Full() bool { return int(b.Last-b.First) == len(b.Rows)-1 }

// An Order is a read-only view of the sequence of a [Set] or of [Keys].
type Order struct {
	tree   *tree
	scores *index.Column // nil in the order of keys
	keys   *Keys
}

// Scan visits the blocks of a span from the lowest up, or from the highest down, until visit
// returns false. Blocks are never empty, and the rows within one ascend in either direction.
func (o Order) Scan(span Span, descending bool, visit func(Block) bool) {
	if o.tree.blocks == nil || span.bounded && !span.from.before(span.to) {
		return
	}
	low := o.tree.holder(span.from)
	high, _ := o.tree.blocks.Max()
	if span.bounded {
		high = o.tree.holder(span.to)
	}
	final := high.block
	if descending {
		final = low.block
	}
	step := func(at item) bool {
		b := at.Block
		if at.block == high.block && span.bounded {
			b.Rows = b.Rows[:o.search(b.Rows, span.to)]
		}
		if at.block == low.block && span.from != (Position{}) {
			b.Rows = b.Rows[o.search(b.Rows, span.from):]
		}
		return (len(b.Rows) == 0 || visit(b)) && at.block != final
	}
	if descending {
		o.tree.blocks.DescendLessOrEqual(high, step)
	} else {
		o.tree.blocks.AscendGreaterOrEqual(low, step)
	}
}

// search returns how many of a block's rows come before p.
func (o Order) search(rows []uint32, p Position) int {
	low, high := 0, len(rows)
	for low < high {
		if middle := int(uint(low+high) / 2); o.rowBefore(rows[middle], p) {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low
}

// rowBefore is position(row).before(p), reading only the columns that it needs.
func (o Order) rowBefore(row uint32, p Position) bool {
	if score := o.score(row); score != p.Score {
		return score < p.Score
	}
	if n := o.keys.numbers.Get(row); n != p.Key.N {
		return n < p.Key.N
	}
	return o.keys.texts.Get(row) < p.Key.S
}

func (o Order) score(row uint32) uint64 {
	if o.scores == nil {
		return 0
	}
	return o.scores.Get(row)
}

func (o Order) position(row uint32) Position {
	return Position{Score: o.score(row), Key: o.keys.Key(row)}
}
