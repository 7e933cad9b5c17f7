//go:build unix

package sqltest

import (
	"context"
	"database/sql"
	"path/filepath"
	"testing"

	_ "github.com/mattn/go-sqlite3"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/internal/integration/servers"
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

func startPostgres(t *testing.T) *sql.DB { return servers.Postgres(t).Admin(t) }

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
