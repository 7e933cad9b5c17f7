// Package words is the kind of field that is searched for words, and ranks its items by BM25.
//
// A value is stored in logs as its folded text, in the S of its key. The index holds words as they are
// spelt, since prefixes and typos need that. Stems only group them.
package words

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/shortlist/shortlist/engine/internal/analysis"
	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/sorted"
)

// Kind is the kind. Its ID is stored in files, and must never change.
var Kind = &field.Kind{
	ID:        11,
	Name:      "words",
	Traits:    field.Traits{Ranked: true},
	Types:     []value.Type{value.String},
	MaxLength: value.MaxText,
	Indexer:   indexer{},
}

// Params returns those of a field that this program analyses, in a language that may be "". They are part
// of the definition, so a field that was analysed otherwise waits for a rebuild.
func Params(language string) string { return analysis.Signature() + " " + language }

// LanguageOf returns the language of a valid definition.
func LanguageOf(def *field.Def) *analysis.Language {
	_, code, _ := strings.Cut(def.Params, " ")
	language, _ := analysis.LanguageOf(code) // CheckParams has accepted it.
	return language
}

// checkSignature refuses to search a field that another program analysed otherwise. Only a tool that has
// no definition of its own can meet one.
func checkSignature(def *field.Def) error {
	if signature, _, _ := strings.Cut(def.Params, " "); signature != analysis.Signature() {
		return fmt.Errorf("%w: field %q was cut into words by the rules %q, and this program has %q",
			fault.ErrNotBuilt, def.Name, signature, analysis.Signature())
	}
	return nil
}

type indexer struct{}

func (indexer) CheckParams(params string) error {
	_, code, _ := strings.Cut(params, " ")
	_, err := analysis.LanguageOf(code)
	return err
}

func (indexer) Key(_ *field.Def, v value.Value) (sorted.Key, bool, error) {
	folded := analysis.Fold(v.String())
	return sorted.Key{S: folded}, folded != "", nil
}

func (indexer) CheckKey(key sorted.Key) error {
	if key.S == "" || !utf8.ValidString(key.S) {
		return errors.New("a text is empty or malformed")
	}
	return nil
}

func (indexer) Empty(def *field.Def) field.Index { return newIndex(def) }

func (indexer) NewBuilder(def *field.Def, _ int) field.Builder {
	return &builder{def: def, codes: map[string]uint32{}}
}
