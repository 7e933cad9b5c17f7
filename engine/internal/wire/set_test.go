package wire

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/index"
)

func TestASetWithARowPastTheLastItemIsRefused(t *testing.T) {
	for _, size := range []int{maxListedRows, maxListedRows + 1} { // a list, then a bitmap
		rows := make([]uint32, size+1)
		for i := range rows {
			rows[i] = uint32(i)
		}
		w := Writer{renumbered: rows}
		w.Set(index.Of(rows[1:]))

		d := NewDecoder(w.Encoder)
		assert.Equal(t, rows[1:], d.Set(size+1).AppendRows(nil))
		require.NoError(t, d.End())

		d = NewDecoder(w.Encoder)
		d.Set(size)
		assert.Error(t, d.Err(), "%d rows", size)
	}
}

// Files hold a set as a list up to this size, and as a bitmap above it, with nothing to tell which.
func TestTheLongestListNeverChanges(t *testing.T) {
	assert.Equal(t, 512, maxListedRows)
}
