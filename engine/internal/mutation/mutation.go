// Package mutation holds writes to items as data. They speak of ids and values and never of rows, so
// they can be logged, replayed, and repeated on top of a rebuild.
package mutation

import (
	"slices"

	"github.com/shortlist/shortlist/sorted"
)

// A Kind is the form of an operation.
type Kind uint8

// These numbers are stored in logs, and must never change. An addition is recorded as the Set of its result.
const (
	Put    Kind = 1 // the item has exactly these values
	Delete Kind = 2 // the item is gone
	Set    Kind = 3 // if the item exists, the one cell has its new score, or what to do to its events
)

// An Op is one write to one item.
type Op struct {
	Kind Kind
	// LeftOut marks the Delete of an item that still exists but cannot be indexed. Its retained events are kept.
	LeftOut bool
	ID      sorted.Key
	Cells   []Cell      // in the order of their fields
	Named   []NamedCell // in any order
}

// A Cell is one value of one field. The field's kind decides what the key holds.
type Cell struct {
	Field int // an index into the schema's fields
	Value sorted.Key
}

// A NamedCell is one value of a field whose name is only a prefix, with the full name that the data gave it.
type NamedCell struct {
	Name string
	Cell
}

// CellsOf returns the operation's cells that belong to a field.
func (op *Op) CellsOf(field int) []Cell {
	start, _ := slices.BinarySearchFunc(op.Cells, field, func(c Cell, field int) int { return c.Field - field })
	own, _ := CutCells(op.Cells[start:], field)
	return own
}

// CutCells splits off the leading cells that belong to a field.
func CutCells(cells []Cell, field int) (own, rest []Cell) {
	n := 0
	for n < len(cells) && cells[n].Field == field {
		n++
	}
	return cells[:n], cells[n:]
}
