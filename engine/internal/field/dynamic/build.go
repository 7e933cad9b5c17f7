package dynamic

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/shortlist/shortlist/engine/internal/bulk"
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/field/postings"
	"github.com/shortlist/shortlist/engine/internal/field/tag"
	"github.com/shortlist/shortlist/engine/internal/mutation"
	"github.com/shortlist/shortlist/sorted"
)

type builder struct {
	def      *field.Def
	position int
	names    map[string]*collected
	items    uint32
}

// collected holds the values that have been given under one name.
type collected struct {
	dictionary bulk.Dictionary
	items      [][]uint32 // by code: the items that have the value, ascending
}

func (b *builder) Add(_ []mutation.Cell, named []mutation.NamedCell) error {
	for i := range named {
		cell := &named[i]
		if cell.Field != b.position {
			continue
		}
		c := b.names[cell.Name]
		if c == nil {
			if len(b.names) == MaxNames {
				return errTooManyNames
			}
			c = new(collected)
			b.names[strings.Clone(cell.Name)] = c
		}
		c.add(b.items, cell.Value)
	}
	b.items++
	return nil
}

func (c *collected) add(item uint32, key sorted.Key) {
	code := c.dictionary.Code(key)
	if int(code) == len(c.items) {
		c.items = append(c.items, nil)
	}
	items := c.items[code]
	if len(items) == 0 || items[len(items)-1] != item {
		c.items[code] = append(items, item)
	}
}

func (b *builder) Build(_ context.Context, _ *sorted.Keys, items []uint32) (field.Index, error) {
	rowOf := make([]uint32, b.items) // each item's row plus one, or 0 if a later item replaced it
	for row, item := range items {
		rowOf[item] = uint32(row) + 1
	}
	var names []sorted.Key
	for _, name := range slices.Sorted(maps.Keys(b.names)) {
		names = append(names, sorted.Key{S: name})
	}
	return load(b.def, len(items), names, func(name string, tags *tag.Sparse) (int, error) {
		c := b.names[name]
		delete(b.names, name) // frees its memory as soon as it is loaded
		for code := range c.items {
			c.items[code] = toRows(c.items[code], rowOf)
		}
		values, rows := c.dictionary.SortedWithRows(c.items)
		return tags.Load(len(items), values, postings.SetsOf(rows))
	})
}

// toRows overwrites some items with their rows, in ascending order.
func toRows(items, rowOf []uint32) []uint32 {
	rows := items[:0]
	for _, item := range items {
		if rowOf[item] > 0 {
			rows = append(rows, rowOf[item]-1)
		}
	}
	slices.Sort(rows)
	return rows
}
