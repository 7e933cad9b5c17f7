// Package point is the kind of field that gives an item a place on Earth.
//
// Places are rounded to a grid (grid.go), and kept in a sorted set along a Z-order curve. Each cell of a
// quadtree is then one span of that set, so the tree itself is never stored (cell.go). A condition descends
// it to the edge of its shape (condition.go), and an order takes its cells nearest first (nearest.go).
package point

import (
	"context"
	"errors"

	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/field/score"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/engine/internal/wire"
	"github.com/shortlist/shortlist/sorted"
)

// Kind is the kind. Its ID is stored in files, and must never change.
var Kind = &field.Kind{
	ID:        12,
	Name:      "point",
	Traits:    field.Traits{Located: true},
	Types:     []value.Type{value.Uint},
	MaxLength: value.MaxLength,
	Indexer:   indexer{newIndex},
}

type indexer struct{ score.IndexMaker }

// Key takes a value that [ValueOf] has made.
func (x indexer) Key(_ *field.Def, v value.Value) (sorted.Key, bool, error) {
	code, _ := v.Parts()
	key := sorted.Key{N: code}
	return key, true, x.CheckKey(key)
}

var errOffGrid = errors.New("a point is no place on Earth")

func (indexer) CheckKey(key sorted.Key) error {
	if !decode(key.N).isValid() {
		return errOffGrid
	}
	return nil
}

// Read refuses a point that is off the grid, which no query would find.
func (x indexer) Read(ctx context.Context, def *field.Def, d *wire.Decoder, ids *sorted.Keys) (field.Index, error) {
	restored, err := x.IndexMaker.Read(ctx, def, d, ids)
	if err != nil {
		return nil, err
	}
	set := &restored.(*pointIndex).Set
	for _, row := range set.Members().AppendRows(nil) {
		code, _ := set.Score(row)
		if !decode(code).isValid() {
			return nil, errOffGrid
		}
	}
	return restored, nil
}
