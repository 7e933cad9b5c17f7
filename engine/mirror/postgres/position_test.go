package postgres

import (
	"testing"

	"github.com/stretchr/testify/require"
)

// Index files of format 2 hold positions like this one.
func TestAStoredPositionIsRead(t *testing.T) {
	const stored = `{"lsn":4096,"last":{"lsn":4000,"xid":731,"micros":1767225600000000},"history":"h","digest":"d"}`
	p, err := parsePosition(stored)
	require.NoError(t, err)
	require.Equal(t, position{LSN: 4096, Last: commit{LSN: 4000, XID: 731, Micros: 1767225600000000}, History: "h", Digest: "d"}, p)
	require.Equal(t, stored, p.String())
}
