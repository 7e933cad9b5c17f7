package engine

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"iter"
)

// Slice returns a source of the given items.
func Slice[T any](items []T) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for _, item := range items {
			if !yield(item, nil) {
				return
			}
		}
	}
}

// A Querier runs an SQL query. [*sql.DB], [*sql.Conn] and [*sql.Tx] all do.
type Querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// SQL returns a source of the rows of a query, each read by scan. The query runs anew whenever the
// source is iterated, so one source serves every rebuild.
func SQL[T any](ctx context.Context, db Querier, scan func(*sql.Rows) (T, error), query string, args ...any) iter.Seq2[T, error] {
	each := func(yield func(T, error) bool) error {
		if db == nil || scan == nil {
			return errors.New("the SQL source has a nil database or scan function")
		}
		rows, err := db.QueryContext(ctx, query, args...)
		if err != nil {
			return err
		}
		defer func() { _ = rows.Close() }() // rows.Err has any error that matters
		for n := 1; rows.Next(); n++ {
			item, err := scan(rows)
			if err != nil {
				return fmt.Errorf("row %d: %w", n, err)
			}
			if !yield(item, nil) {
				return nil
			}
		}
		return rows.Err()
	}
	return func(yield func(T, error) bool) {
		if err := each(yield); err != nil {
			var none T
			yield(none, err)
		}
	}
}
