package persist

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.etcd.io/bbolt"
	"golang.org/x/sys/unix"
)

// loseMapping makes a commit fail as it does on Windows when the disk is full: bbolt gives up its memory
// map, and cannot make the larger one. Here that is for lack of address space.
func loseMapping(t *testing.T, f *File, path string) {
	const terabyte = 1 << 40
	var usual unix.Rlimit
	require.NoError(t, unix.Getrlimit(unix.RLIMIT_AS, &usual))
	info, err := os.Stat(path)
	require.NoError(t, err)
	require.NoError(t, os.Truncate(path, terabyte)) // it takes no room, but the next map must cover it
	require.NoError(t, unix.Setrlimit(unix.RLIMIT_AS, &unix.Rlimit{Cur: terabyte / 2, Max: usual.Max}))

	large := map[string]Edit{"a": {Record: []byte(strings.Repeat("x", 1<<20))}}
	first := f.Commit(large, nil)
	second := f.Commit(large, nil)
	require.NoError(t, unix.Setrlimit(unix.RLIMIT_AS, &usual))
	require.NoError(t, os.Truncate(path, info.Size()))
	f.size = info.Size()
	require.ErrorContains(t, first, "mmap allocate error")
	require.ErrorIs(t, second, unix.ENOMEM)
}

func TestWritesGoOnAfterTheMemoryMapCouldNotGrow(t *testing.T) {
	f, path := newFile(t)
	appendTo(t, f, "a", "one")
	loseMapping(t, f, path)

	appendTo(t, f, "a", "two")
	_, err := Open(path, true)
	require.ErrorIs(t, err, ErrLocked)
	require.NoError(t, f.Close())
	all, err := reopened(path)
	require.NoError(t, err)
	assert.Equal(t, map[string][]string{"a": {"", "one", "two"}}, all)
}

func TestAFileThatChangedWhileItWasUnmappedIsNotWritten(t *testing.T) {
	f, path := newFile(t)
	appendTo(t, f, "a", "one")
	loseMapping(t, f, path)
	tamper(t, path, func(*bbolt.Tx) error { return nil })

	err := f.Commit(map[string]Edit{"a": {Record: []byte("two")}}, nil)
	require.ErrorContains(t, err, "another process has changed the file")
}
