// Package score is the kinds of field that give an item one score: numbers and times.
//
// A score is a uint64 that sorts as its value does, and is the N of its key. The index is a sorted set.
package score

import (
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/sorted"
)

// The kinds. Their IDs are stored in files, and must never change.
var (
	Number = &field.Kind{
		ID:        4,
		Name:      "number",
		Traits:    field.Traits{Sortable: true, Scored: true},
		Types:     []value.Type{value.Int, value.Uint, value.Float},
		MaxLength: value.MaxLength,
		Indexer:   indexer{newIndex},
	}
	Time = &field.Kind{
		ID:        5,
		Name:      "time",
		Traits:    field.Traits{Sortable: true, Scored: true, Temporal: true},
		Types:     []value.Type{value.Time},
		MaxLength: value.MaxLength,
		Indexer:   indexer{newIndex},
	}
)

// An IndexMaker wraps a sorted set in the index of some kind. Its methods are the part of a [field.Indexer]
// that goes with a [Storage].
type IndexMaker func(*field.Def, sorted.Set) field.Index

// Empty implements [field.Indexer].
func (newIndex IndexMaker) Empty(def *field.Def) field.Index { return newIndex(def, sorted.Set{}) }

type indexer struct{ IndexMaker }

func (indexer) Key(def *field.Def, v value.Value) (sorted.Key, bool, error) {
	score, err := value.Score(def.Type, v)
	return sorted.Key{N: score}, true, err
}

func (indexer) CheckKey(sorted.Key) error { return nil }
