// Package postgres gives package mirror the changes of a PostgreSQL database, by logical replication. It
// needs no triggers. It needs PostgreSQL 13 or later, wal_level = logical, and a role with REPLICATION.
//
// The server keeps its write-ahead log for each index file until that index has read it. So a file that is
// gone for good, and whose slot is left behind, fills the server's disk. Retire a server with
// [mirror.Mirror.Remove], and set max_slot_wal_keep_size: a mirror that loses its slot only loads again.
package postgres

import (
	"context"
	"errors"
	"fmt"
	"iter"

	"github.com/jackc/pgx/v5"

	"github.com/shortlist/shortlist/engine/internal/seam"
	"github.com/shortlist/shortlist/engine/mirror"
	"github.com/shortlist/shortlist/engine/mirror/internal/capture"
)

// Changes returns the changes to some tables. url is a connection string as pgx takes it. It must lead to
// the primary, and not through a pooler.
//
// name has up to 40 lower-case letters, digits and underscores. It names the publication, which a mirror
// creates unless an administrator has. It also starts the name of each index file's slot, so servers can
// share one configuration. An index with no file uses a temporary slot.
func Changes(url, name string, tables ...mirror.Table) mirror.Changes {
	return ChangesInSlot(url, name, "", tables...)
}

// ChangesInSlot is [Changes] for a slot that an administrator has made, with the plugin pgoutput. Only one
// index can use it. Removing the mirror leaves the slot.
func ChangesInSlot(url, name, slot string, tables ...mirror.Table) mirror.Changes {
	s := &source{url: url, name: name, fixedSlot: slot}
	for _, t := range tables {
		s.tables = append(s.tables, capture.Table(t))
	}
	return mirror.Changes(seam.Seal[capture.Source](s))
}

// A Querier runs a query. A pool of package pgxpool, a [*pgx.Conn] and a [pgx.Tx] all do.
type Querier interface {
	Query(ctx context.Context, query string, args ...any) (pgx.Rows, error)
}

// SQL is engine.SQL for pgx. It returns a source of the rows of a query, each read by scan, which may be
// one of pgx's own such as [pgx.RowToStructByName]. The query runs anew whenever the source is iterated.
func SQL[T any](ctx context.Context, db Querier, scan pgx.RowToFunc[T], query string, args ...any) iter.Seq2[T, error] {
	each := func(yield func(T, error) bool) error {
		if db == nil || scan == nil {
			return errors.New("the SQL source has a nil database or scan function")
		}
		rows, err := db.Query(ctx, query, args...)
		if err != nil {
			return err
		}
		defer rows.Close()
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
