// Package collated is the kinds of field that are a tag or a text, and order their values as a language does.
//
// An index is two others. The plain one, of a tag or a text, answers everything but orders. The other is that of a
// tag whose values are collation keys, and answers those.
package collated

import (
	"context"

	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/field/tag"
	"github.com/shortlist/shortlist/engine/internal/field/text"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/engine/internal/wire"
	"github.com/shortlist/shortlist/sorted"
)

// The kinds. Their IDs are stored in files, and must never change. Users know them by the plain kinds' names.
var (
	Tag  = kindOf(13, tag.One)
	Text = kindOf(14, text.Kind)
)

func kindOf(id uint8, plain *field.Kind) *field.Kind {
	kind := *plain
	kind.ID = id
	kind.Types = []value.Type{value.String}
	kind.Indexer = indexer{plain: plain}
	return &kind
}

// keysDef is the definition of every index of collation keys.
var keysDef = &field.Def{Kind: tag.One, Type: value.String}

type indexer struct {
	plain *field.Kind
}

func (indexer) CheckParams(params string) error {
	_, err := languageOf(params)
	return err
}

// Key keeps a text as it was written, since a language may order the accents that the plain kind drops.
func (x indexer) Key(def *field.Def, v value.Value) (sorted.Key, bool, error) {
	key, present, err := x.plain.Key(def, v)
	if !x.plain.Tagged {
		key = sorted.Key{S: v.String()}
	}
	return key, present, err
}

func (x indexer) CheckKey(key sorted.Key) error { return x.plain.CheckKey(x.plainKey(key)) }

// plainKey returns the plain kind's key, given the result of Key.
func (x indexer) plainKey(key sorted.Key) sorted.Key {
	if !x.plain.Tagged {
		key, _, _ = x.plain.Key(nil, value.Of(key.S)) // A text's key needs no definition, and never fails.
	}
	return key
}

// textOf returns the value, given the result of Key.
func (x indexer) textOf(key sorted.Key) string {
	if x.plain.Tagged {
		return value.OfTag(key).String()
	}
	return key.S
}

func (x indexer) Empty(def *field.Def) field.Index {
	return x.newIndex(def, x.plain.Empty(def), tag.One.Empty(keysDef))
}

// Read takes the keys first, because a text's index runs to the end.
func (x indexer) Read(ctx context.Context, def *field.Def, d *wire.Decoder, ids *sorted.Keys) (field.Index, error) {
	keys, err := tag.One.Read(ctx, keysDef, d, ids)
	if err != nil {
		return nil, err
	}
	plain, err := x.plain.Read(ctx, def, d, ids)
	if err != nil {
		return nil, err
	}
	return x.newIndex(def, plain, keys), nil
}
