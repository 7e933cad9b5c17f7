//go:build unix

package mirrortest

import (
	"database/sql"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine/mirror"
)

func TestTriggers(t *testing.T) {
	runScenarios(t, triggerKinds, map[string]scenario{
		"the tables stay small":         theTablesStaySmall,
		"a very long backlog":           aVeryLongBacklog,
		"installing gives way":          installingGivesWay,
		"a reader that is gone":         aReaderThatIsGone,
		"statements for a migration":    statementsForAMigration,
		"tables that someone empties":   tablesThatSomeoneEmpties,
		"a database from a backup":      aDatabaseFromABackup,
		"writes that fire no trigger":   writesThatFireNoTrigger,
		"a reload that is asked by SQL": aReloadThatIsAskedBySQL,
	})
}

func (d *database) ownRows() int {
	return d.number(fmt.Sprintf(`SELECT (SELECT count(*) FROM %s_changes) + (SELECT count(*) FROM %[1]s_log)`, d.name))
}

func theTablesStaySmall(t *testing.T, d *database) {
	a := d.startSite()
	b := d.startSite()
	for range 20 {
		a.after(`UPDATE posts SET score = score + 1`)
	}
	b.requireInStep()
	eventually(t, "one row is left in each", func() bool { return d.ownRows() == 2 })
}

func aVeryLongBacklog(t *testing.T, d *database) {
	s := d.startSite()
	s.stop()
	d.run(`UPDATE posts SET score = 0 WHERE id = 1`)
	for range 18 { // Each doubles the one change, which is quicker than making as many.
		d.run(fmt.Sprintf(`INSERT INTO %s_changes (label, id) SELECT label, id FROM %[1]s_changes WHERE seq >= 0`, d.name))
	}
	d.run(`UPDATE posts SET score = 0 WHERE id = 2`, `DELETE FROM post_tags`)
	s.start().requireInStep()
	s.requireLoads(2)
	eventually(t, "one row is left in each", func() bool { return d.ownRows() == 2 })
}

func installingGivesWay(t *testing.T, d *database) {
	if d.kind == sqlite {
		return // An open transaction holds up every writer anyway.
	}
	open := d.begin(`UPDATE posts SET score = 11 WHERE id = 1`)
	s := d.newSite()
	started := make(chan error)
	go func() { started <- s.tryStart() }()
	waiting := `SELECT count(*) FROM information_schema.processlist WHERE db = DATABASE() AND state LIKE '%metadata lock'`
	if d.isPostgres() {
		waiting = `SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'relation'`
	}
	eventually(t, "it waits", func() bool { return d.number(waiting) > 0 })
	d.run(`UPDATE posts SET score = 22 WHERE id = 2`)
	require.NoError(t, open.Commit())
	require.NoError(t, <-started)
	s.requireInStep()
}

func aReaderThatIsGone(t *testing.T, d *database) {
	gone := d.startSite()
	gone.stop()
	s := d.startSite()
	s.after(`DELETE FROM posts WHERE id = 1`, `DELETE FROM posts WHERE id = 2`)
	d.run(`UPDATE ` + d.name + `_log SET written = written - 25 * 3600`)
	s.after(`UPDATE posts SET score = 0`)
	eventually(t, "it no longer holds the log", func() bool { return d.ownRows() == 2 && len(d.readers()) == 1 })
	gone.start().requireInStep()
	gone.requireLoads(2)
	s.requireLoads(1)
}

func statementsForAMigration(t *testing.T, d *database) {
	s := d.newSite()
	statements, err := s.config.Changes.Statements(t.Context())
	require.NoError(t, err)
	if !d.isPostgres() {
		d.run(statements...)
		s.start().after(`DELETE FROM posts WHERE id = 1`)
		return
	}

	// The mirror's role cannot create triggers, and the writer's knows nothing of the mirror.
	reader, writer := d.name+"_reader", d.name+"_writer"
	d.run(`CREATE ROLE `+reader+` LOGIN`, `CREATE ROLE `+writer, `GRANT SELECT ON posts TO `+reader, `GRANT ALL ON posts, post_tags TO `+writer)
	limited := *d
	limited.address += " user=" + reader
	limited.connect()
	s.config.Changes = limited.changes(d.blogTables()...)
	require.ErrorContains(t, s.tryStart(), statements[len(statements)-2])

	d.run(statements...)
	d.run(`GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA public TO ` + reader)
	s.start()
	require.NoError(t, d.begin(`SET LOCAL ROLE `+writer, `SET LOCAL search_path = ''`, `DELETE FROM public.posts WHERE id = 1`).Commit())
	s.requireInStep()
}

func tablesThatSomeoneEmpties(_ *testing.T, d *database) {
	s := d.startSite()
	for _, statement := range []string{`DELETE FROM %s_changes`, `DELETE FROM %s_log`, `DELETE FROM %s_readers`, `DROP TABLE %s_log`} {
		s.stop()
		d.run(`UPDATE posts SET score = score + 1`, fmt.Sprintf(statement, d.name))
		s.start().requireInStep()
		d.run(fmt.Sprintf(statement, d.name))
		s.after(`UPDATE posts SET score = score + 1`)
	}
}

// The backup is of the rows, as a dump is. It then goes its own way, to an entry with the index's number.
func aDatabaseFromABackup(_ *testing.T, d *database) {
	s := d.startSite()
	d.run(`CREATE TABLE saved_log AS SELECT * FROM ` + d.name + `_log`)
	s.after(`UPDATE posts SET score = 11 WHERE id = 1`)
	s.stop()
	d.run(
		`UPDATE posts SET score = 10 WHERE id = 1`,
		`DELETE FROM `+d.name+`_changes WHERE seq >= 0`,
		`DELETE FROM `+d.name+`_log`,
		`INSERT INTO `+d.name+`_log SELECT * FROM saved_log`,
		`UPDATE posts SET score = 22 WHERE id = 2`,
	)
	s.start().requireInStep()
	s.requireLoads(2)
}

func aReloadThatIsAskedBySQL(_ *testing.T, d *database) {
	s := d.startSite()
	d.run(`INSERT INTO ` + d.name + `_changes (label) VALUES ('*')`)
	s.catchUp()
	s.requireLoads(2)
}

func writesThatFireNoTrigger(t *testing.T, d *database) {
	switch d.kind {
	case sqlite:
		replacesInSQLite(d)
	case mariaDB:
		cascadesInMySQL(d)
	case postgresTriggers:
		s := d.startSite()
		require.NoError(t, d.begin(`SET LOCAL session_replication_role = replica`, `UPDATE posts SET score = 0`).Commit())
		s.requireInStep()
		require.NoError(t, d.begin(`ALTER TABLE posts DISABLE TRIGGER USER`, `UPDATE posts SET score = 1`).Commit())
		s.requireInStep()
		require.NoError(t, d.begin(`ALTER TABLE posts DISABLE TRIGGER ALL`, `UPDATE posts SET score = 2`, `ALTER TABLE posts ENABLE TRIGGER ALL`).Commit())
		s.requireInStep()
		followPartitions(s)
	case replication:
	}
}

func replacesInSQLite(d *database) {
	d.run(
		`DROP TABLE post_tags`,
		`CREATE TABLE post_tags (id INTEGER PRIMARY KEY, post_id INTEGER, tag TEXT, slug TEXT COLLATE NOCASE UNIQUE)`,
		`INSERT INTO post_tags VALUES (1, 1, 'a', 'x'), (2, 2, 'b', 'y')`,
		`CREATE UNIQUE INDEX "odd (name)" ON posts (lower(/* ( */ title) || ',)' DESC, category_id) WHERE score > 0 -- a comment`,
	)
	s := d.startSite()
	s.after(
		`INSERT OR REPLACE INTO post_tags VALUES (1, 3, 'a', 'z')`,
		`REPLACE INTO post_tags VALUES (9, 1, 'c', 'Y')`,
		`UPDATE OR REPLACE post_tags SET slug = 'z' WHERE id = 9`,
		`INSERT OR REPLACE INTO posts VALUES (5, 'ONE', 1, 1)`,
		`UPDATE OR REPLACE posts SET title = 'Two' WHERE id = 5`,
		`INSERT OR REPLACE INTO posts (rowid, id, title) VALUES ((SELECT rowid FROM posts WHERE id = 3), 6, 'six')`,
	)
	s.requireLoads(1)
	d.run(`CREATE UNIQUE INDEX by_score ON posts (score)`)
	s.after(`REPLACE INTO posts VALUES (7, 'seven', 1, 2)`, `REPLACE INTO posts VALUES (8, 'eight', 1, 2)`)
}

func cascadesInMySQL(d *database) {
	d.run(
		`CREATE TABLE teams (id BIGINT PRIMARY KEY)`,
		`CREATE TABLE users (id BIGINT PRIMARY KEY, team BIGINT, FOREIGN KEY (team) REFERENCES teams (id) ON DELETE CASCADE)`,
		`CREATE TABLE tags (tag VARCHAR(100) PRIMARY KEY)`,
		`INSERT INTO teams VALUES (1), (2)`,
		`INSERT INTO users VALUES (1, 1), (2, 2), (3, 2)`,
		`INSERT INTO tags VALUES ('a'), ('b'), ('c')`,
		`ALTER TABLE post_tags ADD FOREIGN KEY (tag) REFERENCES tags (tag) ON DELETE CASCADE ON UPDATE CASCADE`,
		`ALTER TABLE posts ADD author BIGINT, ADD parent BIGINT, ADD FOREIGN KEY (author) REFERENCES users (id) ON DELETE CASCADE,
			ADD FOREIGN KEY (parent) REFERENCES posts (id) ON DELETE CASCADE`,
		`UPDATE posts SET author = id`,
		`INSERT INTO posts (id, title, parent) VALUES (10, 'a', NULL), (11, 'b', 10), (12, 'c', 11), (13, 'd', 12), (14, 'e', 13)`,
	)
	s := d.startSite()
	s.after(`DELETE FROM tags WHERE tag = 'a'`, `DELETE FROM users WHERE id = 3`, `DELETE FROM teams WHERE id = 1`, `DELETE FROM posts WHERE id = 13`)
	s.requireLoads(1)
	s.after(`UPDATE tags SET tag = 'B' WHERE tag = 'b'`, `DELETE FROM posts WHERE id = 10`)
}

func TestMySQLsCascadesAndPartitions(t *testing.T) {
	runScenarios(t, []kind{mariaDB}, map[string]scenario{
		"a cascade that waits holds up no other writer": func(t *testing.T, d *database) {
			s := d.startSite()
			first := d.begin(`UPDATE post_tags SET tag = 'c' WHERE post_id = 2`)
			deleted := make(chan error)
			go func() {
				_, err := d.Exec(`DELETE FROM posts WHERE id IN (1, 2)`)
				deleted <- err
			}()
			eventually(t, "the cascade waits", func() bool {
				time.Sleep(150 * time.Millisecond) // The table is refreshed only if it has not been read for a while.
				return d.number(`SELECT count(*) FROM information_schema.innodb_trx WHERE trx_state = 'LOCK WAIT'`) > 0
			})
			d.run(`UPDATE categories SET name = 'games' WHERE id = 2`)
			require.NoError(t, first.Commit())
			require.NoError(t, <-deleted)
			s.requireInStep()
		},
		"a table or key that is dropped fails no write": func(t *testing.T, d *database) {
			s := d.startSite()
			d.run(`ALTER TABLE post_tags DROP FOREIGN KEY post_tags_ibfk_1`)
			s.requireInStep()
			const cascades = `SELECT count(*) FROM information_schema.triggers WHERE trigger_schema = DATABASE() AND action_timing = 'BEFORE'`
			require.Zero(t, d.number(cascades))

			s.after(`ALTER TABLE post_tags ADD FOREIGN KEY (post_id) REFERENCES posts (id) ON DELETE CASCADE`)
			require.Equal(t, 1, d.number(cascades))
			s.stop()
			d.run(`DROP TABLE post_tags`, `DELETE FROM posts WHERE id = 1`)
		},
		"partitions": func(_ *testing.T, d *database) {
			d.run(`ALTER TABLE post_tags DROP FOREIGN KEY post_tags_ibfk_1`,
				`ALTER TABLE post_tags PARTITION BY RANGE (post_id) (PARTITION early VALUES LESS THAN (2), PARTITION late VALUES LESS THAN MAXVALUE)`)
			d.startSite().after(`ALTER TABLE post_tags DROP PARTITION early`, `INSERT INTO post_tags VALUES (1, 'z')`)
		},
	})
}

func TestSQLiteFindsItemsByAKeyWithNoType(t *testing.T) {
	t.Parallel()
	d := newDatabase(t, sqlite, nil)
	d.run(`ALTER TABLE posts DROP COLUMN category_id`, `ALTER TABLE posts ADD COLUMN category_id DEFAULT 1`)
	d.startSite().after(`UPDATE categories SET name = 'other'`)
}

func TestSQLiteWithNoBusyTimeoutIsRefused(t *testing.T) {
	t.Parallel()
	d := newDatabase(t, sqlite, nil)
	impatient, err := sql.Open("sqlite3", filepath.Join(t.TempDir(), "other.sqlite")+"?_busy_timeout=0")
	require.NoError(t, err)
	defer func() { require.NoError(t, impatient.Close()) }()
	s := d.newSite()
	s.config.Changes = mirror.Triggers(impatient, mirror.SQLite, "site", d.blogTables()...)
	assert.ErrorContains(t, s.tryStart(), "busy_timeout")

	s.config.Changes = mirror.Triggers(d.DB, mirror.SQLite, "Site's", d.blogTables()...)
	assert.ErrorContains(t, s.tryStart(), "lower-case letters")
	s.config.Changes = mirror.Triggers(d.DB, 0, strings.Repeat("s", 40), d.blogTables()...)
	assert.ErrorContains(t, s.tryStart(), "dialects")
	s.config.Changes = mirror.Changes{}
	assert.ErrorContains(t, s.tryStart(), "needs Changes")
}

func TestSQLiteWorksThroughOneConnection(t *testing.T) {
	t.Parallel()
	d := newDatabase(t, sqlite, nil)
	d.SetMaxOpenConns(1)
	d.startSite().after(`UPDATE categories SET name = 'other'`, `DELETE FROM posts WHERE id = 1`)
}
