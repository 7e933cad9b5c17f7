package words_test

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine/internal/codec"
	"github.com/shortlist/shortlist/engine/internal/compile"
	"github.com/shortlist/shortlist/engine/internal/expr"
	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/field/words"
	"github.com/shortlist/shortlist/engine/internal/fixture"
	"github.com/shortlist/shortlist/engine/internal/state"
)

// This is how a program sees a file that was written with another segmenter.
func TestAFieldThatWasAnalysedOtherwiseIsNotSearched(t *testing.T) {
	theirs := field.Def{Name: "title", Kind: words.Kind, Type: words.Kind.Types[0], Params: "1.00000000 en"}
	s := fixture.Schema(t, theirs)
	var file bytes.Buffer
	require.NoError(t, codec.WriteSnapshot(t.Context(), &file, fixture.Build(t, s, fixture.Put(t, s, 1, fixture.With("title", "maple")))))
	stored, err := codec.ReadSnapshot(t.Context(), file.Bytes())
	require.NoError(t, err)

	ours := theirs
	ours.Params = words.Params("en")
	redefined, err := stored.Redefine(fixture.Schema(t, ours))
	require.NoError(t, err)
	for _, v := range []*state.Version{stored, redefined} {
		compiler := compile.Compiler{Env: fixture.Env(v), Version: v}
		compiler.Filter(expr.Match(expr.Search{Text: "maple"}))
		assert.ErrorIs(t, compiler.Env.Err(), fault.ErrNotBuilt)
	}
}
