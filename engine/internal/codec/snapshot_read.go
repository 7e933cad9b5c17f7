package codec

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shortlist/shortlist/engine/internal/schema"
	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/sorted"
)

var errRow = errors.New("a set holds a row that does not exist")

// ReadSnapshot restores a version, which does not refer to the snapshot's bytes.
func ReadSnapshot(ctx context.Context, snapshot []byte) (*state.Version, error) {
	d := &decoder{rest: snapshot}
	s := d.schema()
	var built time.Time
	if d.bool() {
		built = time.UnixMicro(d.int())
	}
	ids := d.keys(func() {})
	if d.err != nil {
		return nil, d.err
	}
	v, err := state.WithIDs(s, ids)
	if err != nil {
		return nil, err
	}
	v.Built = built
	for _, f := range v.Fields {
		switch f.Unbuilt = d.bool(); {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case f.Unbuilt:
		case f.Kind.Scored():
			d.scores(&f.Scores, &v.IDs)
		case f.Kind == schema.Text:
			d.fail(f.LoadText(ctx, &v.IDs, func(uint32) string { return string(d.bytes()) }))
		case f.Kind == schema.Dynamic:
			d.names(f, v.IDs.Len())
		default:
			values, rows := d.tags(v.IDs.Len())
			d.fail(f.Tags.Load(v.IDs.Len(), values, rows))
		}
		if d.err != nil {
			return nil, fmt.Errorf("field %q: %w", f.Name, d.err)
		}
	}
	if links := d.links(); d.err == nil {
		v.Adopt(links)
	}
	return v, d.end()
}

// keys reads a list of keys, and lets after read what follows each.
func (d *decoder) keys(after func()) []sorted.Key {
	keys := make([]sorted.Key, d.count())
	previous := uint64(signBit)
	for i := 0; i < len(keys) && d.err == nil; i++ {
		keys[i] = d.key(previous)
		previous = keys[i].N
		after()
	}
	return keys
}

// tags reads values and the rows of each. After an error there are none.
func (d *decoder) tags(items int) (values []sorted.Key, rows [][]uint32) {
	values = d.keys(func() {
		if rows = append(rows, d.set(items)); len(rows[len(rows)-1]) == 0 {
			d.fail(errors.New("a value has no items"))
		}
	})
	if d.err != nil {
		return nil, nil
	}
	return values, rows
}

func (d *decoder) names(f *state.Field, items int) {
	names := make([]sorted.Key, d.count())
	for i := range names {
		if names[i].S = string(d.bytes()); !strings.HasPrefix(names[i].S, f.Name) {
			d.fail(errors.New("a name lacks its field's prefix"))
		}
	}
	if d.err == nil {
		d.fail(f.LoadNames(items, names, func(string) ([]sorted.Key, [][]uint32) { return d.tags(items) }))
	}
}

// set reads the ascending rows of a set.
func (d *decoder) set(items int) []uint32 {
	size := d.below(items + 1)
	if size <= maxListedRows {
		rows, next := make([]uint32, size), 0
		for i := 0; i < size && d.err == nil; i++ {
			next += d.below(items - next)
			rows[i] = uint32(next)
			next++
		}
		return rows
	}
	bitmap := roaring.New()
	if d.fail(bitmap.UnmarshalBinary(d.bytes())); d.err != nil {
		return nil
	}
	// Decoding checks little, and an invalid bitmap can send Roaring into an endless loop.
	if d.fail(bitmap.Validate()); d.err != nil {
		return nil
	}
	if bitmap.GetCardinality() != uint64(size) || uint64(bitmap.Maximum()) >= uint64(items) {
		d.fail(errRow)
		return nil
	}
	return bitmap.ToArray()
}

func (d *decoder) scores(set *sorted.Set, ids *sorted.Keys) {
	rows := make([]uint32, d.count())
	scores := make([]uint64, len(rows))
	var score uint64
	var row int64
	for i := range rows {
		score, row = score+d.uint(), row+d.int()
		if uint64(row) >= uint64(ids.Len()) {
			d.fail(errRow)
			break
		}
		scores[i], rows[i] = score, uint32(row)
	}
	if d.err == nil {
		var err error
		*set, err = sorted.Load(ids, rows, scores)
		d.fail(err)
	}
}
