package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine"
)

func TestSignaturesLeaveEachWindowOnTheSecond(t *testing.T) {
	f := newFixture(t)
	f.assertAgreesWithSQL()
	id, signed := f.openPetitions()[0], f.now().Add(40*day)
	f.pass(40 * day)
	f.signAs("", id)
	for _, step := range []struct {
		age  time.Duration
		want [3]int
	}{
		{day - time.Second, [3]int{1, 1, 1}}, {day, [3]int{0, 1, 1}},
		{7*day - time.Second, [3]int{0, 1, 1}}, {7 * day, [3]int{0, 0, 1}},
		{30*day - time.Second, [3]int{0, 0, 1}}, {30 * day, [3]int{0, 0, 0}},
	} {
		f.clock.Store(signed.Add(step.age).Unix())
		f.rebuild()
		for i, period := range []string{"day", "week", "month"} {
			assert.Len(t, numbersIn(f.get("/petitions?sort="+period), cardRecent), step.want[i], "%s after %s", period, step.age)
		}
	}
}

func TestTheRecurringRebuildMovesTheWindows(t *testing.T) {
	f := newFixture(t)
	ctx, cancel := context.WithCancel(t.Context())
	_, stopped := f.listen(ctx, t, 20*time.Millisecond)
	for range 2 {
		f.pass(3 * day)
		for range 2 { // the first may have read the clock before it moved
			built := f.index.petitions.Built()
			require.Eventually(t, func() bool { return f.index.petitions.Built().After(built) }, patience, time.Millisecond)
		}
		f.assertAgreesWithSQL()
	}
	cancel()
	require.NoError(t, <-stopped)
}

func TestASignatureDuringARebuildIsKeptAndOldOnesExpire(t *testing.T) {
	f := newFixture(t)
	ids := f.openPetitions()
	f.pass(3 * day)
	f.rebuild(engine.OnProgress(func(engine.Progress) { // before reading, after it, and before the swap
		f.signAs("", ids[0])
		ids = ids[1:]
	}))
	f.assertAgreesWithSQL()
	assert.False(t, f.restart(nil))
	f.assertAgreesWithSQL()
}

func TestConcurrentSignaturesAreCountedOnceAndSeenAtOnce(t *testing.T) {
	f := newFixture(t)
	f.pass(40 * day)
	f.rebuild()
	id := f.openPetitions()[0]
	const visitors, each = 6, 5
	var group sync.WaitGroup
	for visitor := range visitors {
		group.Go(func() {
			for n := range each {
				f.signAs(fmt.Sprint(visitor/2, "-", n), id) // two send each signature
				committed := f.popular("recent", "true", 1)[0]
				f.signAs(fmt.Sprint(visitor/2, "-", n), id)
				assert.GreaterOrEqual(t, numbersIn(f.get("/petitions?sort=day"), cardRecent)[0], committed)
			}
		})
	}
	for range 3 {
		f.rebuild()
	}
	group.Wait()
	assert.Equal(t, []int64{visitors / 2 * each}, numbersIn(f.get("/petitions?sort=day"), cardRecent))
	f.assertAgreesWithSQL()
}

func TestEditsInSQLReachTheLists(t *testing.T) {
	f := newFixture(t)
	f.assertAgreesWithSQL() // fills the cache
	ids := f.openPetitions()
	f.edit(fmt.Sprintf(`
		DELETE FROM petitions WHERE id = %d;
		DELETE FROM signatures WHERE petition = %d;
		INSERT INTO petitions VALUES (999, 'Fix the clock', '', 'culture', 'GB', 'en', 'open', 0, 1, 0)`, ids[0], ids[1]))
	f.assertAgreesWithSQL()
}

func TestBootRestoresAndCatchesUpWithoutARebuild(t *testing.T) {
	for name, mishap := range map[string]func(*fixture) (rebuilt bool){
		"a clean stop": func(f *fixture) bool {
			f.signAs("", f.openPetitions()[0])
			return f.restart(nil)
		},
		"a crash between the commit and the index": func(f *fixture) bool {
			require.NoError(f.t, f.store.addSignature(f.t.Context(), f.openPetitions()[0], "a"))
			return f.restart(nil)
		},
		"a crash between the index and its bookmark": func(f *fixture) bool {
			id := f.openPetitions()[0]
			require.NoError(f.t, f.store.addSignature(f.t.Context(), id, "a"))
			require.NoError(f.t, f.index.apply(f.t.Context(), []change{{petition: id}}))
			return f.restart(nil)
		},
		"an index write that failed": func(f *fixture) bool {
			require.NoError(f.t, f.index.db.Close())
			f.signAs("", f.openPetitions()[0])
			return f.restart(nil)
		},
		"an older index": func(f *fixture) bool {
			var backup bytes.Buffer
			require.NoError(f.t, f.index.db.Backup(&backup))
			for _, id := range f.openPetitions()[:3] {
				f.signAs("", id)
			}
			return f.restart(map[string][]byte{"index.db": backup.Bytes()})
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			assert.False(t, mishap(f))
			f.assertAgreesWithSQL()
		})
	}
}

func TestBootRebuildsAnIndexThatCannotCatchUp(t *testing.T) {
	for name, mishap := range map[string]func(*fixture) (rebuilt bool){
		"another database's index": func(f *fixture) bool {
			other := &fixture{t: f.t, folder: f.t.TempDir()}
			other.start()
			defer other.stop()
			other.edit(`DELETE FROM petitions WHERE id > 5`)
			return f.restart(other.backUp("index.db"))
		},
		"an index with fewer fields": func(f *fixture) bool {
			require.NoError(f.t, f.index.db.Drop("petitions"))
			bare, err := engine.Define(f.index.db, "petitions", petitionID)
			require.NoError(f.t, err)
			require.NoError(f.t, bare.Rebuild(f.t.Context(), engine.Slice([]petition{{ID: 1}})))
			return f.restart(nil)
		},
		"an older database": func(f *fixture) bool {
			backup := f.backUp("petitions.db")
			f.signAs("", f.openPetitions()[0])
			return f.restart(backup)
		},
		"a database that went another way": func(f *fixture) bool {
			database := f.backUp("petitions.db")
			f.signAs("", f.openPetitions()[0])
			index := f.backUp("index.db")
			f.restart(database)
			f.signAs("", f.openPetitions()[1])
			return f.restart(index)
		},
		"an index from before the log": func(f *fixture) bool {
			index := f.backUp("index.db")
			f.signAs("", f.openPetitions()[0])
			f.edit(`INSERT INTO changes (revision, petition) VALUES (20000, 0)`) // as after that many writes
			return f.restart(index)
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			assert.True(t, mishap(f))
			f.assertAgreesWithSQL()
			assert.False(t, f.restart(nil))
		})
	}
}

func TestADamagedIndexSaysWhatToDo(t *testing.T) {
	f := newFixture(t)
	f.stop()
	path := filepath.Join(f.folder, "index.db")
	require.NoError(t, os.Truncate(path, 100))
	_, err := openSite(t.Context(), f.folder, 0, f.now, quiet)
	require.ErrorContains(t, err, "delete the file")

	require.NoError(t, os.Remove(path))
	f.start()
	f.assertAgreesWithSQL()
}
