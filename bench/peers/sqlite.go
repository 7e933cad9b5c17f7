package main

import (
	"context"
	"database/sql"
	"errors"
	"strings"

	_ "github.com/mattn/go-sqlite3"
)

// openSQLite returns an empty database in memory.
func openSQLite(ctx context.Context, schema string) (*sql.DB, error) {
	db, err := sql.Open("sqlite3", ":memory:")
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1) // A second connection would get a separate, empty database.
	_, err = db.ExecContext(ctx, "PRAGMA temp_store = MEMORY;"+schema)
	return db, err
}

// insertAll fills a table in one transaction.
func insertAll[T any](ctx context.Context, db *sql.DB, table string, items []T, columns func(T) []any) error {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // This does nothing after Commit.
	placeholders := strings.Repeat(",?", len(columns(items[0])))[1:]
	insert, err := tx.PrepareContext(ctx, "INSERT INTO "+table+" VALUES ("+placeholders+")")
	if err != nil {
		return err
	}
	for _, item := range items {
		if _, err := insert.ExecContext(ctx, columns(item)...); err != nil {
			return err
		}
	}
	return tx.Commit()
}

// queryInts returns the one column of a statement's rows.
func queryInts(ctx context.Context, statement *sql.Stmt, args ...any) (values []int64, err error) {
	// With a context that can be cancelled, the driver would start a goroutine for each row.
	rows, err := statement.QueryContext(context.WithoutCancel(ctx), args...)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, rows.Close()) }()
	for rows.Next() {
		var v int64
		if err := rows.Scan(&v); err != nil {
			return nil, err
		}
		values = append(values, v)
	}
	return values, rows.Err()
}

// An answer is a page of ids with its total.
type answer struct {
	ids   []int64
	total int
}

// A pageQuery runs one prepared query on one system.
type pageQuery func() (answer, error)

// call runs the query and discards the answer, for timing.
func (query pageQuery) call() error {
	_, err := query()
	return err
}

// sqlQuery prepares two statements: one for the page, and one for the total.
func sqlQuery(ctx context.Context, db *sql.DB, from, order string, args ...any) (pageQuery, error) {
	return sqlQueryOf(ctx, db, "id", from, order, args...)
}

// sqlQueryOf is like sqlQuery, with the ids in any column.
func sqlQueryOf(ctx context.Context, db *sql.DB, id, from, order string, args ...any) (pageQuery, error) {
	page, err := db.PrepareContext(ctx, "SELECT "+id+" FROM "+from+" ORDER BY "+order)
	if err != nil {
		return nil, err
	}
	count, err := db.PrepareContext(ctx, "SELECT count(*) FROM "+from)
	if err != nil {
		return nil, err
	}
	return func() (a answer, err error) {
		a.ids, err = queryInts(ctx, page, args...)
		if err != nil {
			return a, err
		}
		err = count.QueryRowContext(context.WithoutCancel(ctx), args...).Scan(&a.total)
		return a, err
	}, nil
}
