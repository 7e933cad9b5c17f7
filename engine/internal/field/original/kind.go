// Package original is the kinds of field that are a text or words, and also keep each value as it was written.
//
// A key is that text. The plain kind's index answers every query, from keys that are made of it.
package original

import (
	"context"
	"errors"

	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/engine/internal/expr"
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/field/collated"
	"github.com/shortlist/shortlist/engine/internal/field/text"
	"github.com/shortlist/shortlist/engine/internal/field/words"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/engine/internal/wire"
	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

// The kinds. Their IDs are stored in files, and must never change. Users know them by the plain kinds' names.
var (
	Text         = kindOf(15, text.Kind)
	Words        = kindOf(16, words.Kind)
	CollatedText = kindOf(17, collated.Text)
)

func kindOf(id uint8, plain *field.Kind) *field.Kind {
	kind := *plain
	kind.ID = id
	kind.Plain = plain
	kind.Indexer = indexer{plain: plain}
	return &kind
}

// Of returns the kind that adds originals to a plain one, or nil if there is none.
func Of(plain *field.Kind) *field.Kind {
	for _, kind := range []*field.Kind{Text, Words, CollatedText} {
		if kind.Plain == plain {
			return kind
		}
	}
	return nil
}

type indexer struct {
	plain *field.Kind
}

func (x indexer) CheckParams(params string) error {
	def := field.Def{Kind: x.plain, Params: params}
	return def.CheckParams()
}

func (x indexer) Key(def *field.Def, v value.Value) (sorted.Key, bool, error) {
	_, present, err := x.plain.Key(def, v)
	return sorted.Key{S: v.String()}, present, err
}

func (x indexer) CheckKey(key sorted.Key) error { return x.plain.CheckKey(x.plainKey(key)) }

// plainKey returns the plain kind's key, given the result of Key.
func (x indexer) plainKey(key sorted.Key) sorted.Key {
	key, _, _ = x.plain.Key(nil, value.Of(key.S)) // A text's key needs no definition, and never fails.
	return key
}

// Search implements [field.Searcher]. It is called only if the plain kind is one.
func (x indexer) Search(env *exec.Env, s *expr.Search, fields []field.Field, weights []float64) (field.Search, error) {
	return x.plain.Indexer.(field.Searcher).Search(env, s, fields, weights)
}

func (x indexer) Empty(def *field.Def) field.Index {
	return x.newIndex(x.plain.Empty(def), index.Texts{})
}

// Read takes the originals first, because a plain index runs to the end.
func (x indexer) Read(ctx context.Context, def *field.Def, d *wire.Decoder, ids *sorted.Keys) (field.Index, error) {
	originals := index.TextsOf(ids.Len(), func(uint32) string { return d.BorrowText() }) // TextsOf copies it.
	if err := d.Err(); err != nil {
		return nil, err
	}
	plain, err := x.plain.Read(ctx, def, d, ids)
	if err != nil {
		return nil, err
	}
	restored := x.newIndex(plain, originals)
	for _, row := range restored.Members().AppendRows(nil) {
		if originals.Get(row) == "" {
			return nil, errors.New("a text lacks its original")
		}
	}
	return restored, nil
}
