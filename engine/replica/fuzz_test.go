package replica

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/require"
)

// Whatever a decoder accepts, its encoder writes back.
func FuzzStream(f *testing.F) {
	f.Add((&message{header: header{Kind: batchMessage, Writer: 7}, entries: [][]byte{[]byte("entry"), nil}}).encode())
	f.Add((&message{header: header{Kind: blobMessage}}).encode())
	f.Add((&bookmark{writers: []writerState{{Writer: 7, Number: 2, Position: 9}}}).encode())
	f.Add([]byte(snapshot{BookmarkSize: 5}.name()))
	f.Add([]byte("1f.9.7.2"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if m, err := decodeMessage(data); err == nil {
			require.True(t, bytes.HasPrefix(data, m.encode()))
		}
		if b, err := decodeBookmark(data); err == nil && len(data) > 0 {
			require.True(t, bytes.HasPrefix(data, b.encode()))
		}
		if s, ok := parseSnapshotName(string(data)); ok {
			again, _ := parseSnapshotName(s.name())
			require.Equal(t, s, again)
		}
		if p, err := parsePosition(string(data)); err == nil {
			require.Equal(t, string(data), p.String())
		}
	})
}
