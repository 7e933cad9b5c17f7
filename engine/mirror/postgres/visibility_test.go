package postgres

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
)

// The tests against a real server are in internal/integration/mirrortest. No test can use up its ids.
func TestASnapshotSeesAcrossTheWraparoundOfIDs(t *testing.T) {
	s := snapshot{next: 1<<32 + 10, open: []int64{math.MaxUint32 - 1, 1<<32 + 5}}
	for xid, want := range map[uint32]bool{math.MaxUint32: true, 4: true, 9: true, math.MaxUint32 - 1: false, 5: false, 10: false, 11: false} {
		assert.Equal(t, want, s.sees(xid), "%d", xid)
	}
	assert.False(t, (&snapshot{next: math.MaxUint32}).sees(3))
}
