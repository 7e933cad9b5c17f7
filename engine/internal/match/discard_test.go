package match

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/shortlist/shortlist/engine/internal/exec"
	"github.com/shortlist/shortlist/index"
)

func TestDiscardingAChildThatTwoAndsHoldKeepsItsRows(t *testing.T) {
	env := new(exec.Env)
	env.Begin(t.Context(), nil, index.Of([]uint32{0, 1, 2, 3}))
	child := OfSet(env, index.Of([]uint32{1, 2}))
	child.Prepare().Materialize()
	child.rows.buffer = env.Borrow()

	outer := NewAnd(env)
	outer.Require(Both(child, OfSet(env, index.Of([]uint32{2, 3}))))
	child.Discard()
	assert.NotNil(t, child.rows.buffer)
}
