//go:build unix

package mirrortest

import (
	"context"
	"crypto/rand"
	"database/sql"
	"fmt"
	"iter"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	_ "github.com/mattn/go-sqlite3"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/mirror"
	"github.com/shortlist/shortlist/engine/mirror/postgres"
	"github.com/shortlist/shortlist/internal/integration/servers"
)

// A kind is a pairing of a database and a source of changes.
type kind string

const (
	replication      kind = "replication"
	postgresTriggers kind = "postgres-triggers"
	mariaDB          kind = "mariadb"
	sqlite           kind = "sqlite"
)

var (
	allKinds     = []kind{replication, postgresTriggers, mariaDB, sqlite}
	triggerKinds = allKinds[1:]
)

func startServer(t testing.TB, k kind, settings ...string) *servers.Server {
	switch k {
	case replication, postgresTriggers:
		defaults := []string{"wal_level=logical", "max_replication_slots=50", "max_wal_senders=50", "max_connections=200"}
		return servers.Postgres(t, append(defaults, settings...)...)
	case mariaDB:
		return servers.MariaDB(t)
	case sqlite:
	}
	return nil
}

// A database is one of a server's, or an SQLite file.
type database struct {
	*sql.DB
	t       testing.TB
	kind    kind
	server  *servers.Server // nil for SQLite
	driver  string
	address string
	name    string // of its source. Slots' names are the whole server's, so each database has its own.
}

// newDatabase creates a database on a server, with the tables of a blog.
func newDatabase(t testing.TB, k kind, server *servers.Server) *database {
	d := &database{t: t, kind: k, server: server, name: "site_" + strings.ToLower(rand.Text()[:6])}
	if k == sqlite {
		d.driver = "sqlite3"
		d.address = filepath.Join(t.TempDir(), "blog.sqlite") + "?_sync=OFF&_journal=WAL&_fk=1&_busy_timeout=60000&_txlock=immediate"
	} else {
		admin := server.Admin(t)
		_, err := admin.Exec("CREATE DATABASE " + d.name)
		require.NoError(t, err)
		require.NoError(t, admin.Close())
		d.driver = server.Driver
		d.address = server.Address(d.name)
	}
	d.connect()
	d.run(
		`CREATE TABLE categories (id BIGINT PRIMARY KEY, name VARCHAR(100) NOT NULL)`,
		`CREATE TABLE posts (id BIGINT PRIMARY KEY, title TEXT, score BIGINT NOT NULL DEFAULT 0, category_id BIGINT NOT NULL DEFAULT 1)`,
		`CREATE TABLE post_tags (post_id BIGINT NOT NULL, tag VARCHAR(100) NOT NULL, PRIMARY KEY (post_id, tag),
			FOREIGN KEY (post_id) REFERENCES posts (id) ON DELETE CASCADE)`,
		`INSERT INTO categories VALUES (1, 'news'), (2, 'sport')`,
		`INSERT INTO posts VALUES (1, 'one', 10, 1), (2, 'two', 20, 1), (3, 'three', 30, 2)`,
		`INSERT INTO post_tags VALUES (1, 'a'), (1, 'b'), (2, 'b')`,
	)
	return d
}

// ownDatabase is newDatabase on a server that no other test uses.
func ownDatabase(t testing.TB, k kind, settings ...string) *database {
	return newDatabase(t, k, startServer(t, k, settings...))
}

func (d *database) connect() {
	db, err := sql.Open(d.driver, d.address)
	require.NoError(d.t, err)
	d.DB = db
	d.t.Cleanup(func() { _ = db.Close() }) // It fails if the server was killed.
}

func (d *database) isPostgres() bool { return d.driver == "pgx" }

// run runs each statement as a transaction of its own.
func (d *database) run(statements ...string) {
	d.t.Helper()
	for _, statement := range statements {
		_, err := d.Exec(statement)
		require.NoError(d.t, err, "%.200s", statement)
	}
}

// begin starts a transaction with some statements, and leaves it open.
func (d *database) begin(statements ...string) *sql.Tx {
	d.t.Helper()
	tx, err := d.Begin()
	require.NoError(d.t, err)
	d.t.Cleanup(func() { _ = tx.Rollback() }) // It does nothing after Commit.
	for _, statement := range statements {
		_, err := tx.Exec(statement)
		require.NoError(d.t, err, statement)
	}
	return tx
}

// addPosts inserts the posts with ids from 10 on, as one statement.
func (d *database) addPosts(last int) {
	var rows []string
	for id := 10; id <= last; id++ {
		rows = append(rows, fmt.Sprintf("(%d, 'post', %[1]d, 1)", id))
	}
	d.run("INSERT INTO posts VALUES " + strings.Join(rows, ","))
}

func scanOne[T any](rows *sql.Rows) (value T, err error) {
	err = rows.Scan(&value)
	return value, err
}

func (d *database) texts(query string) []string {
	d.t.Helper()
	return collect(d.t, engine.SQL(context.Background(), d, scanOne[string], query))
}

func (d *database) number(query string) int {
	d.t.Helper()
	var n int
	require.NoError(d.t, d.QueryRow(query).Scan(&n), query)
	return n
}

func collect[T any](t testing.TB, source iter.Seq2[T, error]) []T {
	t.Helper()
	all := []T{}
	for item, err := range source {
		require.NoError(t, err)
		all = append(all, item)
	}
	return all
}

func (d *database) changes(tables ...mirror.Table) mirror.Changes {
	dialects := map[kind]mirror.Dialect{postgresTriggers: mirror.PostgreSQL, mariaDB: mirror.MySQL, sqlite: mirror.SQLite}
	if d.kind == replication {
		return postgres.Changes(d.address, d.name, tables...)
	}
	return mirror.Triggers(d.DB, dialects[d.kind], d.name, tables...)
}

func (d *database) blogTables() []mirror.Table {
	parameter := "?"
	if d.isPostgres() {
		parameter = "$1"
	}
	return []mirror.Table{
		{Name: "posts", ID: "id"},
		{Name: "post_tags", ID: "post_id"},
		{Name: "categories", ID: "id", Items: "SELECT id FROM posts WHERE category_id = " + parameter},
	}
}

// readers returns the names of the slots, or the ids of the readers, that the database keeps changes for.
func (d *database) readers() []string {
	if d.kind == replication {
		return d.texts(`SELECT slot_name FROM pg_replication_slots WHERE database = current_database()`)
	}
	return d.texts(`SELECT reader FROM ` + d.name + `_readers WHERE reader <> '*'`)
}

// byID returns a source of the rows of a query whose column is any of some ids.
func byID[T, K any](ctx context.Context, d *database, scan func(*sql.Rows) (T, error), query, column string, ids []K) iter.Seq2[T, error] {
	if d.isPostgres() {
		return engine.SQL(ctx, d, scan, query+" WHERE "+column+" = ANY($1)", ids)
	}
	list, args := mirror.In(ids)
	return engine.SQL(ctx, d, scan, query+" WHERE "+column+" IN "+list, args...)
}

type post struct {
	ID       int64
	Title    string
	Score    int64
	Category string
	Tags     []string
}

func (d *database) selectPosts() string {
	tags := "group_concat(tag)"
	if d.isPostgres() {
		tags = "string_agg(tag, ',')"
	}
	return `SELECT id, title, score, coalesce((SELECT name FROM categories c WHERE c.id = category_id), ''),
		coalesce((SELECT ` + tags + ` FROM post_tags WHERE post_id = posts.id), '') FROM posts`
}

// scanPost fails on a title that is NULL, which is how tests make a row that cannot be read.
func scanPost(rows *sql.Rows) (p post, err error) {
	var tags string
	err = rows.Scan(&p.ID, &p.Title, &p.Score, &p.Category, &tags)
	p.Tags = strings.FieldsFunc(tags, func(r rune) bool { return r == ',' })
	slices.Sort(p.Tags)
	return p, err
}
