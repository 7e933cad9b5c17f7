package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine"
)

func TestSignaturesLeaveEachWindowWithNoRebuild(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(time.Date(2100, 1, 1, 0, 0, 0, 0, time.UTC))) // SQLite's own clock is the real one.
		f := &fixture{t: t, folder: t.TempDir()}
		f.start()
		defer f.stop()
		f.edit(`DELETE FROM signatures`)
		f.signAs("", f.openPetitions()[0])
		require.NoError(t, f.index.mirror.Close()) // It would poll all month.
		signed, built := time.Now(), f.index.petitions.Built()
		for _, c := range []struct {
			age  time.Duration
			want [3]int
		}{
			{day + step - time.Second, [3]int{1, 1, 1}}, {day + step, [3]int{0, 1, 1}},
			{7*day + time.Hour, [3]int{0, 0, 1}}, {30*day + time.Hour, [3]int{0, 0, 0}},
		} {
			time.Sleep(time.Until(signed.Add(c.age)))
			synctest.Wait()
			for i, period := range []string{"day", "week", "month"} {
				assert.Len(t, numbersIn(f.get("/petitions?sort="+period), cardRecent), c.want[i], "%s after %s", period, c.age)
			}
		}
		assert.Equal(t, built, f.index.petitions.Built())
	})
}

func TestASignatureDuringARebuildIsKept(t *testing.T) {
	f := newFixture(t)
	ids := f.openPetitions()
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
		INSERT INTO petitions VALUES (999, 'Fix the clock', '', 'culture', 'GB', 'en', 'open', 0, 1)`, ids[0], ids[1]))
	f.assertAgreesWithSQL()
}

// byHand edits the database as SQLite's shell would: on a connection of its own, with foreign keys off.
func (f *fixture) byHand(statements string) {
	db, err := sql.Open("sqlite", "file:"+url.PathEscape(filepath.Join(f.folder, "petitions.db"))+"?_pragma=busy_timeout(10000)")
	require.NoError(f.t, err)
	_, err = db.Exec(statements)
	require.NoError(f.t, errors.Join(err, db.Close()))
}

func TestEditsByHandReachTheLists(t *testing.T) {
	f := newFixture(t)
	for _, statements := range []string{
		`UPDATE signatures SET signed = unixepoch() WHERE petition = 1`,
		`UPDATE signatures SET petition = 2, signer = 'moved ' || signer WHERE petition = 1`,
		`INSERT OR REPLACE INTO signatures SELECT * FROM signatures WHERE petition = 2`,
		`UPDATE petitions SET id = 1000 WHERE id = 2`,
		`DELETE FROM petitions WHERE id = 1000`,
		`DELETE FROM petitions WHERE id = 60; ` + insertPetition,
	} {
		f.assertAgreesWithSQL() // fills the cache
		f.byHand(statements)
		require.NoError(t, f.index.mirror.CatchUp(t.Context()))
	}
	f.assertAgreesWithSQL()
	assert.Equal(t, []int64{0}, f.ask(`SELECT count(*) FROM signatures WHERE petition >= 60`), "the new petition 60 inherits none")
}

const insertPetition = `INSERT INTO petitions (title, summary, topic, country, locale, status, created)
	VALUES ('Fix the clock', '', 'culture', 'GB', 'en', 'open', unixepoch())`

func TestATimeInMillisecondsLeavesOutOnlyItsPetition(t *testing.T) {
	f := newFixture(t)
	f.byHand(`UPDATE petitions SET created = created * 1000 WHERE id = 7`)
	f.signAs("", f.openPetitions()[0])
	require.Len(t, f.index.mirror.Status().LeftOut, 1)

	ctx, cancel := context.WithCancel(t.Context())
	_, stopped := f.listen(ctx, t, 20*time.Millisecond)
	built := f.index.petitions.Built()
	require.Eventually(t, func() bool { return f.index.petitions.Built().After(built) }, patience, time.Millisecond)
	cancel()
	require.NoError(t, <-stopped)

	f.stop()
	require.NoError(t, os.Remove(filepath.Join(f.folder, "index.db")))
	f.start()
	assert.Equal(t, f.popular("id", "id <> 7", 7), numbersIn(f.allPages("/petitions"), cardLink))
	f.edit(`UPDATE petitions SET created = created / 1000 WHERE id = 7`)
	f.assertAgreesWithSQL()
}

// The first release made testdata/format1. It has a total of 54 for the 53 signatures of petition 46, and the
// signatures of a petition 60 that was deleted with foreign keys off.
func TestAFolderOfTheFirstReleaseOpens(t *testing.T) {
	t.Parallel()
	f := &fixture{t: t, folder: t.TempDir()}
	awaitMidStep()
	require.NoError(t, os.CopyFS(f.folder, os.DirFS(filepath.Join("testdata", "format1"))))
	f.start()
	defer f.stop()
	assert.Equal(t, []int64{59, 53}, f.ask(`SELECT count(*) FROM petitions UNION ALL SELECT count(*) FROM signatures WHERE petition = 46`))
	assert.Equal(t, []string{"petitions"}, f.index.db.Collections())
	f.assertAgreesWithSQL()

	f.edit(insertPetition)
	f.signAs("", 60)
	assert.Equal(t, []int64{1}, f.ask(`SELECT count(*) FROM signatures WHERE petition = 60`))
	assert.False(t, f.restart(nil))
	f.assertAgreesWithSQL()
}

// The release that brought format 2 made testdata/format2. Petition 7 was deleted from SQLite after the site had stopped.
func TestAFolderOfFormat2ResumesFromItsPosition(t *testing.T) {
	t.Parallel()
	f := &fixture{t: t, folder: t.TempDir()}
	awaitMidStep()
	require.NoError(t, os.CopyFS(f.folder, os.DirFS(filepath.Join("testdata", "format2"))))
	began := time.Now()
	f.start()
	defer f.stop()
	require.NoError(t, f.index.mirror.CatchUp(t.Context()))
	assert.True(t, f.index.petitions.Built().Before(began), "it did not load again")
	assert.Equal(t, []int64{59}, f.ask(`SELECT count(*) FROM petitions`))
	f.assertAgreesWithSQL()
}

func TestBootRestoresAndCatchesUpWithoutARebuild(t *testing.T) {
	for name, mishap := range map[string]func(*fixture) (rebuilt bool){
		"a clean stop": func(f *fixture) bool {
			f.signAs("", f.openPetitions()[0])
			return f.restart(nil)
		},
		"a crash between the commit and the index": func(f *fixture) bool {
			require.NoError(f.t, f.index.mirror.Close())
			require.NoError(f.t, f.store.addSignature(f.t.Context(), f.openPetitions()[0], "a"))
			return f.restart(nil)
		},
		"an index write that failed": func(f *fixture) bool {
			require.NoError(f.t, f.index.db.Close())
			f.signAs("", f.openPetitions()[0])
			return f.restart(nil)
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
			require.NoError(f.t, f.index.mirror.Close())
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
		"an older index": func(f *fixture) bool {
			index := f.backUp("index.db")
			f.signAs("", f.openPetitions()[0])
			f.signAs("", f.openPetitions()[1])
			return f.restart(index)
		},
		"a table of changes that was emptied": func(f *fixture) bool {
			require.NoError(f.t, f.index.mirror.Close())
			f.byHand(`DELETE FROM petitions WHERE id = 1; DELETE FROM shortlist_changes`)
			return f.restart(nil)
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
	_, err := openSite(t.Context(), f.folder, 0, quiet)
	require.ErrorContains(t, err, "delete the file")

	require.NoError(t, os.Remove(path))
	f.start()
	f.assertAgreesWithSQL()
}
