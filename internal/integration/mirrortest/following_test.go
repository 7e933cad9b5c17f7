//go:build unix

package mirrortest

import (
	"context"
	"database/sql"
	"fmt"
	"iter"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/feed"
	"github.com/shortlist/shortlist/engine/mirror"
)

func TestFollowing(t *testing.T) {
	runScenarios(t, allKinds, map[string]scenario{
		"every kind of write":       everyKindOfWrite,
		"with nobody asking":        withNobodyAsking,
		"commits out of order":      commitsOutOfOrder,
		"merged changes":            mergedChanges,
		"a change to most rows":     aChangeToMostRows,
		"a restart":                 aRestart,
		"no file":                   noFile,
		"several servers":           severalServers,
		"follows":                   followsInAFeed,
		"topics":                    followsOfTopics,
		"text ids":                  textIDs,
		"decimal ids":               decimalIDs,
		"binary ids":                binaryIDs,
		"check and repair":          checkAndRepair,
		"removing":                  removing,
		"mistakes in configuration": mistakesInConfiguration,
	})
}

func everyKindOfWrite(t *testing.T, d *database) {
	s := d.startSite()
	require.Equal(t, d.contents(), s.contents(), "Start loads")
	require.NoError(t, d.begin(`DELETE FROM posts`).Rollback())
	s.after(
		`INSERT INTO posts VALUES (4, 'four', 40, 2)`,
		`UPDATE posts SET title = 'it''s ünïcode', score = -1 WHERE id = 1`,
		`INSERT INTO post_tags VALUES (4, 'c')`,
		`UPDATE post_tags SET post_id = 3 WHERE post_id = 1 AND tag = 'a'`,
		`DELETE FROM post_tags WHERE post_id = 4`,
		`UPDATE posts SET id = 44 WHERE id = 4`,
		`UPDATE categories SET name = 'games' WHERE id = 2`,
		`DELETE FROM posts WHERE id = 2`,
		`DELETE FROM posts`,
	)
	s.requireLoads(1)
	status := s.Status()
	assert.True(t, status.Following)
	assert.NoError(t, status.LastError)
}

func withNobodyAsking(t *testing.T, d *database) {
	s := d.startSite()
	d.run(`UPDATE posts SET score = 11 WHERE id = 1`)
	eventually(t, "the change arrives", func() bool { return assert.ObjectsAreEqual(d.contents(), s.contents()) })
}

func commitsOutOfOrder(t *testing.T, d *database) {
	if d.kind == sqlite {
		return // It has one writer at a time.
	}
	s := d.startSite()
	first := d.begin(`UPDATE posts SET score = 11 WHERE id = 1`)
	d.addPosts(500) // With so many changes, MySQL would rather scan them all, and wait for the open one.
	s.after(`UPDATE posts SET score = 22 WHERE id = 2`, `UPDATE posts SET score = 33 WHERE id = 3`)
	late := d.newSite()
	started := make(chan error)
	go func() { started <- late.tryStart() }()
	if d.kind != replication { // A slot waits for open transactions, and a reader of triggers does not.
		require.NoError(t, <-started)
		close(started)
	}
	require.NoError(t, first.Commit())
	require.NoError(t, <-started)
	s.requireInStep()
	late.requireInStep()
}

func mergedChanges(t *testing.T, d *database) {
	s := d.startSite()
	var statements []string
	for range 200 {
		statements = append(statements, `UPDATE posts SET score = score + 1 WHERE id = 1`)
	}
	require.NoError(t, d.begin(statements...).Commit())
	s.requireInStep()
	assert.EqualValues(t, 1, s.read.Load())
}

func aChangeToMostRows(t *testing.T, d *database) {
	d.addPosts(6000)
	s := d.startSite()
	s.after(`UPDATE posts SET score = 0 WHERE id < 1200`)
	s.requireLoads(1)
	s.read.Store(0)
	s.after(`UPDATE posts SET score = score + 1`)
	s.requireLoads(2)
	s.after(`UPDATE categories SET name = 'all of them' WHERE id = 1`)
	s.requireLoads(3)
	assert.Zero(t, s.read.Load())

	s.stop()
	s.start().requireInStep()
	s.requireLoads(3)
}

func aRestart(t *testing.T, d *database) {
	s := d.startSite()
	s.after(`UPDATE posts SET score = 11 WHERE id = 1`)
	readers := d.readers()
	s.stop()
	d.run(`UPDATE posts SET score = 22 WHERE id = 2`, `DELETE FROM posts WHERE id = 3`)
	s.read.Store(0)
	s.start().requireInStep()
	s.requireLoads(1)
	assert.EqualValues(t, 2, s.read.Load())
	assert.Equal(t, readers, d.readers())
}

func noFile(t *testing.T, d *database) {
	s := d.newSite()
	s.path = ""
	s.start().after(`UPDATE posts SET score = 11 WHERE id = 1`)
	require.Len(t, d.readers(), 1)
	if d.kind == replication {
		assert.Equal(t, 1, d.number(`SELECT count(*) FROM pg_replication_slots WHERE temporary AND database = current_database()`))
	}
	s.stop()
	eventually(t, "the reader is gone", func() bool { return len(d.readers()) == 0 })
}

func severalServers(t *testing.T, d *database) {
	sites := []*site{d.newSite(), d.newSite(), d.newSite()}
	started := make(chan error)
	for _, s := range sites {
		go func() { started <- s.tryStart() }()
	}
	for range sites {
		require.NoError(t, <-started)
	}
	require.Len(t, d.readers(), 3)

	away := sites[2]
	away.requireInStep()
	away.stop()
	loads := away.loads.Load()
	for i := range 3 {
		sites[0].after(fmt.Sprintf(`UPDATE posts SET score = 0 WHERE id = %d`, i+1))
		sites[1].requireInStep()
		sites[0].stop() // which confirms its position, and so prunes
		sites[0].start()
	}
	away.start().requireInStep()
	away.requireLoads(int(loads))
}

func followsOfTopics(t *testing.T, d *database) {
	type subscription = feed.Subscription[int64, string]
	d.run(`CREATE TABLE follows (reader BIGINT, topic VARCHAR(20), PRIMARY KEY (reader, topic))`, `INSERT INTO follows VALUES (1, '1'), (2, 'go')`)
	s := d.newSite()
	s.fields = append(s.fields, engine.Tag("topic", postID), engine.Time("created", func(post) time.Time { return time.Unix(1, 0) }))
	s.start()
	topics, err := feed.NewTopics[int64, string](s.posts, "topics", "topic", "created")
	require.NoError(t, err)

	scan := func(rows *sql.Rows) (f subscription, err error) {
		err = rows.Scan(&f.Reader, &f.Topic)
		return f, err
	}
	const query = `SELECT reader, topic FROM follows`
	m, err := mirror.StartTopics(s.context(), topics, mirror.Config[subscription, int64]{
		Changes: d.changes(mirror.Table{Name: "follows", ID: "reader"}),
		All:     func(ctx context.Context) iter.Seq2[subscription, error] { return engine.SQL(ctx, d, scan, query) },
		ByID: func(ctx context.Context, readers []int64) iter.Seq2[subscription, error] {
			return byID(ctx, d, scan, query, "reader", readers)
		},
	})
	require.NoError(t, err)
	defer func() { require.NoError(t, m.Close()) }()
	d.run(`DELETE FROM follows WHERE reader = 1`, `INSERT INTO follows VALUES (3, '1')`)
	require.NoError(t, m.CatchUp(s.context()))
	require.NoError(t, topics.Follow(9, "go"))
	found, err := m.Repair(s.context())
	require.NoError(t, err)
	assert.Equal(t, []mirror.Difference{{ID: "9", Extra: true}}, found)
	assert.Equal(t, []subscription{{Reader: 2, Topic: "go"}, {Reader: 3, Topic: "1"}}, collect(t, topics.Follows()))
}

func followsInAFeed(t *testing.T, d *database) {
	d.run(`CREATE TABLE follows (reader BIGINT, author VARCHAR(20), PRIMARY KEY (reader, author))`, `INSERT INTO follows VALUES (1, '2'), (1, '3'), (2, '1')`)
	s := d.newSite()
	s.fields = append(s.fields, engine.Tag("author", postID), engine.Time("created", func(post) time.Time { return time.Unix(1, 0) }))
	s.start()
	wall, err := feed.New[int64](s.posts, "wall", "author", "created")
	require.NoError(t, err)
	require.NoError(t, wall.MarkRead(1, time.Unix(5, 0)))

	scan := func(rows *sql.Rows) (f feed.Follow[int64], err error) {
		err = rows.Scan(&f.Reader, &f.Author)
		return f, err
	}
	const query = `SELECT reader, author FROM follows`
	config := mirror.Config[feed.Follow[int64], int64]{
		Changes: d.changes(mirror.Table{Name: "follows", ID: "reader"}),
		All: func(ctx context.Context) iter.Seq2[feed.Follow[int64], error] {
			return engine.SQL(ctx, d, scan, query+" ORDER BY 1, 2")
		},
		ByID: func(ctx context.Context, readers []int64) iter.Seq2[feed.Follow[int64], error] {
			return byID(ctx, d, scan, query, "reader", readers)
		},
	}
	m, err := mirror.StartFeed(s.context(), wall, config)
	require.NoError(t, err)
	defer func() { require.NoError(t, m.Close()) }()
	for _, statement := range []string{
		`INSERT INTO follows VALUES (3, '1'), (1, '4')`,
		`DELETE FROM follows WHERE reader = 1 AND author = '2'`,
		`UPDATE follows SET reader = 5 WHERE reader = 2`,
		`DELETE FROM follows WHERE reader = 1`,
	} {
		d.run(statement)
		require.NoError(t, m.CatchUp(s.context()))
		require.Equal(t, collect(t, config.All(t.Context())), collect(t, wall.Follows()), statement)
	}
	assert.Len(t, collect(t, wall.Markers()), 1)
	s.after(`DELETE FROM posts WHERE id = 1`)
	s.requireLoads(1) // Sharing the source's name has not disturbed the other mirror.

	require.NoError(t, wall.Follow(9, 1))
	require.NoError(t, wall.Unfollow(3, 1))
	found, err := m.Repair(s.context())
	require.NoError(t, err)
	assert.Equal(t, []mirror.Difference{{ID: "3", Missing: true}, {ID: "9", Extra: true}}, found)
	assert.Equal(t, collect(t, config.All(t.Context())), collect(t, wall.Follows()))
}

// followIDs follows a table of things with no fields. It checks the ids after each statement.
func followIDs[K engine.ID](t *testing.T, d *database, table mirror.Table, read func(ctx context.Context, ids []K) iter.Seq2[K, error], statements ...string) {
	c, err := engine.Define(engine.OpenMemory(), "things", func(id K) K { return id })
	require.NoError(t, err)
	loads := 0
	m, err := mirror.Start(t.Context(), c, mirror.Config[K, K]{
		Changes: d.changes(table),
		All: func(ctx context.Context) iter.Seq2[K, error] {
			loads++
			return read(ctx, nil)
		},
		ByID: read,
	})
	require.NoError(t, err)
	defer func() { require.NoError(t, m.Close()) }()
	for _, statement := range statements {
		d.run(statement)
		require.NoError(t, m.CatchUp(t.Context()))
		require.ElementsMatch(t, collect(t, read(t.Context(), nil)), collect(t, c.All(t.Context(), engine.Query{})), statement)
	}
	require.Equal(t, 1, loads)
	require.Empty(t, m.Status().LeftOut)
}

// idsIn returns a function that reads some of the ids in a table, or all if it is given none.
func idsIn[K, Argument any](d *database, table, column string, scan func(*sql.Rows) (K, error), argument func(K) Argument) func(context.Context, []K) iter.Seq2[K, error] {
	return func(ctx context.Context, ids []K) iter.Seq2[K, error] {
		query := "SELECT " + column + " FROM " + table
		if ids == nil {
			return engine.SQL(ctx, d, scan, query)
		}
		var arguments []Argument
		for _, id := range ids {
			arguments = append(arguments, argument(id))
		}
		return byID(ctx, d, scan, query, column, arguments)
	}
}

func same[T any](value T) T { return value }

func textIDs(t *testing.T, d *database) {
	table, column, charset := `"Odd ""Things"`, `"The ?Key"`, ""
	if d.kind == mariaDB {
		table, column, charset = "`Odd \"Things`", "`The Key`", " CHARACTER SET latin1"
	}
	d.run(`CREATE TABLE ` + table + ` (` + column + ` VARCHAR(100)` + charset + ` PRIMARY KEY)`)
	followIDs(t, d, mirror.Table{Name: table, ID: column}, idsIn(d, table, column, scanOne[string], same),
		`INSERT INTO `+table+` VALUES ('it''s'), ('007'), (''), ('été'), ('*')`,
		`UPDATE `+table+` SET `+column+` = 'ÉTÉ' WHERE `+column+` = 'été'`,
		`DELETE FROM `+table,
	)
}

func decimalIDs(t *testing.T, d *database) {
	columnType := "NUMERIC(12, 2)"
	if d.kind == sqlite {
		columnType = "REAL"
	}
	d.run(`CREATE TABLE things (id ` + columnType + ` PRIMARY KEY)`)
	scan := func(rows *sql.Rows) (int64, error) {
		id, err := scanOne[float64](rows)
		return int64(id), err
	}
	followIDs(t, d, mirror.Table{Name: "things", ID: "id"}, idsIn(d, "things", "id", scan, same), `INSERT INTO things VALUES (2), (12345678), (10000000)`, `DELETE FROM things`)
}

func scanUUID(rows *sql.Rows) (id [16]byte, err error) {
	bytes, err := scanOne[[]byte](rows)
	copy(id[:], bytes)
	return id, err
}

func binaryIDs(t *testing.T, d *database) {
	columnType := map[string]string{"pgx": "BYTEA", "mysql": "BINARY(16)", "sqlite3": "BLOB"}[d.driver]
	literal := `x'00ff0102030405060708090a0b0c5c00'`
	if d.isPostgres() {
		literal = `'\x00ff0102030405060708090a0b0c5c00'`
	}
	d.run(`CREATE TABLE things (id ` + columnType + ` PRIMARY KEY)`)
	read := idsIn(d, "things", "id", scanUUID, func(id [16]byte) []byte { return id[:] })
	followIDs(t, d, mirror.Table{Name: "things", ID: "id"}, read, `INSERT INTO things VALUES (`+literal+`)`, `DELETE FROM things`)
}

func checkAndRepair(t *testing.T, d *database) {
	d.addPosts(5000)
	s := d.newSite()
	// Post 3 changes before All reads it, and again after the check has read it by id. That is no difference.
	const change = `UPDATE posts SET score = score + 1 WHERE id = 3`
	all, read := s.config.All, s.config.ByID
	s.config.All = func(ctx context.Context) iter.Seq2[post, error] {
		d.run(change)
		return all(ctx)
	}
	s.config.ByID = func(ctx context.Context, ids []int64) iter.Seq2[post, error] {
		if !slices.Contains(ids, 7) {
			return read(ctx, ids)
		}
		defer d.run(change)
		return engine.Slice(collect(t, read(ctx, ids)))
	}
	s.start()
	found, err := s.Check(s.context())
	require.NoError(t, err)
	require.Empty(t, found)

	require.NoError(t, s.posts.Delete(1))
	require.NoError(t, s.posts.Put(post{ID: 2, Title: "two", Score: 21, Category: "news"}, post{ID: 7}))
	want := []mirror.Difference{{ID: "1", Missing: true}, {ID: "2", Fields: []string{"score", "tags"}}, {ID: "7", Extra: true}}
	found, err = s.Check(s.context())
	require.NoError(t, err)
	assert.Equal(t, want, found)
	found, err = s.Repair(s.context())
	require.NoError(t, err)
	assert.Equal(t, want, found)
	s.requireInStep()
}

func removing(t *testing.T, d *database) {
	objects := map[kind]string{
		replication:      `SELECT count(*) FROM pg_publication`,
		postgresTriggers: `SELECT (SELECT count(*) FROM pg_class WHERE relname LIKE 'site%') + (SELECT count(*) FROM pg_proc WHERE proname LIKE 'site%')`,
		mariaDB: `SELECT (SELECT count(*) FROM information_schema.tables WHERE table_schema = DATABASE() AND table_name LIKE 'site%')
			+ (SELECT count(*) FROM information_schema.triggers WHERE trigger_schema = DATABASE())`,
		sqlite: `SELECT count(*) FROM sqlite_master WHERE name LIKE 'site%'`,
	}[d.kind]
	retired := d.startSite()
	other := d.startSite()
	require.NoError(t, retired.Remove(t.Context()))
	require.Len(t, d.readers(), 1)
	require.ErrorIs(t, retired.CatchUp(t.Context()), engine.ErrClosed)
	other.after(`DELETE FROM posts WHERE id = 1`)
	other.requireLoads(1)
	require.NotZero(t, d.number(objects))

	other.stop()
	require.NoError(t, other.config.Changes.Remove(t.Context()))
	require.Zero(t, d.number(objects))
	if d.kind == replication {
		require.Empty(t, d.readers())
	}
	d.run(`DELETE FROM posts WHERE id = 2`)
	other.start().requireInStep()
	retired.start().requireInStep()
}

func mistakesInConfiguration(t *testing.T, d *database) {
	d.run(`CREATE VIEW recent AS SELECT id FROM posts`)
	s := d.newSite()
	for cause, tables := range map[string][]mirror.Table{
		`no table "psots"`:                      {{Name: "psots", ID: "id"}},
		`has no column "uuid"`:                  {{Name: "posts", ID: "uuid"}},
		`no table is listed`:                    nil,
		`both a Name and an ID`:                 {{Name: "posts"}},
		`the Items query of table "categories"`: {{Name: "categories", ID: "id", Items: "SELECT id FROM psots"}},
		`recent`:                                {{Name: "recent", ID: "id"}},
		`no table "posts; DROP x`:               {{Name: "posts; DROP x", ID: "id"}},
	} {
		s.config.Changes = d.changes(tables...)
		assert.ErrorContains(t, s.tryStart(), cause)
	}

	s = d.newSite()
	all := s.config.All
	s.config.All = func(context.Context) iter.Seq2[post, error] { panic("oops") }
	require.ErrorContains(t, s.tryStart(), "oops")
	require.Empty(t, d.readers(), "a Start that fails leaves no reader")
	s.config.All = all
	s.start()
	_, err := mirror.Start(t.Context(), s.posts, s.config)
	require.ErrorContains(t, err, "already has a mirror")
}
