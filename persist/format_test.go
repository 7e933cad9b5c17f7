package persist

import (
	"encoding/binary"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Files hold these values for good; docs/format.md lists them.
func TestStoredConstantsNeverChange(t *testing.T) {
	assert.Equal(t, 2, format)
	assert.Equal(t,
		[]bucket{"shortlist.meta", "shortlist.collections", "shortlist.snapshots", "shortlist.log"},
		[]bucket{metaBucket, catalogBucket, snapshotsBucket, logBucket})
	assert.Equal(t, []string{"format", "collections", "note"}, []string{formatKey, countKey, noteKey})
	assert.Equal(t, []string{"shortlist.wal", "frames", "salt"}, []string{string(walBucket), walKey, saltKey})
	assert.Equal(t, []int{4096, 12}, []int{blockBytes, frameHeaderBytes})
	assert.Equal(t, []byte{0, 1}, []byte{recordEnds, recordContinues})
}

func TestStoredLayoutsNeverChange(t *testing.T) {
	bigEndian := func(numbers ...uint64) (data []byte) {
		for _, n := range numbers {
			data = binary.BigEndian.AppendUint64(data, n)
		}
		return data
	}
	assert.Equal(t, bigEndian(1, 2), chunkKey(1, 2))

	encoded, err := binary.Append(nil, binary.BigEndian, entry{
		Snapshot: chunkRange{ID: 1, First: 2, Next: 3, Bytes: 4},
		Log:      chunkRange{ID: 5, First: 6, Next: 7, Bytes: 8},
	})
	require.NoError(t, err)
	assert.Equal(t, bigEndian(1, 2, 3, 4, 5, 6, 7, 8), encoded)
}
