package persist

import (
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

// A program that starts a child lends it every descriptor for a moment, and with it any lock on one.
func TestCloseUnlocksWhileAChildHoldsTheDescriptor(t *testing.T) {
	path := filepath.Join(t.TempDir(), "index.db")
	for _, readOnly := range []bool{false, true, false} {
		f, err := Open(path, readOnly)
		require.NoError(t, err)
		lent, err := syscall.Dup(int(f.os.Fd()))
		require.NoError(t, err)
		t.Cleanup(func() { require.NoError(t, syscall.Close(lent)) })
		require.NoError(t, f.Close())
	}
}
