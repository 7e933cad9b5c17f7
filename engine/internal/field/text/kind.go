// Package text is the kind of field that is searched for substrings. Its values are stored in the form
// that [fold.Text] gives, as the S of their keys.
package text

import (
	"errors"

	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/fold"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/sorted"
)

// Kind is the kind. Its ID is stored in files, and must never change.
var Kind = &field.Kind{
	ID:        6,
	Name:      "text",
	Traits:    field.Traits{Sortable: true, Searchable: true, Foldable: true},
	Types:     []value.Type{value.String},
	MaxLength: value.MaxText,
	Indexer:   indexer{},
}

type indexer struct{}

func (indexer) Key(_ *field.Def, v value.Value) (sorted.Key, bool, error) {
	searchable := fold.Text(v.String())
	return sorted.Key{S: searchable}, searchable != "", nil
}

func (i indexer) Refold(def *field.Def, key sorted.Key) (sorted.Key, bool) {
	key, present, _ := i.Key(def, value.Of(key.S)) // no text is an error
	return key, present
}

func (indexer) CheckKey(key sorted.Key) error {
	if key.S == "" {
		return errors.New("a text is empty")
	}
	return nil
}

func (indexer) Empty(*field.Def) field.Index { return new(textIndex) }

func (indexer) NewBuilder(*field.Def, int) field.Builder { return new(builder) }
