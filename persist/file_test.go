package persist

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.etcd.io/bbolt"
)

func newFile(t testing.TB) (*File, string) {
	path := filepath.Join(t.TempDir(), "test.db")
	f, err := Open(path, false)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, f.Close()) })
	return f, path
}

func snapshotWith(t testing.TB, f *File, content string) *Snapshot {
	s := f.NewSnapshot()
	_, err := s.Write([]byte(content))
	require.NoError(t, err)
	return s
}

func appendTo(t testing.TB, f *File, name string, records ...string) {
	for _, record := range records {
		require.NoError(t, f.Commit(map[string]Edit{name: {Record: []byte(record)}}, nil))
	}
}

// contents returns each collection's snapshot followed by its records.
func contents(f *File) (map[string][]string, error) {
	all := map[string][]string{}
	for _, name := range f.Collections() {
		snapshot, err := f.ReadSnapshot(name)
		all[name] = []string{string(snapshot)}
		if err := errors.Join(err, f.ReadLog(name, func(record []byte) error {
			all[name] = append(all[name], string(record))
			return nil
		})); err != nil {
			return nil, err
		}
	}
	return all, nil
}

func reopened(path string) (map[string][]string, error) {
	f, err := Open(path, true)
	if err != nil {
		return nil, err
	}
	all, err := contents(f)
	return all, errors.Join(err, f.Close())
}

func TestCheckpointKeepsTheLogWrittenSinceItsMark(t *testing.T) {
	f, path := newFile(t)
	long := strings.Repeat("x", stepBytes+chunkBytes+1)
	appendTo(t, f, "a", "1", "2")
	appendTo(t, f, "b", "3")
	markA, markB := f.Mark("a"), f.Mark("b")
	a, staleA, staleB, replacement := snapshotWith(t, f, long), snapshotWith(t, f, "stale"), snapshotWith(t, f, "stale"), snapshotWith(t, f, "new")
	appendTo(t, f, "a", long, "4")
	require.NoError(t, f.Sweep()) // must spare the snapshots being written
	require.NoError(t, errors.Join(a.Checkpoint(markA), staleA.Checkpoint(markA), f.Commit(map[string]Edit{"b": {Snapshot: replacement, Record: []byte("5")}}, nil), staleB.Checkpoint(markB)))
	for _, s := range []*Snapshot{a, staleA, staleB, replacement} {
		s.Close()
	}
	require.NoError(t, f.Sweep())
	require.NoError(t, f.view(func(tx *bbolt.Tx) error {
		assert.Equal(t, 18+1, snapshotsBucket.in(tx).Stats().KeyN)
		assert.Equal(t, 18+1+1, logBucket.in(tx).Stats().KeyN)
		return nil
	}))
	require.NoError(t, f.Close())
	require.ErrorIs(t, f.Sweep(), fs.ErrClosed)

	got, err := reopened(path)
	require.NoError(t, err)
	assert.Equal(t, map[string][]string{"a": {long, long, "4"}, "b": {"new", "5"}}, got)
}

func sampleFile(t testing.TB, snapshotBytes int) (*File, string) {
	f, path := newFile(t)
	require.NoError(t, f.Commit(map[string]Edit{"a": {Snapshot: snapshotWith(t, f, strings.Repeat("s", snapshotBytes))}}, nil))
	appendTo(t, f, "a", "1", "2", "3")
	appendTo(t, f, "b", "4")
	return f, path
}

// Such files are sound to bbolt: only our own counts and checksums can tell.
func TestEveryMissingOrChangedRecordIsFound(t *testing.T) {
	f, path := sampleFile(t, 2*chunkBytes+1)
	require.NoError(t, f.Close())
	sound, err := os.ReadFile(path)
	require.NoError(t, err)
	for _, b := range buckets {
		for _, remove := range []bool{true, false} {
			for n, more := 0, true; more; n++ {
				require.NoError(t, os.WriteFile(path, sound, 0o600))
				tamper(t, path, func(tx *bbolt.Tx) error {
					cursor := b.in(tx).Cursor()
					key, value := cursor.First()
					for range n {
						key, value = cursor.Next()
					}
					if more = n+1 < b.in(tx).Stats().KeyN; remove {
						return cursor.Delete()
					}
					return b.in(tx).Put(key, append([]byte{value[0] ^ 1}, value[1:]...))
				})
				_, err := reopened(path)
				require.ErrorIs(t, err, ErrCorrupt, "%s, record %d", b, n)
			}
		}
	}
}

func tamper(t *testing.T, path string, change func(*bbolt.Tx) error) {
	bolt, err := bbolt.Open(path, 0, nil)
	require.NoError(t, err)
	require.NoError(t, errors.Join(bolt.Update(change), bolt.Close()))
}

func TestANewerFormatIsRefusedUntouched(t *testing.T) {
	f, path := newFile(t)
	require.NoError(t, f.Close())
	tamper(t, path, func(tx *bbolt.Tx) error {
		return errors.Join(putNumber(tx, formatKey, format+1), tx.DeleteBucket([]byte(logBucket)))
	})
	before, err := os.ReadFile(path)
	require.NoError(t, err)
	_, err = Open(path, false)
	require.ErrorContains(t, err, "it has format 3")
	require.NotErrorIs(t, err, ErrCorrupt)
	after, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, before, after)
}

func TestAFileOfFormat1KeepsItsNumberUntilACommit(t *testing.T) {
	f, path := newFile(t)
	appendTo(t, f, "a", "one")
	require.NoError(t, f.Close())
	tamper(t, path, func(tx *bbolt.Tx) error { return putNumber(tx, formatKey, 1) })
	formatAfter := func(use func(*File)) int {
		f, err := Open(path, false)
		require.NoError(t, err)
		use(f)
		require.NoError(t, f.Close())
		f, err = Open(path, true)
		require.NoError(t, err)
		require.NoError(t, f.Close())
		return f.format
	}
	assert.Equal(t, 1, formatAfter(func(f *File) { require.NoError(t, f.Sweep()) }))
	assert.Equal(t, 2, formatAfter(func(f *File) { appendTo(t, f, "a", "two") }))
}

func TestAChildsFirstKeyMayLieAboveItsParents(t *testing.T) {
	page := []element{{key: []byte("c")}, {key: []byte("e")}}
	assert.True(t, keysFit(page, []byte("c"), []byte("f")))
	assert.True(t, keysFit(page, []byte("b"), []byte("f")))
	assert.False(t, keysFit(page, []byte("d"), []byte("f")))
	assert.False(t, keysFit(page, []byte("c"), []byte("e")))
}

func TestEachErrorOfAFullDiskIsAFailureThatChangedNothing(t *testing.T) {
	for _, full := range diskFull {
		assert.True(t, failedCleanly(&fs.PathError{Op: "write", Err: full}), "%v", full)
		assert.False(t, failedCleanly(&fs.PathError{Op: "sync", Err: full}), "%v", full)
	}
}

// FuzzFile writes bytes over a sound file, which must then be refused or read as it was.
func FuzzFile(f *testing.F) {
	file, path := sampleFile(f, 9000)
	want, err := contents(file)
	require.NoError(f, err)
	var sound bytes.Buffer
	_, err = file.WriteTo(&sound)
	require.NoError(f, errors.Join(err, file.Close()))
	for page := range sound.Len() / os.Getpagesize() {
		f.Add(uint8(page), uint16(10), []byte{1})
	}
	f.Fuzz(func(t *testing.T, page uint8, offset uint16, patch []byte) {
		damaged := bytes.Clone(sound.Bytes())
		copy(damaged[(int(page)*os.Getpagesize()+int(offset))%len(damaged):], patch)
		require.NoError(t, os.WriteFile(path, damaged, 0o600))
		if got, err := reopened(path); err == nil {
			require.Equal(t, want, got)
		} else {
			require.NotContains(t, err.Error(), "runtime error", "bbolt met damage that verifyPages let through")
		}
	})
}
