// Package tag is the kinds of field that hold values from a dictionary: tags and flags.
package tag

import (
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/sorted"
)

// Types lists the types of value that a tag can hold.
var Types = []value.Type{value.Int, value.Uint, value.String, value.UUID, value.Bool}

// The kinds. Their IDs are stored in files, and must never change.
var (
	One = &field.Kind{
		ID:        1,
		Name:      "tag",
		Traits:    field.Traits{Sortable: true, Tagged: true, Foldable: true, Followable: true},
		Types:     Types,
		MaxLength: value.MaxLength,
		Indexer:   indexer{},
	}
	Many = &field.Kind{
		ID:        2,
		Name:      "tags",
		Traits:    field.Traits{Tagged: true, MultiValued: true, Foldable: true, Followable: true},
		Types:     Types,
		MaxLength: value.MaxLength,
		Indexer:   indexer{},
	}
	Flag = &field.Kind{
		ID:        3,
		Name:      "flag",
		Traits:    field.Traits{Sortable: true, Tagged: true, Boolean: true},
		Types:     []value.Type{value.Bool},
		MaxLength: value.MaxLength,
		Indexer:   indexer{},
	}
)

type indexer struct{}

func (indexer) Key(def *field.Def, v value.Value) (sorted.Key, bool, error) {
	return value.Tag(def.Type, def.Fold, v)
}

func (indexer) Refold(def *field.Def, key sorted.Key) (sorted.Key, bool) {
	if def.Fold {
		key = value.FoldTag(key)
	}
	return key, true
}

func (indexer) CheckKey(sorted.Key) error { return nil }

func (indexer) Empty(def *field.Def) field.Index { return newIndex(def) }

func (indexer) NewBuilder(def *field.Def, _ int) field.Builder { return &builder{def: def} }
