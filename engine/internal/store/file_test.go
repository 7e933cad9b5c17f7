package store

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/mutation"
)

func TestWritersBehindACommitShareTheNext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := define(t, open(t, tempPath(t), Options{}))
		write(t, c, put(1, 0))
		file := gate(t, c.db)
		observer := record(c)

		first := startUpdate(c, add(1, 1))
		second := startUpdate(c, add(1, 10))
		third := startUpdate(c, add(1, 100))
		assert.Equal(t, scores{1: 0}, visible(t, c), "nothing is visible before it is saved")
		assert.Empty(t, first)

		file.finishCommit(nil)
		require.NoError(t, <-first)
		assert.Equal(t, scores{1: 1}, visible(t, c))
		assert.Empty(t, second)

		file.finishCommit(nil)
		require.NoError(t, <-second)
		require.NoError(t, <-third)
		assert.Equal(t, scores{1: 111}, visible(t, c))
		commits := observer.all()
		require.Len(t, commits, 2)
		assert.Len(t, commits[1].Change.Ops, 2)
	})
}

func TestAFailedCommitRollsBackAllThatWasBuiltOnIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := tempPath(t)
		c := define(t, open(t, path, Options{}))
		write(t, c, put(1, 0))
		file := gate(t, c.db)
		observer := record(c)

		proceed := make(chan error)
		saving := startUpdate(c, add(1, 1))
		queued := startUpdate(c, add(1, 10))
		running := startUpdate(c, steps(add(1, 100), func(*Tx) error { return <-proceed }))
		file.finishCommit(assert.AnError)
		close(proceed)
		require.ErrorIs(t, <-saving, assert.AnError)
		require.ErrorIs(t, <-queued, assert.AnError)
		require.ErrorIs(t, <-running, assert.AnError)
		assert.Empty(t, observer.all())

		next := startUpdate(c, add(1, 1000))
		file.finishCommit(nil)
		require.NoError(t, <-next)
		s := setup{open: func() *DB { return open(t, path, Options{}) }}
		s.requireHolds(t, c, scores{1: 1000})
	})
}

func TestAFailedCommitInALossWindowIsTriedAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := tempPath(t)
		c := define(t, open(t, path, Options{LossWindow: time.Hour}))
		file := gate(t, c.db)
		observer := record(c)

		write(t, c, put(1, 1))
		synced := start(c.db.Sync)
		write(t, c, add(1, 10))
		file.finishCommit(assert.AnError)
		require.ErrorIs(t, <-synced, assert.AnError)
		require.ErrorIs(t, c.Update(add(1, 100)), assert.AnError, "new writes are refused")

		synced = start(c.db.Sync)
		file.finishCommit(nil)
		require.NoError(t, <-synced)
		require.NoError(t, c.Update(steps()), "writes are accepted again")
		assert.Len(t, observer.all(), 2)
		s := setup{open: func() *DB { return open(t, path, Options{}) }}
		s.requireHolds(t, c, scores{1: 11})
	})
}

func TestALongLogIsFoldedIntoASnapshot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := tempPath(t)
		c := define(t, open(t, path, Options{}))
		write(t, c, put(1, 1))
		synctest.Wait()
		assert.Zero(t, statusOf(c.db).LastCheckpoint)

		ops := make([]mutation.Op, minCheckpointLog/4)
		for i := range ops {
			ops[i] = putOp(2, i)
		}
		write(t, c, func(tx *Tx) error { return tx.Apply(ops...) })
		synctest.Wait()
		status := statusOf(c.db)
		assert.NotZero(t, status.LastCheckpoint)
		assert.Zero(t, status.LogBytes)
		assert.Zero(t, c.checkpointer.logWeight)
		s := setup{open: func() *DB { return open(t, path, Options{}) }}
		s.requireHolds(t, c, scores{1: 1, 2: len(ops) - 1})
	})
}

func TestDefiningAStoredCollectionIsACommit(t *testing.T) {
	path := tempPath(t)
	db := open(t, path, Options{})
	write(t, define(t, db), put(1, 10))
	require.NoError(t, db.Close())

	db = open(t, path, Options{})
	observer := record(must(db.Collection("items")))
	c := define(t, db, extraField)
	write(t, c, add(1, 1), add(1, 1))

	require.Equal(t, []Cause{CauseDefine, CauseSchemaChange, CauseWrite}, observer.causes())
	defined := observer.all()[0]
	assert.Same(t, defined.Before, defined.Stored, "defining changes nothing stored")
	assert.Same(t, c.Schema(), defined.After.Schema)
}

func TestATransactionThatWritesNothingReportsOnlyWhatIsDurable(t *testing.T) {
	ignoringMissing := func(tx *Tx) error {
		_ = addTo(tx, 1, 1)
		return nil
	}
	for name, test := range map[string]struct {
		write func(*Tx) error
		want  error
	}{
		"it fails":    {add(1, 1), fault.ErrNotFound},
		"it succeeds": {ignoringMissing, nil},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				c := define(t, open(t, tempPath(t), Options{}))
				write(t, c, put(1, 0))
				file := gate(t, c.db)

				deletion := startUpdate(c, remove(1))
				reader := startUpdate(c, test.write)
				assert.Empty(t, reader)
				file.finishCommit(assert.AnError)
				require.ErrorIs(t, <-deletion, assert.AnError)
				require.ErrorIs(t, <-reader, assert.AnError, "the item was never gone")

				deletion = startUpdate(c, remove(1))
				reader = startUpdate(c, test.write)
				unrelated := startUpdate(c, func(*Tx) error { return assert.AnError })
				assert.Empty(t, reader)
				assert.Len(t, unrelated, 1, "it read nothing, so it has nothing to wait for")
				file.finishCommit(nil)
				require.NoError(t, <-deletion)
				require.ErrorIs(t, <-reader, test.want)
				assert.Empty(t, visible(t, c))
			})
		})
	}
}

func TestAFailedCompactionIsReportedAndBacksOff(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := define(t, open(t, tempPath(t), Options{LossWindow: time.Hour}))
		var puts []func(*Tx) error
		var ids []int
		for id := range minFreeRows {
			puts = append(puts, put(id, 0))
			ids = append(ids, id)
		}
		write(t, c, steps(puts...), put(-1, 0))
		require.NoError(t, c.db.Sync())
		file := gate(t, c.db)

		// A compaction flushes before its swap, so it fails with the disk.
		failAfter := func(w func(*Tx) error) {
			write(t, c, w)
			synctest.Wait()
			require.True(t, statusOf(c.db).Compacting)
			file.finishCommit(assert.AnError)
			_, failures := c.db.Status()
			require.ErrorContains(t, failures.Last, "compaction of")

			synced := start(c.db.Sync)
			file.finishCommit(nil)
			require.NoError(t, <-synced)
		}
		staysIdleFor := func(pause time.Duration) {
			time.Sleep(pause - time.Millisecond)
			write(t, c, add(-1, 1))
			require.False(t, statusOf(c.db).Compacting)
			time.Sleep(time.Millisecond)
		}
		failAfter(remove(ids...))
		staysIdleFor(firstCompactionPause)
		failAfter(add(-1, 1))
		staysIdleFor(2 * firstCompactionPause)

		write(t, c, add(-1, 1))
		file.finishCommit(nil)
		assert.Zero(t, freeRows(c.Current().Version))
		assert.Equal(t, scores{-1: 4}, visible(t, c))
	})
}
