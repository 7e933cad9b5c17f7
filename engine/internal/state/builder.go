package state

import (
	"context"

	"github.com/shortlist/shortlist/engine/internal/bulk"
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/mutation"
	"github.com/shortlist/shortlist/engine/internal/schema"
	"github.com/shortlist/shortlist/sorted"
)

// A Builder collects items field by field, and then makes every index in bulk.
type Builder struct {
	schema  *schema.Schema
	ids     bulk.Keys // in order of arrival
	fields  []field.Builder
	leftOut []sorted.Key
	now     int64
}

// NewBuilder returns a Builder with no items, whose version will have a time.
func NewBuilder(s *schema.Schema, now int64) *Builder {
	b := &Builder{schema: s, now: now, fields: make([]field.Builder, len(s.Fields))}
	for position := range s.Fields {
		def := &s.Fields[position]
		b.fields[position] = def.Kind.NewBuilder(def, position)
	}
	return b
}

// Add takes the item of a Put, and does not keep its slices. Of two items with one id, the later wins.
// After an error the Builder must be dropped.
func (b *Builder) Add(op mutation.Op) error {
	if b.ids.Len() == MaxItems {
		return errFull
	}
	b.ids.Append(op.ID)
	rest := op.Cells
	for position, builder := range b.fields {
		var own []mutation.Cell
		own, rest = mutation.CutCells(rest, position)
		if err := builder.Add(own, op.Named); err != nil {
			return err
		}
	}
	return nil
}

// LeaveOut notes an item that the source has, and that cannot be indexed.
func (b *Builder) LeaveOut(id sorted.Key) { b.leftOut = append(b.leftOut, id) }

// Build returns the version, with its rows numbered in order of id. The Builder must not be used again.
func (b *Builder) Build(ctx context.Context) (*Version, error) {
	ids, items, err := b.ids.Sorted()
	if err != nil {
		return nil, err
	}
	b.ids = bulk.Keys{}
	v := WithIDs(b.schema, ids)
	err = InParallel(len(b.fields), func(position int) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		builder := b.fields[position]
		b.fields[position] = nil // frees its memory as soon as the field is built
		built, err := builder.Build(ctx, &v.IDs, items)
		v.Fields[position].Index = built
		return err
	})
	if err != nil {
		return nil, err
	}
	v.Now = b.now
	v.LeftOut = b.leftOut
	return v, v.FitCounters()
}
