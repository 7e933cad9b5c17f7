package compile

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/engine/internal/expr"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

func TestAFacetsLongValuesCountAgainstTheBudget(t *testing.T) {
	const budget, room = 128 << 20, 4000
	fits := func(facet expr.Facet) bool {
		var env exec.Env
		env.Begin(t.Context(), new(sorted.Keys), index.Set{})
		defer env.End()
		env.Reserve(budget - room)
		return (&Compiler{Env: &env}).reserveFacet(&facet)
	}
	text := func(length int) string { return strings.Repeat("1", length) }
	assert.True(t, fits(expr.Facet{Chosen: []string{text(3000)}}))
	assert.False(t, fits(expr.Facet{Chosen: []string{text(room)}}))
	assert.True(t, fits(expr.Facet{Edges: []value.Value{value.Of(text(1500))}}))
	assert.False(t, fits(expr.Facet{Edges: []value.Value{value.Of(text(room / 2))}}))
}
