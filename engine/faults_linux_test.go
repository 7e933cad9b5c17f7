package engine_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/shortlist/shortlist/engine"
)

// A storageStep is one call that writes, with its effect on the ids held.
type storageStep struct {
	write  func(*engine.DB, *entries) error
	effect func(ids []int) []int
}

// storageSteps pass through every kind of commit: log, write-ahead log, checkpoint, rebuild, sweep and drop.
func storageSteps(t *testing.T) []storageStep {
	// Long values make a snapshot of several transactions out of few items.
	bulky := func(first int) (items []entry, ids []int) {
		for id := first; id < first+150; id++ {
			items, ids = append(items, entry{ID: id, Tag: fmt.Sprint(strings.Repeat("x", 4000), id)}), append(ids, id)
		}
		return items, ids
	}
	put := func(items []entry, added []int) storageStep {
		return storageStep{
			func(_ *engine.DB, c *entries) error { return c.Put(items...) },
			func(ids []int) []int { return slices.Concat(ids, added) },
		}
	}
	putOne := func(id int) storageStep { return put([]entry{{ID: id}}, []int{id}) }
	items, ids := bulky(2000)
	return []storageStep{
		putOne(1), putOne(2), putOne(3), putOne(4), putOne(5), put(bulky(1000)), putOne(1500),
		{func(_ *engine.DB, c *entries) error { return c.Rebuild(t.Context(), engine.Slice(items)) }, func([]int) []int { return ids }},
		putOne(3000), putOne(3001),
		{func(db *engine.DB, _ *entries) error { return db.Drop("entries") }, func([]int) []int { return []int{} }},
	}
}

const stepThatMakesTheLog = 2

func awaitCheckpoints(db *engine.DB) {
	for slices.ContainsFunc(db.Stats().Collections, func(c engine.CollectionStats) bool { return c.Checkpointing }) {
		time.Sleep(time.Millisecond)
	}
}

func TestEachStorageCallFailsInTurn(t *testing.T) {
	withDisk(t, func(d *disk) {
		stride, steps := 1, storageSteps(t)
		if testing.Short() {
			stride = 7
		}
		for _, errno := range []unix.Errno{unix.EIO, unix.ENOSPC} {
			n := 0
			for failOneCall(t, d, steps, n, errno) {
				n += stride
			}
			t.Logf("%d calls with %v", n, errno)
			require.Greater(t, n, 50)
		}
	})
}

// failOneCall runs the steps with storage call n failing, and reports whether there was such a call.
func failOneCall(t *testing.T, d *disk, steps []storageStep, n int, errno unix.Errno) bool {
	path, what := tempPath(t), fmt.Sprintf("call %d, %v", n, errno)
	defer func() { _ = os.Remove(path) }()
	var failed atomic.Pointer[string]
	d.set(func(call string) unix.Errno {
		if n--; n != -1 {
			return 0
		}
		failed.Store(&call)
		return errno
	})
	db, err := engine.Open(path)
	if err != nil {
		require.ErrorContains(t, err, errno.Error(), what)
		assert.Empty(t, open(t, path).Collections(), "%s: a failed creation must not spoil the next", what)
		return true
	}
	failed.Store(nil) // a failed link is no error

	c, held := define(t, db), []int{}
	var possible [][]int // after a failed sync, the write may have happened all the same
	for i, step := range steps {
		earlier := failed.Load()
		err := step.write(db, c)
		switch {
		case earlier != nil && *earlier == "sync":
			require.ErrorContains(t, err, "until the database is reopened", what)
		case earlier != nil && errno == unix.ENOSPC:
			require.NoError(t, err, "%s: writes must go on once there is space", what)
		case err != nil:
			require.ErrorContains(t, err, errno.Error(), what)
			if earlier == nil && *failed.Load() == "sync" {
				possible = append(possible, step.effect(held))
			}
		}
		if err == nil {
			held = step.effect(held)
		}
		if awaitCheckpoints(db); len(db.Collections()) > 0 {
			require.Equal(t, held, where(t, c, ""), what)
		}
		if earlier == nil && failed.Load() != nil {
			// A write goes on without the write-ahead log, if the file cannot grow to hold that.
			withoutLog := i == stepThatMakesTheLog && *failed.Load() != "sync"
			require.True(t, err != nil || db.Stats().BackgroundErrors > 0 || withoutLog, "%s: the failure was not reported", what)
			copied := openCopy(t, read(t, path))
			require.Contains(t, append(possible, held), where(t, define(t, copied), ""), what)
			require.NoError(t, copied.Close())
		}
	}
	require.NoError(t, db.Close(), what)
	d.set(nil)
	db = open(t, path)
	require.Contains(t, append(possible, held), where(t, define(t, db), ""), what)
	require.NoError(t, db.Close())
	return n < 0
}

// A power cut keeps only what was synced, so each write must be in the file as of the last sync.
func TestWritesAreSyncedBeforeTheyReturn(t *testing.T) {
	withDisk(t, func(d *disk) {
		path := tempPath(t)
		db := open(t, path)
		var synced atomic.Pointer[[]byte]
		c, held := define(t, db), []int{}
		for _, step := range storageSteps(t) {
			d.set(func(call string) unix.Errno {
				if call == "sync" {
					synced.Store(new(read(t, path)))
				}
				return 0
			})
			require.NoError(t, step.write(db, c))
			image := *synced.Load()
			held = step.effect(held)
			assert.Equal(t, held, where(t, define(t, openCopy(t, image)), ""))
		}
	})
}

func TestASmallCommitIsOneWriteAndOneSync(t *testing.T) {
	withDisk(t, func(d *disk) {
		c := define(t, open(t, tempPath(t)))
		for id := range 3 {
			require.NoError(t, c.Put(entry{ID: id}))
		}
		var calls []string
		d.set(func(call string) unix.Errno {
			calls = append(calls, call)
			return 0
		})
		require.NoError(t, add(c, 1, 1))
		d.set(nil)
		assert.Equal(t, []string{"write", "sync"}, calls)
	})
}

func TestConcurrentCommitsShareASyncAndFailTogether(t *testing.T) {
	withDisk(t, func(d *disk) {
		path := tempPath(t)
		db := open(t, path)
		c := define(t, db)
		for range 4 { // These make the write-ahead log, whose failure would be no error.
			require.NoError(t, c.Put(entry{ID: 1}))
		}

		// The disk stalls until every writer has run its transaction.
		const writers = 32
		var ran sync.WaitGroup
		var syncs, succeeded atomic.Int64
		race := func(outcome func(call string) unix.Errno) {
			var returned sync.WaitGroup
			ran.Add(writers)
			d.set(func(call string) unix.Errno {
				ran.Wait()
				return outcome(call)
			})
			for range writers {
				returned.Go(func() {
					if c.Update(func(tx *engine.Tx[entry, int]) error {
						defer ran.Done()
						return tx.Add(1, "score", 1)
					}) == nil {
						succeeded.Add(1)
					}
				})
			}
			returned.Wait()
		}
		race(func(call string) unix.Errno {
			if call == "sync" {
				syncs.Add(1)
			}
			return 0
		})
		assert.EqualValues(t, writers, succeeded.Load())
		assert.LessOrEqual(t, syncs.Load(), int64(8))

		// The transactions behind one that fails were built on it, so none of them may be kept.
		full := true
		race(func(string) (errno unix.Errno) {
			if full {
				full, errno = false, unix.ENOSPC
			}
			return errno
		})
		assert.EqualValues(t, writers, succeeded.Load())
		require.NoError(t, add(c, 1, 1))
		require.NoError(t, db.Close())
		assert.Equal(t, []int{1}, where(t, define(t, open(t, path)), fmt.Sprint("score:", writers+1)))
	})
}

func TestAFullDiskInALossWindowKeepsAcknowledgedWrites(t *testing.T) {
	withDisk(t, func(d *disk) {
		path := tempPath(t)
		db := open(t, path, engine.LossWindow(time.Hour))
		c := define(t, db)
		d.set(func(string) unix.Errno { return unix.ENOSPC })
		require.NoError(t, c.Put(entry{ID: 1}))
		require.ErrorContains(t, db.Sync(), unix.ENOSPC.Error())
		require.ErrorContains(t, c.Put(entry{ID: 2}), unix.ENOSPC.Error())
		assert.Equal(t, 1, db.Stats().BackgroundErrors)

		d.set(nil)
		require.NoError(t, db.Sync())
		require.NoError(t, c.Put(entry{ID: 3}))
		require.NoError(t, db.Close())
		assert.Equal(t, []int{1, 3}, where(t, define(t, open(t, path)), ""))
	})
}
