package persist

import (
	"os/signal"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

func TestCommitsGoOnWhenTheDiskHasNoRoomForTheWriteAheadLog(t *testing.T) {
	f, path := newFile(t)
	appendTo(t, f, "a", "1")
	appendTo(t, f, "large", strings.Repeat("x", 300_000))

	signal.Ignore(unix.SIGXFSZ)
	defer signal.Reset(unix.SIGXFSZ)
	var usual unix.Rlimit
	require.NoError(t, unix.Getrlimit(unix.RLIMIT_FSIZE, &usual))
	require.NoError(t, unix.Setrlimit(unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: uint64(len(image(t, path))), Max: usual.Max}))
	defer func() { require.NoError(t, unix.Setrlimit(unix.RLIMIT_FSIZE, &usual)) }()

	appendTo(t, f, "a", "2", "3", "4")
	require.NoError(t, f.Commit(map[string]Edit{"large": {Clear: true}}, nil))
	assert.Zero(t, f.wal.size)

	require.NoError(t, unix.Setrlimit(unix.RLIMIT_FSIZE, &usual))
	for range createEvery {
		appendTo(t, f, "a", "5")
	}
	assert.NotZero(t, f.wal.size, "the log is made once there is room")
}
