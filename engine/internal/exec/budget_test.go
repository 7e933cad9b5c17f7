package exec

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/index"
)

func TestKeptBitmapsCountAgainstTheBudget(t *testing.T) {
	var e Env
	require.True(t, e.Reserve(BaseBudget-100))
	e.KeepBitmap(func(rows *index.Scratch) { rows.AddRows([]uint32{1, 100_000}) })
	assert.ErrorIs(t, e.err, fault.ErrQuery)
}

func TestWhatIsUnreservedCanBeReservedAgain(t *testing.T) {
	var e Env
	require.True(t, e.Reserve(BaseBudget))
	e.Unreserve(10)
	assert.True(t, e.Reserve(10))
	assert.False(t, e.Reserve(1))
}
