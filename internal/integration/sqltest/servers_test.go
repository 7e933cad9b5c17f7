//go:build unix

package sqltest

import (
	"context"
	"database/sql"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"

	_ "github.com/jackc/pgx/v5/stdlib"
	_ "github.com/mattn/go-sqlite3"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/internal/need"
)

func connect(t *testing.T, driver, address string) *sql.DB {
	db, err := sql.Open(driver, address)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	return db
}

func startSQLite(t *testing.T) *sql.DB {
	return connect(t, "sqlite3", filepath.Join(t.TempDir(), "test.sqlite")+"?_sync=OFF")
}

// startPostgres starts a server that listens on a Unix socket only.
func startPostgres(t *testing.T) *sql.DB {
	initdb, err := exec.LookPath("initdb")
	if debian, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); err != nil && len(debian) > 0 {
		initdb = debian[0]
	} else if err != nil {
		need.Missing(t, "PostgreSQL's initdb is not installed")
	}
	dir, err := os.MkdirTemp("", "postgres") // t.TempDir is closed to other users, and its path is long
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, os.RemoveAll(dir)) })

	attributes := new(syscall.SysProcAttr)
	if os.Geteuid() == 0 { // PostgreSQL refuses to run as root
		nobody, err := user.Lookup("nobody")
		require.NoError(t, err)
		uid, _ := strconv.Atoi(nobody.Uid)
		gid, _ := strconv.Atoi(nobody.Gid)
		require.NoError(t, os.Chown(dir, uid, gid))
		attributes.Credential = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
	}
	command := func(name string, args ...string) *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), filepath.Join(filepath.Dir(initdb), name), append(args, "-D", filepath.Join(dir, "data"))...)
		cmd.Dir, cmd.SysProcAttr, cmd.Cancel = dir, attributes, func() error { return cmd.Process.Signal(os.Interrupt) }
		return cmd
	}
	output, err := command("initdb", "--username=test", "--auth=trust", "--no-sync", "--encoding=UTF8", "--no-locale").CombinedOutput()
	require.NoError(t, err, "%s", output)
	server := command("postgres", "-k", dir, "-h", "", "-p", "5432", "-F")
	require.NoError(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() }) // the test's context has stopped it

	db := connect(t, "pgx", fmt.Sprintf("host=%s port=5432 user=test dbname=postgres", dir))
	require.Eventually(t, func() bool { return db.PingContext(t.Context()) == nil }, time.Minute, 20*time.Millisecond)
	return db
}

func execute(t *testing.T, db *sql.DB, statement string, args ...any) {
	_, err := db.ExecContext(t.Context(), statement, args...)
	require.NoError(t, err, statement)
}

// column returns the one column of a query's rows.
func column[T any](t require.TestingT, db *sql.DB, query string, args ...any) []T {
	values := []T{}
	for v, err := range engine.SQL(context.Background(), db, func(rows *sql.Rows) (v T, err error) {
		err = rows.Scan(&v)
		return v, err
	}, query, args...) {
		require.NoError(t, err, query)
		values = append(values, v)
	}
	return values
}
