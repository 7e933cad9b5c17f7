package codec

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine/internal/fixture"
	"github.com/shortlist/shortlist/engine/internal/link"
	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/engine/internal/wire"
	"github.com/shortlist/shortlist/sorted"
)

func TestAGraphLoadedInFormat1IsFoldedAgain(t *testing.T) {
	def := fixture.Def(t, "author", "tag")
	def.Type = value.String
	def.Fold = true
	tag := func(text string) sorted.Key {
		key, _, err := value.Tag(value.String, false, value.Of(text))
		require.NoError(t, err)
		return key
	}
	var graph link.GraphBuilder
	require.NoError(t, graph.Add(tag("me"), tag("ꮳꮃꭹ")))
	load := link.Op{Kind: link.Replace, Of: link.ID{Kind: link.Follows, Name: "wall"}, Field: "author", Graph: new(graph.Build())}

	d := wire.NewDecoder(AppendChange(nil, state.Change{Links: []link.Op{load}}))
	d.Format = 1
	change := readChange(d, fixture.Schema(t, def), new(schemaCache))
	require.NoError(t, d.Err())
	_, found := change.Links[0].Graph.Nodes.Row(tag("ᏣᎳᎩ"))
	assert.True(t, found)
}
