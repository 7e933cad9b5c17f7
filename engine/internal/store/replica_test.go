package store

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine/internal/fault"
)

func pair(t *testing.T) (a, b *member) {
	log := new(testLog)
	return log.join(t, ""), log.join(t, "")
}

// applications runs a transaction on a replica, and counts the operations applied for it there: to its
// private drafts, and by the state machine.
func applications(t *testing.T, c *Collection, transaction func(*Tx) error) int {
	observer := record(c)
	defer c.Unobserve(observer)
	var proposals []*proposal
	write(t, c, func(tx *Tx) error {
		proposals = append(proposals, tx.workspace.(*proposal))
		return transaction(tx)
	})
	count := 0
	for _, p := range proposals {
		count += p.appliedOps
	}
	for _, commit := range observer.all() {
		count += len(commit.Change.Ops)
	}
	return count
}

func TestAWriteIsAppliedOnceUnlessItsTransactionReadsItBack(t *testing.T) {
	for name, test := range map[string]struct {
		transaction func(*Tx) error
		want        int
	}{
		"a put":                       {put(3, 30), 1},
		"puts and deletes":            {steps(put(3, 30), remove(1, 2), put(1, 11)), 4},
		"an addition":                 {add(1, 1), 1},
		"additions to distinct items": {steps(add(1, 1), put(3, 30), add(2, 1)), 3},
		"an addition to a new item":   {steps(put(3, 30), add(3, 1)), 2 + 1},
		"additions to one item":       {steps(add(1, 1), add(1, 1), add(2, 1)), 3 + 1},
	} {
		t.Run(name, func(t *testing.T) {
			a, b := pair(t)
			onA := define(t, a.db)
			onB := define(t, b.db)
			write(t, onA, put(1, 10), put(2, 20))
			assert.Equal(t, test.want, applications(t, onA, test.transaction))
			b.catchUp(t)
			assert.Equal(t, visible(t, onA), visible(t, onB))
		})
	}
}

func TestAWriteIsAppliedOnceWhenAnotherOvertakesIt(t *testing.T) {
	a, b := pair(t)
	onA := define(t, a.db)
	onB := define(t, b.db)
	write(t, onA, put(1, 10))
	b.catchUp(t)

	overtake := func(*Tx) error { return onB.Update(add(1, 100)) }
	assert.Equal(t, 2, applications(t, onA, steps(add(1, 1), overtake)), "one for each server's addition")
	assert.Equal(t, scores{1: 111}, visible(t, onA))
}

func TestADeferredWriteThatPassesALimitGetsItsError(t *testing.T) {
	a, _ := pair(t)
	c := define(t, a.db, namesField)
	ops := tooManyNamesOps()
	var last error
	err := c.Update(func(tx *Tx) error {
		last = tx.Apply(ops...)
		return last
	})
	require.ErrorContains(t, err, "limit")
	assert.Equal(t, last, err)
	assert.Empty(t, visible(t, c))
}

func TestATransactionRunsAgainWhenAPreconditionFails(t *testing.T) {
	a, b := pair(t)
	onA := define(t, a.db)
	onB := define(t, b.db)
	write(t, onA, put(1, 10))

	runs := 0
	write(t, onB, func(tx *Tx) error {
		runs++
		return addTo(tx, 1, 1)
	})
	assert.Equal(t, 2, runs, "the item had not arrived for the first")
	assert.Equal(t, scores{1: 11}, visible(t, onB))

	write(t, onA, remove(1))
	require.ErrorIs(t, onB.Update(add(1, 1)), fault.ErrNotFound)
}

func TestCommitsShowTheStoredVersionUnderThisServersDefinition(t *testing.T) {
	a, b := pair(t)
	onA := define(t, a.db)
	onB := define(t, b.db, extraField)
	observer := record(onB)
	for _, transaction := range []func(*Tx) error{put(1, 10), add(1, 1), remove(1), put(2, 20)} {
		write(t, onA, transaction)
		b.catchUp(t)
	}

	var incremental []bool
	for _, commit := range observer.all() {
		assert.Same(t, onB.Schema(), commit.After.Schema)
		assert.True(t, onA.Schema().Equal(commit.Stored.Schema))
		incremental = append(incremental, commit.Incremental)
	}
	assert.Equal(t, []bool{false, true, false, false}, incremental, "the field that only B has is built while there are no items")
}

func TestOnlyOneReplicaRebuildsUnderAPrecondition(t *testing.T) {
	a, b := pair(t)
	onA := define(t, a.db)
	onB := define(t, b.db)
	stale := onB.RebuildPrecondition()
	rebuildOnB := func(p *RebuildPrecondition) error { return onB.Rebuild(t.Context(), p, buildOf(scores{2: 20}, nil)) }

	require.NoError(t, onA.Rebuild(t.Context(), onA.RebuildPrecondition(), buildOf(scores{1: 10}, func() {
		require.ErrorIs(t, rebuildOnB(stale), ErrPreempted)
	})))
	require.ErrorIs(t, rebuildOnB(stale), ErrPreempted)
	require.NoError(t, rebuildOnB(onB.RebuildPrecondition()))
}

func TestARestartKeepsThePositionAndTheJournals(t *testing.T) {
	log := new(testLog)
	path := tempPath(t)
	onA := define(t, log.join(t, "").db)
	b := log.join(t, path)
	require.NoError(t, onA.Rebuild(t.Context(), nil, buildOf(scores{1: 10}, func() {
		for id := 2; id <= 3; id++ {
			write(t, onA, put(id, 10*id))
			b.catchUp(t)
			require.NoError(t, b.db.Sync())
		}
		require.NoError(t, b.db.Close())
	})))

	db, replica, err := OpenReplica(path, b)
	require.NoError(t, err)
	assert.Equal(t, b.replica.Bookmark(), replica.Bookmark())
	require.NoError(t, db.Close())
	assert.Equal(t, scores{1: 10, 2: 20, 3: 30}, visible(t, define(t, log.join(t, path).db)))
}

func TestARestoreReplacesTheContentWholesale(t *testing.T) {
	a, b := pair(t)
	write(t, define(t, a.db), put(1, 10))
	onB := define(t, b.db)
	observer := record(onB)

	var snapshot bytes.Buffer
	bookmark, err := a.replica.Snapshot(&snapshot)
	require.NoError(t, err)
	require.NoError(t, b.replica.Restore(snapshot.Bytes(), bookmark))
	assert.Equal(t, []Cause{CauseRestore}, observer.causes())
	assert.Equal(t, scores{1: 10}, visible(t, onB))
	assert.Equal(t, bookmark, b.replica.Bookmark())
}

func TestAnUnreadableEntryAppliesNoneOfItsRun(t *testing.T) {
	a, b := pair(t)
	write(t, define(t, a.db), put(1, 10))
	onB := define(t, b.db)

	_, err := b.replica.Apply([]Entry{a.log.entries[0], {Data: []byte("nonsense")}}, []byte{2})
	require.ErrorContains(t, err, "cannot be read")
	assert.Empty(t, visible(t, onB))
	b.catchUp(t)
	assert.Equal(t, scores{1: 10}, visible(t, onB))
}

func TestATransactionRunsAgainWhenMetadataThatItReadHaveChanged(t *testing.T) {
	a, b := pair(t)
	onA := define(t, a.db)
	onB := define(t, b.db)
	write(t, onA, setMetadata("owner", "a"))
	var read []string
	write(t, onB, func(tx *Tx) error {
		read = append(read, tx.Metadata("owner"))
		tx.SetMetadata("owner", tx.Metadata("owner")+"b")
		return nil
	})
	require.Equal(t, []string{"", "a"}, read)
	require.Equal(t, "ab", onB.Metadata()["owner"])
}
