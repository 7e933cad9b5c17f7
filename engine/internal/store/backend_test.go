package store

import (
	"context"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/link"
	"github.com/shortlist/shortlist/engine/internal/state"
)

// The tests in this file hold for every backend and storage.

func TestATransactionReadsItsOwnWrites(t *testing.T) {
	eachSetup(t, func(t *testing.T, s setup) {
		c := define(t, s.open())
		write(t, c, put(1, 10), put(2, 20), put(3, 30))
		write(t, c, func(tx *Tx) error {
			require.NoError(t, steps(add(1, 1), add(2, 1), add(1, 1), put(4, 40), add(4, 1), remove(3))(tx))
			require.ErrorIs(t, addTo(tx, 3, 1), fault.ErrNotFound)

			tx.ApplyLinks(followOp(link.Add, 1, 2))
			assert.True(t, tx.Linked(friends, key(1), key(2)))

			require.NoError(t, tx.Apply(putOp(5, 50)))
			assert.Equal(t, scores{1: 12, 2: 21, 4: 41, 5: 50}, scoresOf(tx.Version()))
			assert.Equal(t, scores{1: 10, 2: 20, 3: 30}, visible(t, c))
			return nil
		})
		s.requireHolds(t, c, scores{1: 12, 2: 21, 4: 41, 5: 50})
	})
}

func TestAFailedTransactionLeavesNoTrace(t *testing.T) {
	eachSetup(t, func(t *testing.T, s setup) {
		c := define(t, s.open())
		write(t, c, put(1, 10))
		observer := record(c)

		require.ErrorIs(t, c.Update(steps(put(2, 20), add(9, 1))), fault.ErrNotFound)
		require.Panics(t, func() { _ = c.Update(steps(add(1, 1), func(*Tx) error { panic("boom") })) })
		write(t, c, steps())
		assert.Empty(t, observer.all())

		write(t, c, add(1, 5))
		s.requireHolds(t, c, scores{1: 15})
	})
}

func TestConcurrentWritesAreEachCommittedOnceAndInOrder(t *testing.T) {
	eachSetup(t, func(t *testing.T, s setup) {
		const writers, writesEach = 8, 10
		c := define(t, s.open())
		write(t, c, put(1, 0))
		previous := c.Current().Version
		observer := record(c)

		var group sync.WaitGroup
		for range writers {
			group.Go(func() {
				for range writesEach {
					assert.NoError(t, c.Update(add(1, 1)))
				}
			})
		}
		group.Wait()

		ops := 0
		for _, commit := range observer.all() {
			require.Same(t, previous, commit.Before)
			require.True(t, commit.Incremental)
			ops += len(commit.Change.Ops)
			require.Equal(t, scores{1: ops}, scoresOf(commit.After))
			previous = commit.After
		}
		assert.Equal(t, writers*writesEach, ops)
		s.requireHolds(t, c, scores{1: writers * writesEach})
	})
}

func TestACommitSaysWhetherItIsIncremental(t *testing.T) {
	eachSetup(t, func(t *testing.T, s setup) {
		c := define(t, s.open())
		observer := record(c)
		stopped := record(c)
		c.Unobserve(stopped)

		write(t, c, put(1, 10), put(2, 20))
		require.NoError(t, c.Rebuild(t.Context(), nil, buildOf(scores{3: 30}, nil)))
		write(t, c, remove(3))
		require.NoError(t, c.Drop())

		// A replica has two drops: of the content everywhere, and then of the definition here.
		assert.Equal(t, []Cause{CauseSchemaChange, CauseWrite, CauseRebuild, CauseWrite, CauseDrop}, observer.causes()[:5])
		commits := observer.all()
		for _, commit := range commits {
			assert.Equal(t, commit.Cause == CauseWrite, commit.Incremental)
		}
		assert.ErrorIs(t, commits[len(commits)-1].Err, fault.ErrNotFound)
		assert.Empty(t, stopped.all())
	})
}

func TestARebuildKeepsTheWritesMadeMeanwhile(t *testing.T) {
	eachSetup(t, func(t *testing.T, s setup) {
		c := define(t, s.open())
		write(t, c, put(1, 10), put(2, 20), put(3, 30), put(9, 90))
		require.NoError(t, c.Link(followOp(link.Add, 1, 2)))

		require.NoError(t, c.Rebuild(t.Context(), nil, buildOf(scores{1: 0, 2: 0, 3: 0, 4: 0}, func() {
			assert.True(t, statusOf(c.db).Rebuilding)
			write(t, c, add(1, 1), remove(2), put(3, 33), put(5, 50))
			require.NoError(t, c.Link(followOp(link.Add, 1, 3)))
		})))
		assert.False(t, statusOf(c.db).Rebuilding)
		assert.Equal(t, []int{2, 3}, followedBy(c.Current().Version, 1))
		s.requireHolds(t, c, scores{1: 11, 3: 33, 4: 0, 5: 50})
	})
}

func TestARebuildKeepsAWriteThatItHadToWaitFor(t *testing.T) {
	eachSetup(t, func(t *testing.T, s setup) {
		c := define(t, s.open())
		proceed := make(chan error)
		written := startUpdate(c, steps(put(1, 10), func(*Tx) error { return <-proceed }))
		rebuilt := start(func() error { return c.Rebuild(t.Context(), nil, buildOf(scores{2: 20}, nil)) })
		close(proceed)
		require.NoError(t, <-written)
		require.NoError(t, <-rebuilt)
		s.requireHolds(t, c, scores{1: 10, 2: 20})
	})
}

func TestTheRebuildThatBeganLaterWins(t *testing.T) {
	eachSetup(t, func(t *testing.T, s setup) {
		c := define(t, s.open())
		require.NoError(t, c.Rebuild(t.Context(), nil, buildOf(scores{1: 10}, func() {
			require.NoError(t, c.Rebuild(t.Context(), nil, buildOf(scores{2: 20}, nil)))
		})))
		s.requireHolds(t, c, scores{2: 20})
	})
}

func TestACancelledRebuildChangesNothing(t *testing.T) {
	eachSetup(t, func(t *testing.T, s setup) {
		c := define(t, s.open())
		write(t, c, put(1, 10))
		ctx, cancel := context.WithCancel(t.Context())
		require.ErrorIs(t, c.Rebuild(ctx, nil, buildOf(scores{2: 20}, cancel)), context.Canceled)
		synctest.Wait()
		assert.False(t, statusOf(c.db).Rebuilding)
		s.requireHolds(t, c, scores{1: 10})
	})
}

func TestALoadKeepsTheWritesMadeMeanwhile(t *testing.T) {
	eachSetup(t, func(t *testing.T, s setup) {
		c := define(t, s.open())
		require.NoError(t, c.Link(followOp(link.Add, 7, 9)))
		require.NoError(t, c.Load(t.Context(), friends, "", func(context.Context) (link.Graph, error) {
			require.NoError(t, c.Link(followOp(link.Remove, 7, 2), followOp(link.Add, 7, 4)))
			return graphOf(7, 2, 3)
		}))
		assert.Equal(t, []int{3, 4}, followedBy(c.Current().Version, 7))
	})
}

func TestADropFreesTheName(t *testing.T) {
	eachSetup(t, func(t *testing.T, s setup) {
		db := s.open()
		dropped := define(t, db)
		write(t, dropped, put(1, 10))
		require.NoError(t, dropped.Drop())
		assert.Empty(t, db.Names())

		c := define(t, db)
		write(t, c, put(2, 20))
		require.ErrorIs(t, dropped.Update(put(3, 30)), fault.ErrNotFound)
		s.requireHolds(t, c, scores{2: 20})
	})
}

func TestCloseFailsATransactionUnderWay(t *testing.T) {
	eachSetup(t, func(t *testing.T, s setup) {
		c := define(t, s.open())
		err := c.Update(steps(put(1, 10), func(*Tx) error { return c.db.Close() }))
		require.ErrorIs(t, err, fault.ErrClosed)
		require.ErrorIs(t, c.Update(put(1, 10)), fault.ErrClosed)
	})
}

// fillForCompaction gives a collection the item 0, and returns the ids of enough others that deleting them
// starts a compaction.
func fillForCompaction(t *testing.T, c *Collection) []int {
	content := scores{0: 0}
	var others []int
	for id := 1; id <= 2*minFreeRows; id++ {
		content[id] = id
		others = append(others, id)
	}
	require.NoError(t, c.Rebuild(t.Context(), nil, buildOf(content, nil)))
	return others
}

func TestManyDeletionsStartACompaction(t *testing.T) {
	eachSetup(t, func(t *testing.T, s setup) {
		c := define(t, s.open())
		others := fillForCompaction(t, c)
		observer := record(c)
		write(t, c, remove(others...))
		synctest.Wait()

		assert.Equal(t, []Cause{CauseWrite, CauseCompaction}, observer.causes())
		assert.Zero(t, freeRows(c.Current().Version))
		s.requireHolds(t, c, scores{0: 0})
	})
}

// compactAround runs a compaction on the test's own goroutine, and calls meanwhile after it has begun.
func compactAround(c *Collection, meanwhile func()) {
	compaction := &shadow{c: c}
	c.db.mu.Lock()
	v := c.published
	c.compactor.running = compaction
	c.compactor.obsolete = false
	c.db.mu.Unlock()

	meanwhile()
	c.compactor.run(compaction, v)
}

func TestCompactionKeepsTheWritesMadeMeanwhile(t *testing.T) {
	eachSetup(t, func(t *testing.T, s setup) {
		c := define(t, s.open())
		write(t, c, put(1, 10), put(2, 20))
		observer := record(c)
		compactAround(c, func() { write(t, c, add(1, 1), remove(2), put(3, 30)) })
		assert.Contains(t, observer.causes(), CauseCompaction)
		s.requireHolds(t, c, scores{1: 11, 3: 30})
	})
}

func TestCompactionDoesNotUndoARebuild(t *testing.T) {
	eachSetup(t, func(t *testing.T, s setup) {
		c := define(t, s.open())
		write(t, c, put(1, 10))
		compactAround(c, func() { require.NoError(t, c.Rebuild(t.Context(), nil, buildOf(scores{2: 20}, nil))) })
		s.requireHolds(t, c, scores{2: 20})
	})
}

func setMetadata(name, value string) func(*Tx) error {
	return func(tx *Tx) error {
		tx.SetMetadata(name, value)
		return nil
	}
}

func TestMetadataAreSavedWithTheirTransactionAndOutliveRebuilds(t *testing.T) {
	eachSetup(t, func(t *testing.T, s setup) {
		c := define(t, s.open())
		write(t, c, setMetadata("alone", "1"), setMetadata("removed", "2"), steps(put(1, 10), setMetadata("with", "3")))
		require.Error(t, c.Update(steps(setMetadata("failed", "4"), add(2, 1))))
		require.NoError(t, c.Rebuild(t.Context(), nil, buildOf(scores{5: 50}, func() {
			write(t, c, setMetadata("meanwhile", "5"), setMetadata("removed", ""))
		})))
		write(t, c, setMetadata("after", "6"))

		want := state.Metadata{"alone": "1", "with": "3", "meanwhile": "5", "after": "6"}
		require.Equal(t, want, c.Metadata())
		require.NoError(t, c.db.Close())
		if !s.volatile {
			require.Equal(t, want, define(t, s.open()).Metadata())
		}
	})
}
