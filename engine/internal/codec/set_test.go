package codec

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
		s := snapshotWriter{renumbered: rows}
		s.set(index.Of(rows[1:]))

		d := &decoder{rest: s.encoder}
		assert.Equal(t, rows[1:], d.set(size+1))
		require.NoError(t, d.end())

		d = &decoder{rest: s.encoder}
		d.set(size)
		assert.Error(t, d.err, "%d rows", size)
	}
}
