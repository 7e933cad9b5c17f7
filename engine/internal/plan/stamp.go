package plan

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"slices"

	"github.com/shortlist/shortlist/engine/internal/expr"
	"github.com/shortlist/shortlist/engine/internal/value"
)

// Stamp returns a digest of the query, a dot, and a digest of the last write that could have changed
// its result or an item in it. Orders, caps and facets look only at items that pass Where, so Where
// alone decides which writes those are.
func (x *Run) Stamp(q Query) (string, error) {
	p := x.prepare(&q)
	if x.err != nil {
		return "", x.err
	}
	b := appendText(appendText(x.describe(x.bytes[:0], &q, p.order), q.Where.String()), q.After)
	b = appendText(b, q.Cap.Field)
	for _, n := range [...]int64{int64(q.Offset), int64(q.Limit), int64(oneIf(q.SkipTotal)), int64(q.Cap.Max), int64(q.Cap.Per)} {
		b = binary.AppendVarint(b, n)
	}
	for _, f := range q.Facets {
		b = binary.AppendVarint(binary.AppendVarint(appendText(b, f.Field), int64(f.Limit)), int64(len(f.Chosen)))
		for _, chosen := range f.Chosen {
			b = appendText(b, chosen)
		}
		b = binary.AppendVarint(b, int64(len(f.Edges)))
		for _, edge := range f.Edges {
			b = appendText(b, edge.String())
		}
	}
	question := sha256.Sum256(binary.AppendUvarint(b, uint64(len(p.order.keys))))
	x.bytes = binary.AppendUvarint(append(b[:0], x.v.Epoch[:]...), x.lastChange(q.Where))
	if readsLinks(q.Where) {
		x.bytes = binary.AppendUvarint(x.bytes, x.v.LinkClock)
	}
	answer := sha256.Sum256(x.bytes)
	return base64.RawURLEncoding.EncodeToString(question[:16]) + "." + base64.RawURLEncoding.EncodeToString(answer[:16]), nil
}

// readsLinks reports whether a filter's matches can change with no write to any item.
func readsLinks(f *expr.Filter) bool {
	return f != nil && (f.Op == expr.OpFeed || slices.ContainsFunc(f.Parts, readsLinks))
}

// lastChange returns a time on the version's clock after which no item that passed or passes a valid
// filter was written. It never goes back.
//
// A write stamps every set that its item was or is in. An item that passes an AND is in all its
// parts, so the oldest of their stamps will do; one that passes an OR may be in any.
func (x *Run) lastChange(f *expr.Filter) (at uint64) {
	switch {
	case f == nil:
		return x.v.Clock
	case f.Op == expr.OpAnd:
		at = x.v.Clock
		for _, part := range f.Parts {
			at = min(at, x.lastChange(part))
		}
		return at
	case f.Op == expr.OpOr:
		for _, part := range f.Parts {
			at = max(at, x.lastChange(part))
		}
		return at
	case f.Op != expr.OpName && (f.Op != expr.OpCompare || f.Relation != value.Equal):
		return x.v.Clock
	}
	field, _ := x.v.Field(f.Field)
	if place, _ := x.v.Schema.Place(f.Field); !x.v.Fields[place].Kind.Tagged() { // a dynamic field keeps no times
		return x.v.Clock
	}
	values := f.Values
	if f.Op == expr.OpName {
		values = setFlag
	}
	for _, v := range values {
		if key, present, _ := value.Tag(field.Type, field.Fold, v); present {
			at = max(at, field.Tags.LastChange(key))
		}
	}
	return at
}
