package state

import (
	"cmp"
	"context"
	"slices"

	"github.com/shortlist/shortlist/engine/internal/schema"
	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

// A Builder collects items column by column, then makes every set in bulk.
type Builder struct {
	schema  *schema.Schema
	ids     pile[sorted.Key] // by item, in order of arrival
	columns []column
}

// NewBuilder returns a Builder with no items.
func NewBuilder(s *schema.Schema) *Builder {
	return &Builder{schema: s, columns: make([]column, len(s.Fields))}
}

// Add takes the item of a Put, and does not keep its slices. Of two items with one id, the later wins.
func (b *Builder) Add(op Op) error {
	if b.ids.len == MaxItems {
		return errFull
	}
	for i := range op.Answers {
		if err := b.columns[op.Answers[i].Field].addAnswer(&op.Answers[i], uint32(b.ids.len)); err != nil {
			return err
		}
	}
	b.ids.push(op.ID)
	cells := op.Cells
	for place := range b.columns {
		var own []Cell
		own, cells = cut(cells, place)
		b.columns[place].add(own, b.schema.Fields[place].Kind)
	}
	return nil
}

// Build returns the version, with rows numbered in order of id. The Builder must not be used again.
func (b *Builder) Build(ctx context.Context) (*Version, error) {
	ids, items := inOrder(slices.Concat(b.ids.chunks...))
	b.ids = pile[sorted.Key]{}
	v, err := WithIDs(b.schema, ids)
	if err != nil {
		return nil, err
	}
	return v, eachField(v, func(place int) (err error) {
		f, c := v.Fields[place], b.columns[place]
		b.columns[place] = column{}
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case f.Kind == schema.Dynamic:
			return c.loadNames(f, items)
		case f.Kind == schema.Text:
			return c.loadText(ctx, f, &v.IDs, items)
		case f.Kind.Scored():
			f.Scores, err = c.loadScores(&v.IDs, items)
			return err
		}
		return c.loadTags(&f.Tags, items)
	})
}

// WithIDs returns a version in which row i has ids[i], for the caller to load its fields.
func WithIDs(s *schema.Schema, ids []sorted.Key) (v *Version, err error) {
	v = Empty(s)
	v.Live = index.Of(sequence(len(ids)))
	v.IDs, err = sorted.LoadKeys(ids)
	return v, err
}

func sequence(n int) []uint32 {
	numbers := make([]uint32, n)
	for i := range numbers {
		numbers[i] = uint32(i)
	}
	return numbers
}

// inOrder sorts keys in place and drops repeats. It also returns the last place at which each stood.
func inOrder(keys []sorted.Key) (distinct []sorted.Key, places []uint32) {
	places = sequence(len(keys))
	if !slices.IsSortedFunc(keys, sorted.Key.Compare) {
		type placed struct {
			sorted.Key
			place uint32
		}
		all := make([]placed, len(keys))
		for i, key := range keys {
			all[i] = placed{key, uint32(i)}
		}
		slices.SortFunc(all, func(a, b placed) int { return cmp.Or(a.Compare(b.Key), cmp.Compare(a.place, b.place)) })
		for i, p := range all {
			keys[i], places[i] = p.Key, p.place
		}
	}
	kept := 0
	for i, key := range keys {
		if i+1 == len(keys) || key != keys[i+1] {
			keys[kept], places[kept] = key, places[i]
			kept++
		}
	}
	return keys[:kept], places[:kept]
}
