// Package stamp says when the result of a query last changed, without running it.
//
// [Clocks] follows a collection's commits, and notes for each tag value when an item that had it was
// last written. A stamp is a digest of a query and of the latest of those times that can bear on it.
package stamp

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"

	"github.com/shortlist/shortlist/engine/internal/cursor"
	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/engine/internal/expr"
	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/engine/internal/wire"
)

// digestBytes is how much of each SHA-256 digest a stamp keeps.
const digestBytes = 16

// Of returns the stamp of a valid query on the version that the clocks belong to. That is a digest of
// the query, a dot, and a digest of the last write that could have changed its result or an item in it.
//
// Orders, caps and facets look only at items that pass Where, so Where alone decides which writes those are.
// The exception is an order by relevance, which depends on every item.
func (c *Clocks) Of(env *exec.Env, v *state.Version, q *expr.Query, scope *cursor.Scope) string {
	space := exec.Alloc[digest](env)
	space.bytes = appendQuery(space.bytes, q, scope)
	q.Where.Print(space)
	question := space.sum()

	e := wire.Encoder(append(space.bytes[:0], c.epoch[:]...))
	if scope.Ordering.IsStatistical() {
		e.Uint(c.items)
	} else {
		e.Uint(c.lastChange(env, v, q.Where))
	}
	if readsLinks(q.Where) {
		e.Uint(c.links)
	}
	answer := sha256.Sum256(e)

	text := base64.RawURLEncoding.AppendEncode(e[:0], question[:digestBytes])
	text = append(text, '.')
	space.bytes = base64.RawURLEncoding.AppendEncode(text, answer[:digestBytes])
	return string(space.bytes)
}

// OfVersion returns a text that changes with every write to items, and to links other than markers.
func (c *Clocks) OfVersion() string { return fmt.Sprint(c.epoch, c.items, c.links) }

// A digest hashes a text that may be too long to hold. Its buffer is pooled.
type digest struct {
	bytes  []byte // not yet hashed
	hashed [sha256.Size]byte
}

// maxBuffered is how many bytes a digest gathers before it hashes them.
const maxBuffered = 16 << 10

func (d *digest) Reset() { *d = digest{bytes: d.bytes[:0]} }

// WriteString implements [expr.Writer].
func (d *digest) WriteString(piece string) {
	d.bytes = append(d.bytes, piece...)
	if len(d.bytes) >= maxBuffered {
		d.sum()
	}
}

// sum returns the hash of the buffer together with the previous sum, and empties the buffer.
func (d *digest) sum() [sha256.Size]byte {
	d.bytes = append(d.bytes, d.hashed[:]...)
	d.hashed = sha256.Sum256(d.bytes)
	d.bytes = d.bytes[:0]
	return d.hashed
}

// appendQuery appends bytes that differ between any two queries with the same filter.
func appendQuery(b []byte, q *expr.Query, scope *cursor.Scope) []byte {
	e := wire.Encoder(scope.AppendDescription(b))
	e.Text(q.After)
	e.Text(q.Cap.Field)
	e.Int(int64(q.Offset))
	e.Int(int64(q.Limit))
	e.Bool(q.SkipTotal)
	e.Bool(q.SortValues)
	e.Int(int64(q.Cap.Max))
	e.Int(int64(q.Cap.Per))
	e.Count(len(q.Facets))
	for _, f := range q.Facets {
		e.Text(f.Field)
		e.Int(int64(f.Limit))
		e.Int(int64(len(f.Chosen)))
		for _, chosen := range f.Chosen {
			e.Text(chosen)
		}
		e.Int(int64(len(f.Edges)))
		for _, edge := range f.Edges {
			e.Text(edge.String())
		}
	}
	e.Count(len(scope.Ordering.Keys))
	return e
}

// readsLinks reports whether a filter's matches can change with no write to any item.
func readsLinks(f *expr.Filter) bool {
	if f == nil {
		return false
	}
	for part := range f.Parts {
		if readsLinks(part) {
			return true
		}
	}
	return f.Op == expr.OpFeed
}
