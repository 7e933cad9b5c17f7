package engine_test

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine"
)

func TestASecondOpenIsLocked(t *testing.T) {
	path := saved(t, entry{ID: 1})
	db := open(t, path)
	for _, option := range []engine.Option{{}, engine.ReadOnly()} {
		_, err := engine.Open(path, option)
		require.ErrorIs(t, err, engine.ErrLocked)
	}
	require.NoError(t, db.Close())

	before := read(t, path)
	c := define(t, open(t, path, engine.ReadOnly()))
	open(t, path, engine.ReadOnly())
	_, err := engine.Open(path)
	require.ErrorIs(t, err, engine.ErrLocked)
	require.ErrorContains(t, c.Put(entry{ID: 2}), "read-only")
	require.ErrorContains(t, c.Rebuild(t.Context(), engine.Slice(numbered(1))), "read-only")
	assert.Equal(t, []int{1}, where(t, c, ""))
	assert.Equal(t, before, read(t, path))
}

func read(t require.TestingT, path string) []byte {
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return content
}

func TestBadPaths(t *testing.T) {
	dir := t.TempDir()
	_, err := engine.Open(filepath.Join(dir, "index.db"), engine.ReadOnly())
	require.ErrorIs(t, err, fs.ErrNotExist)
	_, err = engine.Open(filepath.Join(dir, "no such folder", "index.db"))
	require.ErrorIs(t, err, fs.ErrNotExist)
	_, err = engine.Open(dir)
	require.ErrorContains(t, err, "not a regular file")
	_, err = engine.Open("")
	require.ErrorContains(t, err, "the path is empty")
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Empty(t, left)
}

// synctest fails the test if a goroutine that was started in it is left behind.
func TestCloseEndsEverything(t *testing.T) {
	path := tempPath(t)
	synctest.Test(t, func(t *testing.T) {
		for _, db := range []*engine.DB{engine.OpenMemory(), open(t, path, engine.LossWindow(time.Hour))} {
			c := define(t, db)
			require.NoError(t, c.Put(numbered(20_000)...))
			require.NoError(t, db.Sync()) // starts a checkpoint
			require.NoError(t, c.Delete(1))
			view, rebuild := c.View(), pauseRebuild(t.Context(), c)
			require.NoError(t, db.Close())
			require.NoError(t, db.Close())

			_, findErr := c.Find(t.Context(), engine.Query{})
			_, viewErr := view.Count(t.Context(), engine.Filter{})
			_, defineErr := engine.Define(db, "other", entryID)
			_, nameErr := db.View("entries")
			for i, err := range []error{
				findErr, viewErr, defineErr, nameErr, rebuild.end(nil), c.Put(entry{}), c.Delete(), add(c, 2, 1),
				c.Rebuild(t.Context(), engine.Slice(numbered(1))), db.Sync(), db.Drop("entries"), db.Backup(io.Discard),
				c.RebuildEvery(t.Context(), engine.Schedule{Every: time.Hour}, engine.Slice(numbered(1))),
			} {
				require.ErrorIs(t, err, engine.ErrClosed, i)
			}
		}
		assert.Len(t, where(t, define(t, open(t, path)), ""), 19_999)
	})
}

func TestALossWindowSavesWhenItEnds(t *testing.T) {
	path := tempPath(t)
	synctest.Test(t, func(t *testing.T) {
		db := open(t, path, engine.LossWindow(time.Second))
		c := define(t, db)
		require.NoError(t, c.Put(entry{ID: 1}))
		assert.Equal(t, []int{1}, where(t, c, ""))
		assert.Zero(t, db.Stats().Collections[0].LogBytes)
		time.Sleep(time.Second)
		synctest.Wait()
		assert.Equal(t, []int{1}, where(t, define(t, openCopy(t, read(t, path))), ""))
	})
}

func openCopy(t *testing.T, content []byte) *engine.DB {
	path := tempPath(t)
	require.NoError(t, os.WriteFile(path, content, 0o600))
	return open(t, path)
}

func TestCollectionsAreIndependentAndCanBeDropped(t *testing.T) {
	path := saved(t, entry{ID: 1})
	db := open(t, path)
	other, err := engine.Define(db, "other", entryID, tagField)
	require.NoError(t, err)
	require.NoError(t, other.Put(entry{ID: 2}))
	c := define(t, db)
	rebuild := pauseRebuild(t.Context(), c, entry{ID: 3})

	require.NoError(t, db.Drop("entries"))
	_, findErr := c.Find(t.Context(), engine.Query{})
	for _, err := range []error{findErr, c.Put(entry{}), rebuild.end(nil), db.Drop("entries")} {
		require.ErrorIs(t, err, engine.ErrNotFound)
	}
	assert.Equal(t, []string{"other"}, openCopy(t, read(t, path)).Collections())
	require.NoError(t, define(t, db).Put(entry{ID: 4}))
	require.NoError(t, db.Close())

	db = open(t, path)
	for name, want := range map[string]string{"entries": "4", "other": "2"} {
		view, err := db.View(name)
		require.NoError(t, err)
		assert.Equal(t, []string{want}, collect(t, view.All(t.Context(), engine.Query{})))
	}
}

type writerFunc func([]byte) (int, error)

func (w writerFunc) Write(p []byte) (int, error) { return w(p) }

func TestWritesGoOnDuringABackup(t *testing.T) {
	path := tempPath(t)
	for _, db := range []*engine.DB{open(t, path), engine.OpenMemory()} {
		c := define(t, db)
		require.NoError(t, c.Put(entry{ID: -1}))
		var backup []byte
		require.NoError(t, db.Backup(writerFunc(func(p []byte) (int, error) {
			backup = append(backup, p...)
			return len(p), c.Put(numbered(20_000)...) // makes the file grow
		})))
		assert.Equal(t, []int{-1}, where(t, define(t, openCopy(t, backup)), ""))
		require.ErrorContains(t, db.Backup(writerFunc(func([]byte) (int, error) { return 0, assert.AnError })), assert.AnError.Error())
	}
	left, err := os.ReadDir(filepath.Dir(path))
	require.NoError(t, err)
	assert.Len(t, left, 1, "a temporary file was left")
}

func liveHeap() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestStats(t *testing.T) {
	db := open(t, tempPath(t))
	c, things := newModel(stringIDs).define(t, db), newMaker(1<<30).things(50_000)
	before := liveHeap()
	require.NoError(t, c.Rebuild(t.Context(), engine.Slice(things)))
	held := liveHeap() - before
	require.NoError(t, c.Put(things[0]))

	stats := db.Stats()
	got := stats.Collections[0]
	assert.InEpsilon(t, held, got.Bytes, 0.15)
	assert.InDelta(t, len(things), got.Items, 10)
	assert.Equal(t, "string", got.IDType)
	assert.Equal(t, c.Built(), got.LastRebuild)
	assert.Positive(t, got.LogBytes)
	assert.Greater(t, stats.FileBytes, got.SnapshotBytes)
	assert.Equal(t, engine.FieldStats{Name: "active", Kind: "flag", Built: true, Items: got.Items, Values: 2, Bytes: got.Fields[4].Bytes}, got.Fields[4])
}

func TestSteadyChurnGrowsNeitherFileNorHeap(t *testing.T) {
	const held, step = 4000, 500
	path := tempPath(t)
	synctest.Test(t, func(t *testing.T) {
		db := open(t, path)
		c, next := define(t, db), 0
		churn := func(rounds int) (fileBytes int64, heap int) {
			for range rounds {
				require.NoError(t, c.Update(func(tx *engine.Tx[entry, int]) (err error) {
					for end := next + step; next < end && err == nil; next++ {
						err = errors.Join(tx.Delete(next-held), tx.Put(entry{ID: next, Score: int64(next * 7919 % 100_003), Tag: fmt.Sprint("tag", next/2)}))
					}
					return err
				}))
				synctest.Wait() // for any checkpoint, so that the sizes do not depend on the machine's speed
			}
			return db.Stats().FileBytes, liveHeap()
		}
		earlyFile, earlyHeap := churn(40)
		lateFile, lateHeap := churn(240)
		assert.LessOrEqual(t, lateFile, 2*earlyFile) // the file grows by doubling
		assert.Less(t, lateHeap-earlyHeap, 300<<10, "120,000 ids and 60,000 values have come and gone")
		assert.NotZero(t, db.Stats().Collections[0].LastCheckpoint)
		assert.Len(t, where(t, c, ""), held)
	})
}

func TestBackupAfterAChangeOfFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.Mkdir("data", 0o700))
	db := open(t, filepath.Join("data", "index.db"))
	t.Chdir(t.TempDir())
	require.NoError(t, db.Backup(io.Discard))
	assert.Positive(t, db.Stats().FileBytes)
	assert.PanicsWithValue(t, "the caller's own", func() { _ = db.Backup(writerFunc(func([]byte) (int, error) { panic("the caller's own") })) })
}
