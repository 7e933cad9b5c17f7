package plan

import (
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math"

	"github.com/shortlist/shortlist/engine/internal/expr"
	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/engine/internal/value"
)

// A cursor is a position in base64: each value as its N and S, and then a checksum. The checksum
// also covers a description of the order, which the cursor does not carry, so one check finds both
// damage and a cursor from elsewhere. Cursors outlive processes, so all of this is frozen.

// maxCursor allows for every key being a text of the greatest length.
const maxCursor = 2 * expr.MaxKeys * value.MaxText

// describe appends all that gives a position its meaning.
func (x *Run) describe(b []byte, q *Query, o ordering) []byte {
	field := func(f *state.Field) { b = append(appendText(b, f.Name), byte(f.Kind), byte(f.Type)) }
	b = append(appendText(b, x.name), byte(x.v.Schema.ID))
	for i := range o.keys {
		k := &o.keys[i]
		b = append(b, byte(k.kind), byte(oneIf(k.descending)))
		if k.kind != bySum && k.field != nil {
			field(k.field)
		}
		b = binary.AppendUvarint(binary.AppendUvarint(b, k.seed), uint64(len(k.terms)))
		for _, t := range k.terms {
			field(t.field)
			b = binary.AppendUvarint(b, math.Float64bits(t.weight))
		}
	}
	for i := range q.Order {
		for _, id := range q.Order[i].IDs {
			b = appendText(b, id.String())
		}
		if q.Order[i].Kind == expr.ByFirst {
			b = binary.AppendUvarint(b, uint64(len(q.Order[i].IDs)))
		}
	}
	return b
}

func appendText(b []byte, text string) []byte {
	return append(binary.AppendUvarint(b, uint64(len(text))), text...)
}

func checksum(b []byte) uint32 { return crc32.Checksum(b, crc32.MakeTable(crc32.Castagnoli)) }

// Most values are near 0 or near the integer 0, whose N has only its top bit set. Rotating makes both short.
func appendValue(b []byte, v sortValue) []byte {
	if v.missing {
		return append(b, 0)
	}
	return append(binary.AppendUvarint(binary.AppendUvarint(b, uint64(len(v.S))+1), v.N<<1|v.N>>63), v.S...)
}

// cursorAt returns the cursor for what comes after a row.
func (x *Run) cursorAt(q *Query, o ordering, row uint32) string {
	b := x.describe(x.bytes[:0], q, o)
	start := len(b)
	x.position = x.appendPosition(x.position[:0], o, row)
	for _, v := range x.position {
		b = appendValue(b, v)
	}
	b = binary.BigEndian.AppendUint32(b, checksum(b))
	x.bytes = base64.RawURLEncoding.AppendEncode(b, b[start:])
	return string(x.bytes[len(b):])
}

// resume returns the ordering from the query's cursor on.
func (x *Run) resume(q *Query, o ordering) ordering {
	if q.After == "" || x.err != nil {
		return o
	}
	if o.after = x.readCursor(q, o); o.after == nil {
		x.fail(fmt.Errorf("%w: it is damaged, or comes from another order or collection", fault.ErrCursor))
	}
	return o
}

func (x *Run) readCursor(q *Query, o ordering) []sortValue {
	if len(q.After) > maxCursor {
		return nil
	}
	described := x.describe(x.bytes[:0], q, o)
	b, err := base64.RawURLEncoding.Strict().AppendDecode(described, []byte(q.After))
	end := len(b) - crc32.Size
	if x.bytes = b; err != nil || end < len(described) || checksum(b[:end]) != binary.BigEndian.Uint32(b[end:]) {
		return nil
	}
	x.start = x.start[:0]
	for b = b[len(described):end]; len(b) > 0 && len(x.start) <= len(o.keys); {
		length, size := binary.Uvarint(b)
		if size <= 0 {
			return nil
		}
		v := sortValue{missing: length == 0}
		if b = b[size:]; !v.missing {
			n, size := binary.Uvarint(b)
			if size <= 0 || length-1 > uint64(len(b)-size) {
				return nil
			}
			v.N, v.S, b = n>>1|n<<63, string(b[size:][:length-1]), b[size:][length-1:]
		}
		x.start = append(x.start, v)
	}
	if len(b) > 0 || len(x.start) != len(o.keys)+1 || x.start[len(o.keys)].missing {
		return nil
	}
	return x.start
}
