package persist

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.etcd.io/bbolt"
	"pgregory.net/rapid"
)

// fileWithFrames returns a file whose collection "a" has three records in bbolt, and then some in frames.
func fileWithFrames(t testing.TB, records ...string) (*File, string) {
	f, path := newFile(t)
	appendTo(t, f, "a", "1", "2", "3")
	appendTo(t, f, "a", records...)
	require.Len(t, f.wal.records["a"], len(records))
	return f, path
}

func image(t require.TestingT, path string) []byte {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return data
}

func commitID(t testing.TB, f *File) (id int) {
	require.NoError(t, f.view(func(tx *bbolt.Tx) error {
		id = tx.ID()
		return nil
	}))
	return id
}

func TestSmallCommitsRarelyGoThroughBolt(t *testing.T) {
	f, _ := fileWithFrames(t)
	before := commitID(t, f)
	appendTo(t, f, "a", slices.Repeat([]string{"x"}, 600)...)
	assert.Equal(t, 2, commitID(t, f)-before)
}

func TestAFileThatGetsOneCommitAtATimeHasNoWriteAheadLog(t *testing.T) {
	path := filepath.Join(t.TempDir(), "test.db")
	for range 4 {
		f, err := Open(path, false)
		require.NoError(t, err)
		appendTo(t, f, "a", "1")
		require.NoError(t, f.Close())
	}
	assert.Less(t, len(image(t, path)), walBytes)
}

// A state is what a file holds.
type state struct {
	collections map[string][]string
	note        string
}

func (s state) with(name string, content ...string) state {
	s.collections = maps.Clone(s.collections)
	s.collections[name] = content
	if len(content) == 0 {
		delete(s.collections, name)
	}
	return s
}

func stateOf(t require.TestingT, f *File) state {
	collections, err := contents(f)
	require.NoError(t, err)
	note, err := f.Note()
	require.NoError(t, err)
	return state{collections, string(note)}
}

// tear returns a file as a power cut during a commit may leave it: each sector that the commit wrote is old,
// new or, in a frame, garbage. bbolt syncs its pages before it writes its header, so that stays old.
func tear(t *rapid.T, before, after []byte, isFrame bool) []byte {
	const sector = 512
	torn := slices.Clone(after)
	before = append(slices.Clone(before), make([]byte, len(after)-len(before))...)
	headers := metaPages * os.Getpagesize()
	copy(torn, before[:headers])
	fates := rapid.SliceOfN(rapid.IntRange(0, 5), 1, 16).Draw(t, "fates")
	for at := headers; at < len(torn); at += sector {
		part := torn[at:][:sector]
		if bytes.Equal(part, before[at:][:sector]) {
			continue
		}
		switch fate := fates[at/sector%len(fates)]; {
		case fate == 4:
			copy(part, before[at:])
		case fate == 5 && isFrame:
			copy(part[sector/3:], bytes.Repeat([]byte{0xa5}, sector))
		}
	}
	return torn
}

// Each commit is cut off by a power failure in a copy of the file. Some runs go on from such a copy.
func TestCommitsAreWholeOrAbsentAfterAPowerCut(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		path, crashed := filepath.Join(dir, "live.db"), filepath.Join(dir, "crashed.db")
		require.NoError(t, os.RemoveAll(path))
		f, err := Open(path, false)
		require.NoError(t, err)
		defer func() { require.NoError(t, f.Close()) }()
		want := state{collections: map[string][]string{}}

		for step := range rapid.IntRange(5, 25).Draw(t, "steps") {
			before, previous, framesBefore, sizeBefore := image(t, path), want, f.wal.next, f.wal.size
			want = commitSomething(t, f, want, step)
			require.Equal(t, want, stateOf(t, f))

			after := image(t, path)
			outcomes := []state{want}
			// Making the log is a second transaction, and tear imitates a cut in one.
			if f.wal.size == sizeBefore && rapid.Bool().Draw(t, "torn") {
				after = tear(t, before, after, f.wal.next > framesBefore)
				outcomes = append(outcomes, previous)
			}
			require.NoError(t, os.WriteFile(crashed, after, 0o600))
			recovered, err := Open(crashed, false)
			require.NoError(t, err)
			require.Contains(t, outcomes, stateOf(t, recovered))
			if rapid.IntRange(0, 7).Draw(t, "go on from it") == 7 {
				want = stateOf(t, recovered)
				f, recovered = recovered, f
				path, crashed = crashed, path
			}
			require.NoError(t, recovered.Close())
		}
	})
}

// commitSomething makes one commit, which is mostly an append, and returns the state after it.
func commitSomething(t *rapid.T, f *File, s state, step int) state {
	name := rapid.SampledFrom([]string{"a", "a", "a", "b"}).Draw(t, "name")
	size := rapid.SampledFrom([]int{0, 0, 0, 600, 5000, chunkBytes + 1, maxFrameBytes - 100, maxFrameBytes}).Draw(t, "size")
	record := fmt.Sprint(step, strings.Repeat("r", size))
	switch rapid.IntRange(0, 15).Draw(t, "kind") {
	case 14:
		require.NoError(t, f.Commit(map[string]Edit{name: {Clear: true}}, nil))
		return s.with(name)
	case 15:
		if s.collections[name] != nil {
			snapshot := f.NewSnapshot()
			defer snapshot.Close()
			_, err := snapshot.Write([]byte(record))
			require.NoError(t, err)
			require.NoError(t, snapshot.Checkpoint(f.Mark(name)))
			return s.with(name, record)
		}
	}
	var note []byte
	if rapid.Bool().Draw(t, "note") {
		s.note = fmt.Sprint("note ", step)
		note = []byte(s.note)
	}
	require.NoError(t, f.Commit(map[string]Edit{name: {Record: []byte(record)}}, note))
	if s.collections[name] == nil {
		return s.with(name, "", record)
	}
	return s.with(name, slices.Concat(s.collections[name], []string{record})...)
}

func TestADamagedFrameIsAnErrorUnlessItIsTheLast(t *testing.T) {
	f, path := fileWithFrames(t, "4", "5", "6")
	sound := image(t, path)
	damaged := filepath.Join(t.TempDir(), "damaged.db")
	const frameBytes = frameHeaderBytes + 5 + 4
	for frame := range int64(3) {
		for at := range int64(frameBytes) {
			data := slices.Clone(sound)
			data[f.wal.start+frame*blockBytes+at] ^= 1
			require.NoError(t, os.WriteFile(damaged, data, 0o600))
			got, err := reopened(damaged)
			if frame < 2 {
				require.ErrorIs(t, err, ErrCorrupt, "frame %d, byte %d", frame, at)
				continue
			}
			require.NoError(t, err)
			require.Equal(t, []string{"", "1", "2", "3", "4", "5"}, got["a"])
		}
	}
}

func TestAClosedFileNeedsNoFrames(t *testing.T) {
	f, path := fileWithFrames(t, "4", "5")
	require.NoError(t, f.Close())
	data := image(t, path)
	clear(data[f.wal.start:][:f.wal.size])
	require.NoError(t, os.WriteFile(path, data, 0o600))
	got, err := reopened(path)
	require.NoError(t, err)
	assert.Equal(t, []string{"", "1", "2", "3", "4", "5"}, got["a"])
}

// The frames that a process finds may not be on the disk yet, so a frame after them could outlast them.
func TestTheFirstCommitAfterACrashTakesInTheFrames(t *testing.T) {
	_, path := fileWithFrames(t, "4")
	crashed := filepath.Join(t.TempDir(), "crashed.db")
	data := image(t, path)
	require.NoError(t, os.WriteFile(crashed, data, 0o600))

	f, err := Open(crashed, false)
	require.NoError(t, err)
	require.NoError(t, f.Close())
	require.Equal(t, data, image(t, crashed), "opening and closing must change nothing")

	f, err = Open(crashed, false)
	require.NoError(t, err)
	appendTo(t, f, "a", "5")
	assert.True(t, f.wal.isEmpty())
	require.NoError(t, f.Close())
}

func TestALogWithoutItsSaltOrItsFramesIsDamage(t *testing.T) {
	for name, change := range map[string]func(*bbolt.Tx) error{
		"no salt":   func(tx *bbolt.Tx) error { return metaBucket.in(tx).Delete([]byte(saltKey)) },
		"no bucket": func(tx *bbolt.Tx) error { return tx.DeleteBucket([]byte(walBucket)) },
		"no value":  func(tx *bbolt.Tx) error { return walBucket.in(tx).Delete([]byte(walKey)) },
		"too short": func(tx *bbolt.Tx) error { return walBucket.in(tx).Put([]byte(walKey), make([]byte, 5000)) },
	} {
		f, path := fileWithFrames(t, "4")
		require.NoError(t, f.Close())
		tamper(t, path, change)
		_, err := reopened(path)
		assert.ErrorIs(t, err, ErrCorrupt, name)
	}
}

func TestFramesNeverPassTheEndOfTheLog(t *testing.T) {
	f, path := fileWithFrames(t)
	want := []string{"", "1", "2", "3"}
	crashed := filepath.Join(t.TempDir(), "crashed.db")
	for i := range 40 {
		record := strings.Repeat("r", []int{100_000, 5000, 70_000}[i%3])
		appendTo(t, f, "a", record)
		want = append(want, record)
		require.LessOrEqual(t, f.wal.next, f.wal.size)

		require.NoError(t, os.WriteFile(crashed, image(t, path), 0o600))
		got, err := reopened(crashed)
		require.NoError(t, err)
		require.True(t, slices.Equal(want, got["a"]), "commit %d", i)
	}
}

func TestTheBytesOfAFrameAreFixed(t *testing.T) {
	f, _ := fileWithFrames(t, "4")
	f.wal.salt = []byte("saltsalt")
	frame := f.frameFor(map[string]Edit{"a": {Record: []byte("xy")}}, []byte("n"))

	want := []byte("saltsalt\x00\x00\x00\x08\x01\x01a\x02xy\x01n")
	const offset = "\x00\x00\x00\x00\x00\x00\x10\x00"
	checksum := crc32.Checksum([]byte("shortlist.wal"+offset+string(want)), crc32.MakeTable(crc32.Castagnoli))
	assert.Equal(t, binary.BigEndian.AppendUint32(want, checksum), frame)
}

func TestAReaderMayChangeTheRecordsOfFrames(t *testing.T) {
	f, path := fileWithFrames(t, "4")
	require.NoError(t, f.ReadLog("a", func(record []byte) error {
		clear(record)
		return nil
	}))
	require.NoError(t, f.Close())
	got, err := reopened(path)
	require.NoError(t, err)
	assert.Equal(t, []string{"", "1", "2", "3", "4"}, got["a"])
}
