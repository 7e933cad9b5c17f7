package codec

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine/internal/field"
	"github.com/shortlist/shortlist/engine/internal/field/kinds"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/engine/internal/wire"
)

func TestEveryCombinationOfModifiersReadsBack(t *testing.T) {
	for bits := range allModifiers + 1 {
		def := field.Def{
			Name: "tag", Kind: kinds.All[0], Type: value.String, Version: -3,
			Fold: bits&foldBit != 0, Conditional: bits&conditionalBit != 0, EmptyUntilUsed: bits&emptyBit != 0, Retained: bits&retainedBit != 0,
		}
		if bits&paramsBit != 0 {
			def.Params = "de"
		}
		var e wire.Encoder
		writeDef(&e, &def)
		d := wire.NewDecoder(e)
		require.Equal(t, def, readDef(d))
		require.NoError(t, d.End())
	}
}
