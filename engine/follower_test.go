package engine_test

import (
	"bytes"
	"context"
	"errors"
	"math"
	"os"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/feed"
)

func pair(t *testing.T) (log *sharedLog, a, b *member) {
	log = new(sharedLog)
	a, b = log.join(t, ""), log.join(t, "")
	t.Cleanup(func() { require.NoError(t, errors.Join(a.db.Close(), b.db.Close())) })
	return log, a, b
}

func requireNotBuilt(t *testing.T, c *entries, field string) {
	t.Helper()
	_, err := c.Count(t.Context(), engine.Not(engine.Has(field)))
	require.ErrorIs(t, err, engine.ErrNotBuilt)
	require.Zero(t, c.Built())
}

func TestAStaleReplicaGetsTheTrueOutcome(t *testing.T) {
	_, a, b := pair(t)
	onA, onB := define(t, a.db), define(t, b.db)
	require.NoError(t, onA.Put(entry{ID: 1, Score: math.MaxInt64 - 2}))
	require.NoError(t, add(onB, 1, 1), "the item had not arrived")
	require.NoError(t, add(onA, 1, 1))
	require.ErrorContains(t, add(onB, 1, 1), "overflows")
	require.NoError(t, onA.Delete(1))
	require.ErrorIs(t, add(onB, 1, -1), engine.ErrNotFound)
}

func TestANewFieldBesideServersWithoutIt(t *testing.T) {
	_, a, b := pair(t)
	old, current := define(t, a.db, scoreField, tagField), define(t, b.db, activeField, tagField, scoreField)
	require.NoError(t, old.Put(entry{ID: 1, Score: 1, Active: true}))
	catchUp(t, b)
	requireNotBuilt(t, current, "active")

	// An addition or a deletion by an old server leaves the new field true.
	items := []entry{{ID: 1, Score: 1, Active: true}, {ID: 2, Score: 2}, {ID: 3, Active: true}}
	r := pauseRebuild(t.Context(), current, items...)
	require.NoError(t, add(old, 1, 10))
	require.NoError(t, errors.Join(r.end(nil), add(old, 1, 10), old.Delete(3)))
	catchUp(t, b)
	assert.Equal(t, []int{1}, where(t, current, "active score:21"))
	assert.Equal(t, []int{2, 1}, ordered(t, old, engine.Asc("score")))
	assert.NotZero(t, old.Built())

	// Its Put does not, whether it comes after a rebuild or during one.
	stamp, err := old.Stamp(t.Context(), engine.Query{})
	require.NoError(t, err)
	require.NoError(t, old.Put(entry{ID: 4, Tag: "x", Active: true}))
	catchUp(t, b)
	requireNotBuilt(t, current, "active")
	later, err := old.Stamp(t.Context(), engine.Query{})
	require.NoError(t, err)
	assert.NotEqual(t, stamp, later)

	r = pauseRebuild(t.Context(), current, items...)
	require.NoError(t, errors.Join(old.Put(entry{ID: 5, Tag: "x"}), r.end(nil)))
	requireNotBuilt(t, current, "active")
	assert.Equal(t, []int{5}, where(t, current, "tag:x"))

	// A new server's Put during its own rebuild keeps the value that the shared content had no field for.
	r = pauseRebuild(t.Context(), current, items...)
	require.NoError(t, errors.Join(current.Put(entry{ID: 6, Active: true}), r.end(nil)))
	assert.Equal(t, []int{1, 3, 6}, where(t, current, "active"))
}

func TestAChangedFieldIsNeverReadUnderItsOtherMeaning(t *testing.T) {
	_, a, b := pair(t)
	old, current := define(t, a.db, scoreField, tagField), define(t, b.db, scoreField.Version(2), tagField)
	require.NoError(t, old.Rebuild(t.Context(), engine.Slice(numbered(2))))
	require.ErrorIs(t, add(current, 1, 1), engine.ErrNotBuilt)
	assert.Equal(t, []int{1, 2}, where(t, old, "score"))

	r := pauseRebuild(t.Context(), current, numbered(2)...)
	require.NoError(t, errors.Join(add(old, 1, 1), r.end(nil)))
	catchUp(t, a)
	requireNotBuilt(t, old, "score")
	requireNotBuilt(t, current, "score")

	require.NoError(t, current.Rebuild(t.Context(), engine.Slice(numbered(2))))
	require.ErrorIs(t, add(old, 1, 1), engine.ErrNotBuilt)
	assert.Equal(t, []int{1}, where(t, current, "score:1"))
}

func TestAnotherTypeOfIDLosesNoWrite(t *testing.T) {
	_, a, b := pair(t)
	old := define(t, a.db)
	current, err := engine.Define(b.db, "entries", func(e entry) string { return e.Tag }, scoreField)
	require.NoError(t, err)
	require.NoError(t, old.Put(entry{ID: 1}))
	require.ErrorIs(t, current.Put(entry{Tag: "x"}), engine.ErrNotBuilt)

	r := pauseRebuild(t.Context(), current, entry{Tag: "x"})
	require.NoError(t, old.Put(entry{ID: 2}))
	require.ErrorContains(t, r.end(nil), "another type of id")
	assert.Equal(t, []int{1, 2}, where(t, old, ""))

	require.NoError(t, current.Rebuild(t.Context(), engine.Slice([]entry{{Tag: "x"}})))
	require.ErrorIs(t, old.Put(entry{ID: 3}), engine.ErrNotBuilt)
}

func TestADropEmptiesOtherReplicas(t *testing.T) {
	log, a, b := pair(t)
	path := tempPath(t)
	bystander := log.join(t, path)
	onA, onB := define(t, a.db), define(t, b.db)
	require.NoError(t, onA.Put(numbered(2)...))
	catchUp(t, bystander)
	r := pauseRebuild(t.Context(), onB, numbered(3)...)
	require.NoError(t, a.db.Drop("entries"))
	require.ErrorContains(t, r.end(nil), "dropped")
	require.ErrorIs(t, onA.Put(entry{}), engine.ErrNotFound)
	assert.Empty(t, where(t, onB, ""))
	catchUp(t, bystander)
	assert.Empty(t, bystander.db.Collections())

	require.NoError(t, onB.Put(entry{ID: 7}))
	catchUp(t, a, bystander)
	assert.Equal(t, []int{7}, where(t, define(t, a.db), ""))
	require.NoError(t, bystander.db.Close())
	assert.Equal(t, []int{7}, where(t, define(t, open(t, path, engine.ReadOnly())), ""))
}

func TestAReplicasFileTakesNoPrivateWrite(t *testing.T) {
	path, log := tempPath(t), new(sharedLog)
	m := log.join(t, path)
	c := define(t, m.db)
	require.NoError(t, c.Put(entry{ID: 1}))
	var backup bytes.Buffer
	require.NoError(t, errors.Join(m.db.Backup(&backup), m.db.Close()))
	_, err := engine.Open(path)
	require.ErrorContains(t, err, "it is a replica's file")

	// Its backup is an ordinary file, whose content no log may be mixed into.
	require.NoError(t, os.WriteFile(path, backup.Bytes(), 0o600))
	m = log.join(t, path)
	_, err = m.follower.Apply(log.entries, []byte{1})
	require.ErrorContains(t, err, "content that is not from the log")
	require.NoError(t, m.db.Close())
	require.NoError(t, define(t, open(t, path)).Put(entry{ID: 2}))
}

func TestReplicasCompactBesideWritesOfTwoDefinitions(t *testing.T) {
	_, a, b := pair(t)
	old, current := define(t, a.db, scoreField), define(t, b.db, tagField, scoreField)
	for round := range 4 {
		require.NoError(t, old.Rebuild(t.Context(), engine.Slice(numbered(6000))))
		require.NoError(t, old.Delete(where(t, old, "score>100")...))
		for id := range 20 {
			require.NoError(t, []*entries{old, current}[round%2].Put(entry{ID: -id, Score: -1, Tag: "x"}))
		}
		catchUp(t, a, b)
		require.Eventually(t, func() bool { return !a.db.Stats().Collections[0].Compacting && !b.db.Stats().Collections[0].Compacting }, time.Minute, time.Millisecond)
		for _, c := range []*entries{old, current} {
			assert.Len(t, where(t, c, "score>0"), 100)
			assert.Len(t, where(t, c, "score<0"), 20)
		}
	}
}

func TestALeaseOutlastsALongRebuildButNotItsServer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		log, a, b := pair(t)
		onA, onB := define(t, a.db), define(t, b.db)
		r := pauseRebuild(t.Context(), onA, numbered(2)...)
		time.Sleep(time.Hour)
		require.NoError(t, onB.Put(entry{ID: 9}))
		assert.True(t, b.db.Stats().Collections[0].Rebuilding)
		require.NoError(t, r.end(nil))
		assert.Equal(t, []int{1, 2, 9}, where(t, onA, ""))

		r = pauseRebuild(t.Context(), onA, numbered(3)...)
		log.mu.Lock()
		a.cut = assert.AnError
		log.mu.Unlock()
		time.Sleep(time.Minute)
		require.NoError(t, onB.Put(entry{ID: 10}))
		assert.False(t, b.db.Stats().Collections[0].Rebuilding)
		require.ErrorContains(t, r.end(nil), "lease ran out")

		// The log's clock decides, whatever the server's says.
		r = pauseRebuild(t.Context(), onB, numbered(3)...)
		log.mu.Lock()
		log.skew = time.Minute
		log.mu.Unlock()
		require.ErrorContains(t, r.end(nil), "lease ran out")
		assert.Equal(t, []int{1, 2, 9, 10}, where(t, onB, ""))
	})
}

func TestReplicasTakeTurnsToRebuild(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, a, b := pair(t)
		ctx, stop := context.WithCancel(t.Context())
		var running, runs atomic.Int32
		var jobs sync.WaitGroup
		for _, m := range []*member{a, b} {
			c := define(t, m.db)
			jobs.Go(func() {
				assert.NoError(t, c.RebuildEvery(ctx, engine.Schedule{Every: 9 * time.Minute, Jitter: 1}, func(yield func(entry, error) bool) {
					assert.EqualValues(t, 1, running.Add(1))
					defer running.Add(-1)
					time.Sleep(time.Minute)
					yield(entry{ID: int(runs.Add(1))}, nil)
				}))
			})
		}
		time.Sleep(95 * time.Minute)
		assert.EqualValues(t, 10, runs.Load())
		require.NoError(t, a.db.Close())
		time.Sleep(100 * time.Minute)
		assert.EqualValues(t, 20, runs.Load())
		assert.Zero(t, b.db.Stats().BackgroundErrors)
		stop()
		jobs.Wait()
	})
}

func TestTheRecurringRebuildMendsWhatAnOldServerSpoils(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, a, b := pair(t)
		old, current := define(t, a.db, scoreField), define(t, b.db)
		var runs atomic.Int32
		go func() {
			assert.NoError(t, current.RebuildEvery(t.Context(), engine.Schedule{Every: time.Hour}, func(yield func(entry, error) bool) {
				runs.Add(1)
				yield(entry{ID: 1, Active: true}, nil)
			}))
		}()
		for range 600 {
			time.Sleep(500 * time.Millisecond)
			require.NoError(t, old.Put(entry{ID: 2}))
			catchUp(t, b)
		}
		assert.Less(t, runs.Load(), int32(12), "it backs off while the deploy lasts")
		time.Sleep(6 * time.Minute)
		assert.Equal(t, []int{1}, where(t, current, "active"))
	})
}

func TestAStampMovesWhenAnotherDefinitionsLastItemGoes(t *testing.T) {
	_, a, b := pair(t)
	old, current := define(t, a.db, tagField), define(t, b.db)
	require.NoError(t, current.Rebuild(t.Context(), engine.Slice([]entry{{ID: 1, Tag: "x"}})))
	catchUp(t, a)
	q := engine.Query{Where: engine.Is("tag", "x")}
	before, err := old.Stamp(t.Context(), q)
	require.NoError(t, errors.Join(err, old.Delete(1)))
	after, err := old.Stamp(t.Context(), q)
	require.NoError(t, err)
	assert.NotEqual(t, before, after)
}

func TestAnotherFoldCannotTouchSharedFollows(t *testing.T) {
	at, tag := engine.Time("at", func(entry) time.Time { return epoch.AddDate(-9, 0, 0) }), func(e entry) string { return e.Tag }
	for author, fields := range map[string][]engine.Field[entry]{
		"tag":    {at, tagField.Fold()},
		"folded": {at, tagField, engine.Tag("folded", tag).Fold()},
	} {
		log, a, b := pair(t)
		old, current := define(t, a.db, at, tagField, activeField), define(t, b.db, fields...)
		wall, wallErr := feed.New[string](old, "friends", "tag", "at")
		folding, foldingErr := feed.New[string](current, "friends", author, "at")
		require.NoError(t, errors.Join(wallErr, foldingErr, old.Put(entry{ID: 1, Tag: "B", Active: true}), wall.Follow("A", "B")))

		require.ErrorIs(t, folding.Unfollow("A", "B"), engine.ErrNotBuilt)
		require.ErrorIs(t, folding.MarkRead("Z", epoch), engine.ErrNotBuilt)
		_, err := folding.Page(t.Context(), "A", engine.Query{})
		require.ErrorContains(t, err, "differs in Fold")
		late := log.join(t, "")
		catchUp(t, late)
		_, err = feed.New[string](define(t, late.db, fields...), "friends", author, "at")
		require.ErrorContains(t, err, "differs in Fold")
		if author == "tag" {
			require.ErrorContains(t, current.Rebuild(t.Context(), engine.Slice(numbered(1))), "another Fold")
		}
		catchUp(t, a)
		assert.Equal(t, []int{1}, where(t, old, "active @feed:friends,A"))
	}
}

func TestATransactionUnderWayDoesNotHoldUpTheLog(t *testing.T) {
	_, a, b := pair(t)
	onA, onB := define(t, a.db), define(t, b.db)
	require.NoError(t, onA.Put(numbered(2000)...))
	require.NoError(t, onA.Update(func(tx *engine.Tx[entry, int]) error {
		require.NoError(t, errors.Join(tx.Add(1, "score", 10), tx.Delete(3), add(onB, 1, 100), onB.Put(entry{ID: 3000, Active: true})))
		catchUp(t, a)
		assert.Equal(t, []int{1, 101}, where(t, onA, "score:101"))
		return tx.Put(entry{ID: 3001, Active: true})
	}))
	assert.Equal(t, []int{1, 111}, where(t, onA, "score:111"))
	assert.Equal(t, []int{2, 3000, 3001}, where(t, onA, "active @id:2,3,3000,3001"))
}
