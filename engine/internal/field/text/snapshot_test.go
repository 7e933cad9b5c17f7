package text

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine/internal/wire"
	"github.com/shortlist/shortlist/sorted"
)

func TestAnOrderThatLeavesOutATextIsRefused(t *testing.T) {
	ids, err := sorted.LoadKeys([]sorted.Key{{N: 1}, {N: 2}})
	require.NoError(t, err)
	var e wire.Encoder
	e.Text("a")
	e.Text("b")
	e.Count(1)
	e.Uint(0)
	err = new(textIndex).readTexts(wire.NewDecoder(e), &ids)
	require.ErrorContains(t, err, "does not list them")
}
