package match

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/engine/internal/value"
	"github.com/shortlist/shortlist/index"
	"github.com/shortlist/shortlist/sorted"
)

func TestAListOfRangesCountsAgainstTheBudget(t *testing.T) {
	var env exec.Env
	env.Begin(t.Context(), new(sorted.Keys), index.Set{})
	defer env.End()
	env.Reserve(128<<20 - 8000)
	OfRanges(&env, new(sorted.Set), make([]value.Range, 1000))
	assert.ErrorContains(t, env.Err(), "MiB of memory")
}
