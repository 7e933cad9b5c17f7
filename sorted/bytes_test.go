package sorted

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestKeysCountTheirFreeRows(t *testing.T) {
	keys, err := LoadKeys([]Key{{N: 1}, {N: 2}})
	require.NoError(t, err)
	before := keys.Bytes() - keys.free.Bytes()
	for row := range uint32(5000) {
		keys.free.Add(nil, 100*row)
	}
	assert.Positive(t, keys.free.Bytes())
	assert.Equal(t, before+keys.free.Bytes(), keys.Bytes())
}
