package state

import (
	"context"

	"github.com/shortlist/shortlist/engine/internal/schema"
	"github.com/shortlist/shortlist/sorted"
)

// A column holds one field's cells for a Builder, in order of arrival.
type column struct {
	scores pile[uint64]
	texts  pile[string]
	places pile[uint32] // of tag values in values
	// ends[i] is how many cells the items up to i have. It stays empty while each has exactly one.
	ends  pile[int]
	items int

	numbering
	names map[string]*gathered // all that a dynamic field uses, with items
}

func (c *column) add(cells []Cell, kind schema.Kind) {
	if kind == schema.Dynamic {
		c.items++
		return
	}
	if len(cells) != 1 {
		for c.ends.len < c.items {
			c.ends.push(c.ends.len + 1)
		}
	}
	for i := range cells {
		switch v := cells[i].Value; {
		case kind.Scored():
			c.scores.push(v.N)
		case kind == schema.Text:
			c.texts.push(v.S)
		default:
			c.places.push(c.place(v))
		}
	}
	if c.items++; len(cells) != 1 || c.ends.len > 0 {
		c.ends.push(c.scores.len + c.texts.len + c.places.len)
	}
}

// cellsOf returns where an item's cells start and end.
func (c *column) cellsOf(item uint32) (start, end int) {
	switch {
	case c.ends.len == 0:
		return int(item), int(item) + 1
	case item == 0:
		return 0, c.ends.at(0)
	}
	return c.ends.at(int(item) - 1), c.ends.at(int(item))
}

// loadScores makes the sorted set in which row r has the score of items[r].
func (c *column) loadScores(ids *sorted.Keys, items []uint32) (sorted.Set, error) {
	rows, scores := make([]uint32, 0, c.scores.len), make([]uint64, 0, c.scores.len)
	for row, item := range items {
		if start, end := c.cellsOf(item); start < end {
			rows, scores = append(rows, uint32(row)), append(scores, c.scores.at(start))
		}
	}
	return sorted.Load(ids, rows, scores)
}

// loadText fills the field in which row r has the text of items[r].
func (c *column) loadText(ctx context.Context, f *Field, ids *sorted.Keys, items []uint32) error {
	return f.LoadText(ctx, ids, func(row uint32) string {
		if start, end := c.cellsOf(items[row]); start < end {
			return c.texts.at(start)
		}
		return ""
	})
}

// loadTags fills the sets in which row r has the values of items[r].
func (c *column) loadTags(t *Tags, items []uint32) error {
	counts := make([]int, len(c.values))
	for _, chunk := range c.places.chunks {
		for _, place := range chunk {
			counts[place]++
		}
	}
	rowsAt := listsOf(counts)
	for row, item := range items {
		for cell, end := c.cellsOf(item); cell < end; cell++ {
			if rows := &rowsAt[c.places.at(cell)]; len(*rows) == 0 || (*rows)[len(*rows)-1] != uint32(row) {
				*rows = append(*rows, uint32(row))
			}
		}
	}
	values, rows := c.inUse(rowsAt)
	return t.Load(len(items), values, rows)
}
