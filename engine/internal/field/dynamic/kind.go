// Package dynamic is the kind of field whose name is only a prefix. It stands for any number of tag
// fields, which the data names, such as the questions of thousands of surveys.
package dynamic

import (
	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/field/tag"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/sorted"
)

// Kind is the kind. Its ID is stored in files, and must never change.
var Kind = &field.Kind{
	ID:        7,
	Name:      "dynamic",
	Traits:    field.Traits{Tagged: true, MultiValued: true, Foldable: true, Prefix: true},
	Types:     tag.Types,
	MaxLength: value.MaxLength,
	Member:    tag.Many,
	Indexer:   indexer{},
}

// MaxNames is the most names in one dynamic field.
const MaxNames = 100_000

var errTooManyNames = fault.Limit("a dynamic field has more than the limit of %d names", MaxNames)

type indexer struct{}

func (indexer) Key(def *field.Def, v value.Value) (sorted.Key, bool, error) {
	return tag.Many.Key(def, v)
}

func (indexer) Refold(def *field.Def, key sorted.Key) (sorted.Key, bool) {
	member := def.Named(def.Name)
	return member.Refold(key)
}

func (indexer) CheckKey(key sorted.Key) error { return tag.Many.CheckKey(key) }

func (indexer) Empty(def *field.Def) field.Index { return &group{def: def} }

func (indexer) NewBuilder(def *field.Def, position int) field.Builder {
	return &builder{def: def, position: position, names: map[string]*collected{}}
}
