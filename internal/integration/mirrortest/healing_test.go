//go:build unix

package mirrortest

import (
	"context"
	"errors"
	"iter"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/mirror"
)

func TestHealing(t *testing.T) {
	runScenarios(t, allKinds, map[string]scenario{
		"an item that cannot be indexed": anItemThatCannotBeIndexed,
		"a row that cannot be read":      aRowThatCannotBeRead,
		"an outage of ByID":              anOutageOfByID,
		"a changed definition":           aChangedDefinition,
		"a changed type of id":           aChangedTypeOfID,
		"a table that is newly listed":   aTableThatIsNewlyListed,
		"an altered table":               anAlteredTable,
		"a table that is made again":     aTableThatIsMadeAgain,
		"an index from a backup":         anIndexFromABackup,
		"a copy of another's file":       aCopyOfAnothersFile,
		"a dropped collection":           aDroppedCollection,
		"counters":                       counters,
		"another name":                   anotherName,
		"another database":               anotherDatabase,
	})
}

func leftOutIDs(s *site) []string {
	var ids []string
	for _, bad := range s.Status().LeftOut {
		ids = append(ids, bad.ID)
	}
	return ids
}

func anItemThatCannotBeIndexed(t *testing.T, d *database) {
	long := strings.Repeat("x", 5000)
	d.run(`UPDATE posts SET title = '` + long + `' WHERE id = 1`)
	s := d.startSite()
	d.run(`UPDATE posts SET score = 0, title = CASE id WHEN 2 THEN '` + long + `' ELSE title END WHERE id > 1`)
	s.catchUp()
	assert.Equal(t, []string{"3 [three] [0] [sport] []"}, s.contents())
	require.Equal(t, []string{"1", "2"}, leftOutIDs(s))
	assert.Equal(t, "title", s.Status().LeftOut[1].Field)
	assert.Len(t, s.index.Stats().Collections[0].Mirrors[0].LeftOut, 2)

	s.stop()
	s.start().catchUp()
	require.Equal(t, []string{"1", "2"}, leftOutIDs(s), "after a restart")
	s.after(`UPDATE posts SET title = 'short'`)
	assert.Empty(t, leftOutIDs(s))
}

func aRowThatCannotBeRead(t *testing.T, d *database) {
	d.addPosts(200)
	s := d.startSite()
	var hidden atomic.Bool // stands for a deploy that reads the row, which changes nothing in the database
	read := s.config.ByID
	s.config.ByID = func(ctx context.Context, ids []int64) iter.Seq2[post, error] {
		if hidden.Load() && slices.Contains(ids, 50) {
			return func(yield func(post, error) bool) { yield(post{}, errors.New("bad row")) }
		}
		return read(ctx, ids)
	}
	s.stop()
	hidden.Store(true)
	s.start()
	d.run(`UPDATE posts SET score = 0, title = CASE id WHEN 2 THEN NULL ELSE title END`)
	s.catchUp()
	require.Equal(t, []string{"2", "50"}, leftOutIDs(s))
	stale, err := s.posts.Find(t.Context(), engine.Query{Where: engine.Above("score", 0)})
	require.NoError(t, err)
	assert.Equal(t, []int64{2, 50}, stale.IDs, "they keep their entries, and hold up no other")

	s.stop()
	hidden.Store(false)
	s.start().after(`UPDATE posts SET title = 'two' WHERE id = 2`)
	assert.Empty(t, leftOutIDs(s))
	s.requireLoads(1)
}

func anOutageOfByID(t *testing.T, d *database) {
	s := d.newSite()
	var down atomic.Bool
	read := s.config.ByID
	s.config.ByID = func(ctx context.Context, ids []int64) iter.Seq2[post, error] {
		if down.Load() {
			return func(yield func(post, error) bool) { yield(post{}, errors.New("pool exhausted")) }
		}
		return read(ctx, ids)
	}
	before := s.start().contents()
	down.Store(true)
	d.run(`UPDATE posts SET score = 0`)
	committed := time.Now()
	eventually(t, "the failure is reported", func() bool { return s.Status().LastError != nil })

	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	err := s.CatchUp(ctx)
	require.ErrorIs(t, err, context.DeadlineExceeded)
	require.ErrorContains(t, err, "pool exhausted")
	stale := time.Since(committed)
	assert.GreaterOrEqual(t, s.Status().Lag, stale)
	assert.Equal(t, before, s.contents())
	assert.Empty(t, leftOutIDs(s))

	down.Store(false)
	s.requireInStep()
	s.requireLoads(1)
}

func aChangedDefinition(t *testing.T, d *database) {
	s := d.startSite()
	s.stop()
	s.fields = append(s.fields, engine.Flag("high", func(p post) bool { return p.Score > 15 }))
	all := s.config.All
	s.config.All = func(ctx context.Context) iter.Seq2[post, error] { return engine.SQL(ctx, d, scanPost, `SELECT typo`) }
	require.ErrorContains(t, s.tryStart(), "typo", "it cannot serve the new field")
	s.config.All = all
	count, err := s.start().posts.Count(t.Context(), engine.Is("high", true))
	require.NoError(t, err)
	assert.Equal(t, 2, count)
	s.after(`DELETE FROM posts WHERE id = 1`)
	s.requireLoads(2)
}

func aChangedTypeOfID(t *testing.T, d *database) {
	s := d.newSite()
	index, err := engine.Open(s.path)
	require.NoError(t, err)
	named, err := engine.Define(index, "posts", func(p post) string { return p.Title })
	require.NoError(t, err)
	require.NoError(t, errors.Join(named.Put(post{Title: "old"}), index.Close()))
	s.start().after(`DELETE FROM posts WHERE id = 1`)
}

func aTableThatIsNewlyListed(t *testing.T, d *database) {
	s := d.newSite()
	complete := s.config.Changes
	s.config.Changes = d.changes(mirror.Table{Name: "posts", ID: "id"})
	s.start()
	d.run(`DELETE FROM post_tags`)
	s.catchUp()
	s.stop()
	s.config.Changes = complete
	s.start().requireInStep()
	s.after(`INSERT INTO post_tags VALUES (3, 'z')`)
	assert.Len(t, d.readers(), 1)
}

func anAlteredTable(t *testing.T, d *database) {
	s := d.startSite()
	tx := d.begin(`ALTER TABLE posts ADD COLUMN better BIGINT NOT NULL DEFAULT 7`, `ALTER TABLE posts DROP COLUMN score`, `ALTER TABLE posts RENAME COLUMN better TO score`)
	require.NoError(t, tx.Commit())
	s.requireInStep()
	s.after(`UPDATE posts SET score = 8 WHERE id = 1`)
	if d.isPostgres() {
		s.after(`ALTER TABLE posts ALTER COLUMN score TYPE bigint USING score * 2`, `TRUNCATE post_tags`, `TRUNCATE posts CASCADE`)
		d.SetMaxIdleConns(0) // The driver's cached statements would fail once, on the new type.
		s.after(`CREATE TYPE mood AS ENUM ('glad')`, `ALTER TABLE posts ALTER title TYPE mood USING 'glad'`)
		d.run(`INSERT INTO posts (id, title) VALUES (1, 'glad')`)
		s.after(`SELECT 1`, `ALTER TYPE mood RENAME VALUE 'glad' TO 'happy'`)
	}
	assert.Len(t, d.readers(), 1)
}

func aTableThatIsMadeAgain(t *testing.T, d *database) {
	s := d.startSite()
	tx := d.begin(
		`CREATE TABLE new_tags (post_id BIGINT NOT NULL, tag VARCHAR(100) NOT NULL, PRIMARY KEY (post_id, tag))`,
		`INSERT INTO new_tags VALUES (3, 'new')`,
		`ALTER TABLE post_tags RENAME TO old_tags`,
		`ALTER TABLE new_tags RENAME TO post_tags`,
	)
	require.NoError(t, tx.Commit())
	s.requireInStep()
	s.after(`INSERT INTO post_tags VALUES (1, 'newer')`)
}

func anIndexFromABackup(t *testing.T, d *database) {
	s := d.startSite()
	backup := s.backUp()
	for _, statement := range []string{`DELETE FROM posts WHERE id = 1`, `DELETE FROM posts WHERE id = 2`} {
		s.after(statement)
		s.stop()
		s.start()
	}
	s.stop()
	s.path = backup
	s.start().requireInStep()
	s.requireLoads(2)
	assert.Len(t, d.readers(), 1)
}

func aCopyOfAnothersFile(_ *testing.T, d *database) {
	original := d.startSite()
	copied := d.newSite()
	copied.path = original.backUp()
	copied.start()
	for _, statement := range []string{`DELETE FROM posts WHERE id = 1`, `UPDATE posts SET score = 0`, `INSERT INTO post_tags VALUES (3, 'z')`} {
		original.after(statement)
		copied.requireInStep()
		copied.stop()
		original.after(`UPDATE posts SET score = score + 1`)
		copied.start().requireInStep()
	}
}

func aDroppedCollection(t *testing.T, d *database) {
	running := d.startSite()
	require.NoError(t, running.index.Drop("posts"))
	eventually(t, "its reader is released", func() bool { return len(d.readers()) == 0 })

	closed := d.startSite()
	require.NoError(t, errors.Join(closed.Close(), closed.index.Drop("posts"), closed.Remove(t.Context())))
	assert.Empty(t, d.readers())
}

func counters(t *testing.T, d *database) {
	s := d.newSite()
	now := time.Now()
	s.fields = append(s.fields,
		engine.Counter("votes", func(p post) iter.Seq2[time.Time, int] { return maps.All(map[time.Time]int{now: int(p.Score)}) },
			engine.Window("voted", 24*time.Hour, time.Hour), engine.Decay("hot", time.Hour)),
		engine.Counter[post]("views", nil, engine.Window("viewed", 24*time.Hour, time.Hour)))
	s.start()
	require.NoError(t, s.posts.Update(func(tx *engine.Tx[post, int64]) error {
		return errors.Join(tx.Record(1, "views", now, 5), tx.Record(2, "views", now, 6), tx.Record(3, "votes", now, 1))
	}))
	found, err := s.Repair(s.context())
	require.NoError(t, err)
	require.Equal(t, []mirror.Difference{{ID: "3", Fields: []string{"votes"}}}, found)

	// Post 1 is left out for a while, through a load too. Post 2 is deleted.
	d.run(`UPDATE posts SET title = '`+strings.Repeat("x", 5000)+`' WHERE id = 1`, `DELETE FROM posts WHERE id = 2`)
	s.catchUp()
	d.run(`ALTER TABLE posts ADD COLUMN other INT`)
	s.catchUp()
	d.run(`UPDATE posts SET title = 'one', score = 11 WHERE id = 1`, `INSERT INTO posts (id, title) VALUES (2, 'two')`)
	s.catchUp()
	for window, want := range map[string][][]string{"viewed": {{"5"}, {"0"}, {"0"}}, "voted": {{"11"}, {"0"}, {"30"}}} {
		values, err := s.posts.View().Values(t.Context(), window, 1, 2, 3)
		require.NoError(t, err)
		assert.Equal(t, want, values, window)
	}
}

func anotherName(t *testing.T, d *database) {
	s := d.startSite()
	s.stop()
	d.name += "2"
	d.run(`DELETE FROM posts WHERE id = 1`)
	s.config.Changes = d.changes(d.blogTables()...)
	s.start().requireInStep()
	assert.Len(t, d.readers(), 1)
}

func anotherDatabase(t *testing.T, d *database) {
	s := d.startSite()
	s.stop()
	other := newDatabase(t, d.kind, d.server)
	other.name = d.name
	other.run(`DELETE FROM posts WHERE id = 1`)
	other.startSite().after(`DELETE FROM posts WHERE id = 2`)
	moved := other.newSite()
	moved.path = s.path
	moved.start().requireInStep()
}
