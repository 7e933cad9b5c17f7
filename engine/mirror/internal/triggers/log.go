package triggers

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/internal/wire"
	"github.com/shortlist/shortlist/engine/mirror/internal/capture"
)

const (
	// A reader that is further behind than this loses its position, so that one which is gone for good
	// cannot make the log grow for ever.
	keepEntries = 100_000
	keepFor     = 24 * time.Hour

	// lockRow is the row of the readers' table that is locked to write to the log.
	lockRow = "*"
)

// A bookmark is a place in the log: an entry's number and its random token. The token tells the entry from
// one with the same number in another database, or in a backup of this one that has since gone its own way.
type bookmark struct {
	Entry int64 `json:"entry"`
	Token int64 `json:"token"`
}

// An entry is a row of the log.
type entry struct {
	bookmark
	previous int64  // the token of the entry before it
	changes  []byte // a label and an id for each
}

// withLock runs a transaction during which no other reader writes to the log.
func (s *Source) withLock(ctx context.Context, run func(context.Context, *sql.Tx) error) error {
	ctx, cancel := context.WithTimeout(ctx, capture.QueryTimeout)
	defer cancel()
	tx, err := s.db.BeginTx(ctx, &sql.TxOptions{Isolation: s.dialect.isolation()})
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // It does nothing after Commit.

	// This is a write and comes first, so that SQLite waits for its turn and does not fail as busy.
	result, err := tx.ExecContext(ctx, s.sql(`UPDATE {name}_readers SET entry = 1 - entry WHERE reader = ?`), lockRow)
	if err != nil {
		return err
	}
	if locked, err := result.RowsAffected(); err != nil || locked == 0 {
		// If two insert the row at once, one fails on the key, and tries again later.
		if _, err := tx.ExecContext(ctx, s.sql(`INSERT INTO {name}_readers (reader, entry) VALUES (?, 0)`), lockRow); err != nil {
			return err
		}
	}
	if err := run(ctx, tx); err != nil {
		return err
	}
	return tx.Commit()
}

// newest returns the log's last entry, and starts the log if it is empty. The caller holds the lock.
func (s *Source) newest(ctx context.Context, tx *sql.Tx) (bookmark, error) {
	var last bookmark
	err := tx.QueryRowContext(ctx, s.sql(`SELECT entry, token FROM {name}_log ORDER BY entry DESC LIMIT 1`)).Scan(&last.Entry, &last.Token)
	if errors.Is(err, sql.ErrNoRows) {
		return s.appendEntry(ctx, tx, bookmark{Token: rand.Int64()}, []byte{})
	}
	return last, err
}

func (s *Source) appendEntry(ctx context.Context, tx *sql.Tx, last bookmark, changes []byte) (bookmark, error) {
	next := bookmark{Entry: last.Entry + 1, Token: rand.Int64()}
	_, err := tx.ExecContext(ctx, s.sql(`INSERT INTO {name}_log (entry, token, previous, written, changes) VALUES (?, ?, ?, ?, ?)`),
		next.Entry, next.Token, last.Token, time.Now().Unix(), changes)
	return next, err
}

// eachChange visits the changes of an entry.
func (e entry) eachChange(visit func(label, id string)) error {
	d := wire.NewDecoder(e.changes)
	for d.More() && d.Err() == nil {
		label := d.Text()
		visit(label, d.Text())
	}
	return d.Err()
}

// entriesFrom returns the first few entries from a number on.
func (s *Source) entriesFrom(ctx context.Context, from int64, limit int) ([]entry, error) {
	ctx, cancel := context.WithTimeout(ctx, capture.QueryTimeout)
	defer cancel()
	scan := func(rows *sql.Rows) (e entry, err error) {
		err = rows.Scan(&e.Entry, &e.Token, &e.previous, &e.changes)
		return e, err
	}
	// The first entry is only checked, so its changes are not fetched again at every poll.
	query := s.sql(fmt.Sprintf(`SELECT entry, token, previous, CASE WHEN entry > ? THEN changes END
		FROM {name}_log WHERE entry >= ? ORDER BY entry LIMIT %d`, limit))
	var entries []entry
	for e, err := range engine.SQL(ctx, s.db, scan, query, from, from) {
		if err != nil {
			return nil, err
		}
		entries = append(entries, e)
	}
	return entries, nil
}

// saveBookmark records how far a reader has come. The caller holds the lock.
func (s *Source) saveBookmark(ctx context.Context, tx *sql.Tx, reader string, entry int64) error {
	if _, err := tx.ExecContext(ctx, s.sql(`DELETE FROM {name}_readers WHERE reader = ?`), reader); err != nil {
		return err
	}
	_, err := tx.ExecContext(ctx, s.sql(`INSERT INTO {name}_readers (reader, entry) VALUES (?, ?)`), reader, entry)
	return err
}

// prune deletes the entries that every reader has, and the readers that are too far behind. It always keeps
// the newest entry, which the next one follows from. The caller holds the lock.
func (s *Source) prune(ctx context.Context, tx *sql.Tx) error {
	last, err := s.newest(ctx, tx)
	if err != nil {
		return err
	}
	var oldestRecent, slowest sql.NullInt64
	err = tx.QueryRowContext(ctx, s.sql(`SELECT (SELECT entry FROM {name}_log WHERE written > ? ORDER BY entry LIMIT 1)`),
		time.Now().Add(-keepFor).Unix()).Scan(&oldestRecent)
	if err != nil {
		return err
	}
	keepFrom := last.Entry
	if oldestRecent.Valid {
		keepFrom = max(oldestRecent.Int64, last.Entry-keepEntries)
	}
	// A reader needs the entry after its own, and no earlier one.
	if _, err := tx.ExecContext(ctx, s.sql(`DELETE FROM {name}_readers WHERE entry < ? AND reader <> ?`), keepFrom-1, lockRow); err != nil {
		return err
	}
	if err := tx.QueryRowContext(ctx, s.sql(`SELECT min(entry) FROM {name}_readers WHERE reader <> ?`), lockRow).Scan(&slowest); err != nil {
		return err
	}
	keepFrom = last.Entry
	if slowest.Valid {
		keepFrom = min(slowest.Int64+1, last.Entry)
	}
	_, err = tx.ExecContext(ctx, s.sql(`DELETE FROM {name}_log WHERE entry < ?`), keepFrom)
	return err
}
